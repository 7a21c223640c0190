"""For your own tests: a clock that moves only when it is told to."""

import asyncio
import threading
from collections.abc import Callable

from .contract.checks import check_duration
from .supervisor.runtime.blocking import block_on
from .supervisor.runtime.clock import Cancel, ThreadClock

__all__ = ["ManualClock"]

_Timer = tuple[float, asyncio.AbstractEventLoop, Callable[[], object]]
_ROUNDS = 50  # Enough for what a timer has woken to come to rest.


class ManualClock:
    """Give it to a `Supervisor` as its `clock`. A ledger's own chores go on in real time."""

    def __init__(self) -> None:
        self._time = 0.0
        self._timers: dict[object, _Timer] = {}
        self._lock = threading.Lock()
        self.after = ThreadClock(self.now).after

    def now(self) -> float:
        return self._time

    async def advance(self, seconds: float) -> None:
        """Fire each timer that falls due in this time, in order."""
        goal = self._time + check_duration("seconds", seconds)
        await _come_to_rest()
        while timer := self._take_due(goal):
            _, loop, callback = timer
            if not loop.is_closed():
                loop.call_soon_threadsafe(callback)
                await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_come_to_rest(), loop))

    def advance_sync(self, seconds: float) -> None:
        block_on(lambda: self.advance(seconds))

    async def sleep(self, seconds: float) -> None:
        """Wait until the clock has moved this far, as a slow fake model would."""
        woken = asyncio.Event()
        cancel = self.call_later(asyncio.get_running_loop(), seconds, woken.set)
        try:
            await woken.wait()
        finally:
            cancel()

    def call_later(
        self, loop: asyncio.AbstractEventLoop, delay: float, callback: Callable[[], object]
    ) -> Cancel:
        if delay <= 0:
            return loop.call_soon(callback).cancel
        timer = object()
        with self._lock:
            self._timers[timer] = (self._time + delay, loop, callback)

        def cancel() -> None:
            with self._lock:
                self._timers.pop(timer, None)

        return cancel

    def _take_due(self, goal: float) -> _Timer | None:
        with self._lock:
            due = (each for each, (at, *_) in self._timers.items() if at <= goal)
            first = min(due, key=lambda each: self._timers[each][0], default=None)
            timer = self._timers.pop(first, None)
            self._time = max(self._time, timer[0] if timer else goal)
            return timer


async def _come_to_rest() -> None:
    for _ in range(_ROUNDS):
        await asyncio.sleep(0)
