"""Makes a supervisor's ledger calls, one at a time and off the event loop.

A duty is a function that makes one short call. Duties go in order, so none can starve another.
"""

from collections import OrderedDict
from collections.abc import Callable

from ...ledger.supervisor_connection import SupervisorConnection
from ..core.state import LedgerTiming
from ..runtime.clock import Clock
from ..runtime.dispatch import dispatch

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

    def with_the_next(self, duty: Duty) -> None:
        """It waits until another duty sets the scheduler going."""
        self._due[duty] = None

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
