"""All that a supervisor has because it has a ledger, set up together and wound down together."""

import asyncio
import contextlib
from collections.abc import Sequence

from ...contract.terminal import RunTerminal
from ...ledger.ledger import Ledger
from ...ledger.ops.writes.stop import StopWrite
from ..core.effects import StoreSeal
from ..core.state import LedgerTiming
from ..runtime.clock import Clock
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from .deliveries import Consumer, Send
from .leases import Leases
from .owned import OwnedRun
from .recovery import Recovery
from .requests import Parts, SealRequest, SignalRequest, StartRequest, StopRequest
from .scheduler import Scheduler
from .waits import Waits
from .writer import Writer


class Session:
    def __init__(self, ledger: Ledger, clock: Clock, timing: LedgerTiming) -> None:
        self._scheduler = scheduler = Scheduler(
            ledger._connect_supervisor(timing.longest_silence), clock, timing
        )
        self.timing = timing
        self.waits = Waits(scheduler)
        self._writer, self._leases = Writer(scheduler), Leases(scheduler)
        self._parts = Parts(
            scheduler, self._writer, self._leases, self.waits, self._hurry_consumers
        )
        self._consumers: set[Consumer] = set()
        self._recovery: Recovery | None = None
        self._has_wound_down = False

    @property
    def answered_at(self) -> float:
        """When the ledger last answered a write."""
        return self._writer.answered_at

    def start(self, run: OwnedRun) -> None:
        self._writer.add(StartRequest(self._parts, run))

    def signal(self, run: OwnedRun, terminal: RunTerminal) -> None:
        self._writer.add(SignalRequest(self._parts, run, terminal))

    def seal(self, run: OwnedRun, seal: StoreSeal, emitted: str | None) -> None:
        self._writer.add(SealRequest(self._parts, run, seal, emitted))

    def stop(self, stop: StopWrite, lane: str, stopped_here: Sequence[OwnedRun]) -> StopRequest:
        self._writer.add(request := StopRequest(self._parts, stop, lane, stopped_here))
        return request

    def release(self, run: OwnedRun) -> None:
        """The run has its answer. What is still owed for it goes on."""
        self._leases.drop(run)
        self.waits.drop(run)

    def recover_every(self, interval: float, *, at_once: bool) -> None:
        self._recovery = Recovery(self._scheduler, interval, at_once=at_once)

    async def deliver(self, send: Send, concurrency: int, claim: float, max_attempts: int) -> None:
        consumer = Consumer(self._scheduler, send, concurrency, claim, max_attempts)
        with dispatch:
            self._consumers.add(consumer)
            if self._has_wound_down:
                consumer.wind_down(rounds=1)
        try:
            await consumer.work()
        finally:
            with dispatch:
                self._consumers.discard(consumer)

    async def wind_down(self) -> None:
        if self._recovery:
            self._recovery.stop()
        try:
            async with asyncio.timeout(self.timing.timeout):
                await self._writer.idle()
        except TimeoutError:
            warn("a drain gave up waiting for writes that the ledger is still owed")
        with dispatch:
            self._has_wound_down, consumers = True, list(self._consumers)
            for consumer in consumers:
                consumer.wind_down(rounds=1)  # For the runs that a drain has just ended.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self.timing.timeout):
                for consumer in consumers:
                    await consumer.ended()

    def _hurry_consumers(self) -> None:
        for consumer in self._consumers:
            consumer.hurry()
