"""Reads an async generator in batches, and with a plain `for` where no event loop runs."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from contextlib import aclosing, suppress
from typing import Any, Generic, TypeVar, cast

from .blocking import block_on
from .loops import Waiters, running_loop, spawn

T = TypeVar("T")

_BATCH_SIZE = 64_000  # About so many characters.


class ReadAhead(Generic[T]):
    """A task stays up to a batch ahead, so a reader pays for a wait once for many items."""

    def __init__(self, source: AsyncGenerator[T, None], size_of: Callable[[T], int]) -> None:
        self._source, self._size_of = source, size_of
        self._ready = deque[T]()
        self._waiters = Waiters()
        self._task: asyncio.Task[None] | None = None
        self._has_ended = False
        self._error: BaseException | None = None

    async def take(self) -> list[T]:
        """All that is ready, and nothing only at the end. Cancelling it loses no item."""
        self._task = self._task or spawn(self._fill())
        await self._waiters.until(lambda: self._ready or self._has_ended)
        batch = [self._ready.popleft() for _ in range(len(self._ready))]
        self._waiters.wake()
        if self._error and not batch:
            raise self._error
        return batch

    def close(self) -> None:
        """From any thread. It does not wait, since Starlette would cancel that wait."""
        if self._task and not self._task.done():
            with suppress(RuntimeError):  # The loop has closed.
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    async def _fill(self) -> None:
        room = _BATCH_SIZE
        try:
            async with aclosing(self._source):
                async for item in self._source:
                    self._ready.append(item)
                    self._waiters.wake()
                    if (room := room - self._size_of(item)) <= 0:
                        await self._waiters.until(lambda: not self._ready)
                        room = _BATCH_SIZE
        except (Exception, asyncio.CancelledError) as error:
            self._error = error
        self._has_ended = True
        self._waiters.wake()


class Reading(AsyncGenerator[T, None], Iterator[T]):
    """For `async for`, or for a plain `for` if it was made where no event loop runs."""

    def __init__(self, source: AsyncGenerator[T, None], size_of: Callable[[T], int]) -> None:
        self._source = source
        self._blocking = _blocking(ReadAhead(source, size_of))

    def __next__(self) -> T:
        if running_loop():
            raise RuntimeError("a plain `for` would block the event loop: use `async for`")
        return next(self._blocking)

    def close(self) -> None:
        """Ends a plain read. A WSGI server calls it when its client has left."""
        self._blocking.close()

    def __aiter__(self) -> AsyncGenerator[T, None]:
        return self._source

    def asend(self, value: None, /) -> Any:
        return self._source.asend(value)

    def athrow(self, *error: Any) -> Any:
        return self._source.athrow(*error)

    def aclose(self) -> Any:
        return self._source.aclose()


def readable(source: AsyncGenerator[T, None], size_of: Callable[[T], int]) -> Reading[T]:
    """Within a loop it is only async, since some frameworks would prefer a plain `for`."""
    return cast("Reading[T]", source) if running_loop() else Reading(source, size_of)


def _blocking(ahead: ReadAhead[T]) -> Generator[T, None, None]:
    try:
        while batch := block_on(ahead.take):
            yield from batch
    finally:
        ahead.close()
