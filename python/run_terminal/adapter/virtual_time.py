"""An event loop whose clock moves only when told. One of its seconds is a case's millisecond,
which keeps every sum exact."""

import asyncio
import heapq
import itertools
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

_Inbox = SimpleQueue[Callable[[], None] | None]


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.now = 0.0
        self._timers: list[tuple[float, int, asyncio.TimerHandle, Callable[[], object]]] = []
        self._order = itertools.count()
        self._callbacks = 0
        self._on_quiet: deque[Callable[[], None]] = deque()
        super().__init__()

    def time(self) -> float:
        return self.now

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        handle = asyncio.TimerHandle(when, callback, args, self, context)
        heapq.heappush(self._timers, (when, next(self._order), handle, lambda: callback(*args)))
        return handle

    def call_soon(self, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        self._callbacks += 1
        return super().call_soon(callback, *args, context=context)

    call_soon_threadsafe = call_soon  # type: ignore[assignment]

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:  # type: ignore[override]
        """Time stands still meanwhile, which it would not for a real thread."""
        future = self.create_future()
        future.set_result(func(*args))
        return future

    def when_quiet(self, callback: Callable[[], None]) -> None:
        self._on_quiet.append(callback)

    async def settle(self) -> None:
        """Wait until nothing more can happen at this instant."""
        await self._quiet()
        while self._on_quiet:
            self._on_quiet.popleft()()
            await self._quiet()

    async def _quiet(self) -> None:
        quiet_rounds = 0
        while quiet_rounds < 2:
            before = self._callbacks
            await asyncio.sleep(0)
            quiet_rounds = quiet_rounds + 1 if self._callbacks == before + 1 else 0

    async def advance(self, to: float) -> None:
        """Fire each timer that is due by then, one at a time."""
        await self.settle()
        while self._timers and self._timers[0][0] <= to:
            when, _, handle, fire = heapq.heappop(self._timers)
            if not handle.cancelled():
                self.now = max(self.now, when)
                fire()
                await self.settle()
        self.now = max(self.now, to)


class VirtualClock:
    """A supervisor's `Clock`. It calls back on real threads, which alternate with the loop."""

    second = 1000

    def __init__(self, loop: VirtualLoop) -> None:
        self.now = loop.time
        self._loop = loop
        self._loop_may_go: SimpleQueue[None] = SimpleQueue()
        self._idle_threads: list[_Inbox] = []

    def after(self, delay: float, callback: Callable[[], None]) -> Callable[[], None]:
        if delay:
            return self._loop.call_later(delay, self._call_on_a_thread, callback).cancel
        # A thread is slower than a callback.
        self._loop.when_quiet(lambda: self._call_on_a_thread(callback))
        return lambda: None

    def block(self, arrange: Callable[[Callable[[], None]], None]) -> None:
        """Hold this thread until the loop calls the function that `arrange` is given."""
        may_go: _Inbox = SimpleQueue()
        arrange(lambda: self._hand_over(may_go, None))
        self._loop_may_go.put(None)
        may_go.get()

    def close(self) -> None:
        while self._idle_threads:
            self._idle_threads.pop().put(None)

    def _call_on_a_thread(self, callback: Callable[[], None]) -> None:
        """Threads are reused, since a timeline may make thousands of calls."""
        if not self._idle_threads:
            inbox: _Inbox = SimpleQueue()
            self._idle_threads.append(inbox)
            threading.Thread(target=self._serve, args=[inbox], daemon=True).start()
        self._hand_over(self._idle_threads.pop(), callback)

    def _serve(self, inbox: _Inbox) -> None:
        while callback := inbox.get():
            try:
                callback()
                self._idle_threads.append(inbox)
            finally:
                self._loop_may_go.put(None)

    def _hand_over(self, inbox: _Inbox, callback: Callable[[], None] | None) -> None:
        inbox.put(callback)
        self._loop_may_go.get()
