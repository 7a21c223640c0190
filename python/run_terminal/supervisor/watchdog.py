"""A run's three deadlines, on one timer: its budget, its idle limit and its lease.

Activity only notes the time. The timer wakes at the earliest deadline that it knew of, and goes
back to sleep if that has moved.
"""

import asyncio
import threading
from collections.abc import Callable
from math import inf

from ..contract.terminal import RunTerminal

BUDGET_SPENT = RunTerminal("timeout", "run_budget")
IDLE = RunTerminal("timeout", "idle", "no activity within the idle timeout")
LEASE_LOST = RunTerminal("timeout", "idle", "lease lost")


class Watchdog:
    def __init__(
        self, clock: Callable[[], float], fire: Callable[[RunTerminal], object], timeout: float
    ) -> None:
        self._clock = clock
        self._fire = fire
        self._timer: asyncio.TimerHandle | None = None
        self._active_at = clock()
        self._budget_at = self._active_at + timeout
        self._idle_timeout = inf
        self._lease_at = inf
        self._pauses = 0
        self._pauses_lock = threading.Lock()

    def watch(self, idle_timeout: float = inf) -> None:
        """Start the timer, or start it anew with another idle limit."""
        self._idle_timeout = idle_timeout
        self.touch()
        self._arm()

    def touch(self) -> None:
        self._active_at = self._clock()

    def count_pause(self, change: int) -> None:
        self.touch()
        with self._pauses_lock:
            self._pauses += change

    def renew_lease(self, until: float) -> None:
        if self._clock() < self._lease_at:
            self._lease_at = until

    def check_budget(self) -> None:
        """Also called as the work ends, since a busy event loop may have kept the timer waiting."""
        if self._clock() >= self._budget_at:
            self._budget_at = inf
            self._fire(BUDGET_SPENT)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _idle_at(self) -> float:
        return (self._clock() if self._pauses else self._active_at) + self._idle_timeout

    def _arm(self) -> None:
        self.cancel()
        due = min(self._budget_at, self._idle_at(), self._lease_at)
        if due < inf:
            self._timer = asyncio.get_running_loop().call_later(due - self._clock(), self._check)

    def _check(self) -> None:
        self.check_budget()
        if self._clock() >= self._idle_at():
            self._idle_timeout = inf
            self._fire(IDLE)
        if self._clock() >= self._lease_at:
            self._lease_at = inf
            self._fire(LEASE_LOST)
        self._arm()
