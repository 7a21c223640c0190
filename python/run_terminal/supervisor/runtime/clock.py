"""Monotonic time, and timers that do not depend on any event loop. Tests can replace both."""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import Protocol

from .log import warn

Cancel = Callable[[], object]
CallLater = Callable[[asyncio.AbstractEventLoop, float, Callable[[], None]], Cancel]


class Clock(Protocol):
    def now(self) -> float: ...

    def after(self, delay: float, callback: Callable[[], None]) -> Cancel:
        """Call back once, after this many seconds, on a thread that the callback may block."""


def call_later_of(clock: Clock) -> CallLater:
    """A run's timer is its event loop's, unless the clock has a `call_later` to take it over."""
    return getattr(clock, "call_later", _on_the_loop)


def second_of(clock: Clock) -> float:
    """How far the clock moves in a second."""
    return getattr(clock, "second", 1)


def _on_the_loop(loop: asyncio.AbstractEventLoop, delay: float, call: Callable[[], None]) -> Cancel:
    return loop.call_later(delay, call).cancel


class ThreadClock:
    """Calls back on one thread, which lives only while a timer is set."""

    def __init__(self, now: Callable[[], float]) -> None:
        self.now = now
        self._changed = threading.Condition()
        self._timers: dict[object, tuple[float, Callable[[], None]]] = {}  # Only ever a few.
        self._thread: threading.Thread | None = None

    def after(self, delay: float, callback: Callable[[], None]) -> Cancel:
        timer = object()
        with self._changed:
            self._timers[timer] = (time.monotonic() + delay, callback)
            self._changed.notify()
            if self._thread is None:
                thread = threading.Thread(target=self._serve, name="run-terminal", daemon=True)
                thread.start()
                self._thread = thread
        return lambda: self._cancel(timer)

    def _cancel(self, timer: object) -> None:
        with self._changed:
            self._timers.pop(timer, None)
            self._changed.notify()

    def _serve(self) -> None:
        while callback := self._next_due():
            try:
                callback()
            except BaseException as error:  # Every run of the supervisor needs this thread.
                warn("a background job failed", error)

    def _next_due(self) -> Callable[[], None] | None:
        with self._changed:
            while self._timers:
                timer = min(self._timers, key=lambda each: self._timers[each][0])
                if (delay := self._timers[timer][0] - time.monotonic()) <= 0:
                    return self._timers.pop(timer)[1]
                self._changed.wait(min(delay, threading.TIMEOUT_MAX))
            self._thread = None
            return None
