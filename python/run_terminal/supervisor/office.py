"""All that a supervisor has because it has a ledger, set up together and wound down together."""

import asyncio
import contextlib

from ..ledger.ledger import Ledger
from .clerk import Clerk
from .clock import Clock
from .courier import Courier, Send
from .log import warn
from .lookout import Lookout
from .reaper import Reaper
from .state import LedgerTiming
from .turn import turn
from .writer import Writer


class Office:
    def __init__(self, ledger: Ledger, clock: Clock, timing: LedgerTiming) -> None:
        self._clerk = Clerk(ledger._line(timing.longest_silence), clock, timing)
        self.lookout = Lookout(self._clerk)
        self.writer = Writer(self._clerk, self.lookout, self._hurry_couriers)
        self._couriers: set[Courier] = set()
        self._reaper: Reaper | None = None
        self._has_wound_down = False

    def recover_every(self, interval: float, *, at_once: bool) -> None:
        self._reaper = Reaper(self._clerk, interval, at_once=at_once)

    async def deliver(self, send: Send, concurrency: int, claim: float, max_attempts: int) -> None:
        courier = Courier(self._clerk, send, concurrency, claim, max_attempts)
        with turn:
            self._couriers.add(courier)
            if self._has_wound_down:
                courier.wind_down(rounds=1)
        try:
            await courier.work()
        finally:
            with turn:
                self._couriers.discard(courier)

    async def wind_down(self) -> None:
        if self._reaper:
            self._reaper.stop()
        try:
            async with asyncio.timeout(self._clerk.timing.timeout):
                await self.writer.idle()
        except TimeoutError:
            warn("a drain gave up waiting for writes that the ledger is still owed")
        with turn:
            self._has_wound_down, couriers = True, list(self._couriers)
            for courier in couriers:
                courier.wind_down(rounds=1)  # For the runs that a drain has just ended.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._clerk.timing.timeout):
                for courier in couriers:
                    await courier.ended()

    def _hurry_couriers(self) -> None:
        for courier in self._couriers:
            courier.hurry()
