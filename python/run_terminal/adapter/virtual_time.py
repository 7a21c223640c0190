"""An event loop whose clock moves only when told. One of its seconds is a case's millisecond,
which keeps every sum exact."""

import asyncio
import heapq
import itertools
from collections.abc import Callable
from typing import Any


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.now = 0.0
        self._timers: list[tuple[float, int, asyncio.TimerHandle, Callable[[], object]]] = []
        self._order = itertools.count()
        self._callbacks = 0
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

    async def settle(self) -> None:
        """Wait until nothing more can happen at this instant."""
        quiet_turns = 0
        while quiet_turns < 2:
            before = self._callbacks
            await asyncio.sleep(0)
            quiet_turns = quiet_turns + 1 if self._callbacks == before + 1 else 0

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
