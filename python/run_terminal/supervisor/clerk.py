"""Makes a supervisor's ledger calls, one at a time and off the event loop.

A duty is a function that makes one short call. Duties take turns, so none can starve another.
"""

from collections import OrderedDict
from collections.abc import Callable

from ..ledger.line import Line
from .clock import Clock
from .state import LedgerTiming
from .turn import turn

Duty = Callable[[], None]


class Clerk:
    def __init__(self, line: Line, clock: Clock, timing: LedgerTiming) -> None:
        self.line = line
        self.clock = clock
        self.timing = timing
        line.keep_time(clock.now, timing.lease)
        self._due: OrderedDict[Duty, None] = OrderedDict()
        self._is_serving = False

    def soon(self, duty: Duty, *, first: bool = False) -> None:
        """A duty that is already due keeps its place."""
        with turn:
            self._due[duty] = None
            if first:
                self._due.move_to_end(duty, last=False)
            if not self._is_serving:
                self._is_serving = True
                self.clock.after(0, self._serve)

    def with_the_next(self, duty: Duty) -> None:
        """It waits until another duty sets the clerk going."""
        self._due[duty] = None

    def _serve(self) -> None:
        with turn:
            duty, _ = self._due.popitem(last=False)
        try:
            duty()
        finally:
            with turn:
                self._is_serving = bool(self._due)
                if self._due:  # By way of the clock, so that its timers fire in between.
                    self.clock.after(0, self._serve)
