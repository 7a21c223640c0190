"""How a run waits: woken from any thread, and able to wind down after its caller is cancelled."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine
from math import inf

# The event loop holds tasks weakly, and a caller who is cancelled twice lets go of these.
_calls: set[asyncio.Task[None]] = set()


class Waiter:
    """A first cancellation is reported, and the waiting goes on. A second ends all waiting."""

    def __init__(self, on_cancel: Callable[[], object]) -> None:
        self.cancellation: asyncio.CancelledError | None = None
        self._on_cancel = on_cancel
        self._is_hurried = False
        self._has_expired = False
        self._loop = asyncio.get_running_loop()
        self._thread = threading.get_ident()
        self._wakeup: asyncio.Future[None] | None = None
        self._last_call: asyncio.Task[None] | None = None

    async def until(self, condition: Callable[[], bool], timeout: float = inf) -> None:
        self._has_expired = False
        timer = self._loop.call_later(timeout, self._expire) if timeout < inf else None
        while not (condition() or self._has_expired or self._is_hurried):
            self._wakeup = self._loop.create_future()
            try:
                await self._wakeup
            except asyncio.CancelledError as cancellation:
                self._is_hurried = self.cancellation is not None
                self.cancellation = cancellation
                self._on_cancel()
        if timer:
            timer.cancel()

    async def attend(self, call: Callable[[], Coroutine[None, None, None]]) -> None:
        """Await a ledger call in a task of its own, which the caller's cancellation cannot cut."""
        task = self._last_call = self._loop.create_task(call())
        _calls.add(task)
        task.add_done_callback(self._forget)
        await self.until(task.done)
        if task.cancelled():  # A closing loop cancels every task, and then waits for the caller's.
            await self.attend(call)
        elif task.done():
            task.result()

    def after_calls(self, action: Callable[[], None]) -> None:
        if self._last_call and not self._last_call.done():
            self._last_call.add_done_callback(lambda _: action())
        else:
            action()

    def wake(self, _: object = None) -> None:
        if threading.get_ident() != self._thread:
            with contextlib.suppress(RuntimeError):  # The loop may have closed on abandoned work.
                self._loop.call_soon_threadsafe(self.wake)
        elif self._wakeup and not self._wakeup.done():
            self._wakeup.set_result(None)

    def _expire(self) -> None:
        self._has_expired = True
        self.wake()

    def _forget(self, task: asyncio.Task[None]) -> None:
        _calls.discard(task)
        if not task.cancelled():
            task.exception()  # Marks it as seen, in case nobody waits for it any more.
        self.wake()
