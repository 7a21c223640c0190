"""Makes a supervisor's ledger calls, one at a time and off the event loop.

A duty is a function that makes one short call. Duties go in order, so none can starve another.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ...ledger.supervisor_connection import SupervisorConnection
from ..core.machine import no_answer
from ..core.state import LedgerTiming
from ..runtime.clock import Clock
from ..runtime.dispatch import dispatch
from ..runtime.loops import Waiters

T = TypeVar("T")
Duty = Callable[[], None]


class Scheduler:
    def __init__(
        self, connection: SupervisorConnection, clock: Clock, timing: LedgerTiming
    ) -> None:
        self.connection = connection
        self.clock = clock
        self.timing = timing
        connection.keep_time(clock.now, timing.lease)
        self._due: OrderedDict[Duty, None] = OrderedDict()
        self._is_serving = False

    def soon(self, duty: Duty, *, first: bool = False) -> None:
        """A duty that is already due keeps its place."""
        with dispatch:
            self._due[duty] = None
            if first:
                self._due.move_to_end(duty, last=False)
            if not self._is_serving:
                self._is_serving = True
                self.clock.after(0, self._serve)

    def milliseconds_since(self, then: float) -> int:
        age = self.clock.now() - then
        return self.connection.milliseconds("age", age) if age > 0 else 0

    def with_the_next(self, duty: Duty) -> None:
        """It waits until another duty sets the scheduler going."""
        self._due[duty] = None

    async def call(self, question: Callable[[], T]) -> T:
        """For a caller who waits for the answer, but no longer than the ledger timeout."""

        def ask() -> None:
            try:
                if answer.set_running_or_notify_cancel():
                    answer.set_result(question())
            except Exception as error:
                answer.set_exception(error)
            waiters.wake()

        answer, waiters = Future[T](), Waiters()
        self.soon(ask)
        try:
            async with asyncio.timeout(self.timing.timeout):
                await waiters.until(answer.done)
        except TimeoutError:
            raise no_answer() from None
        finally:
            answer.cancel()
        return answer.result()

    def _serve(self) -> None:
        with dispatch:
            duty, _ = self._due.popitem(last=False)
        try:
            duty()
        finally:
            with dispatch:
                self._is_serving = bool(self._due)
                if self._due:  # By way of the clock, so that its timers fire in between.
                    self.clock.after(0, self._serve)
