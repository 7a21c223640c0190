"""Reads by name for many callers. Whoever's turn comes also reads for those who wait behind it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..runtime.dispatch import dispatch
from .scheduler import Scheduler

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class _Wanted(Generic[T]):
    names: list[str]
    found: dict[str, T] | None = None


class SharedRead(Generic[T]):
    def __init__(
        self, scheduler: Scheduler, read: Callable[[list[str]], dict[str, T]], most: int
    ) -> None:
        self._scheduler, self._read, self._most = scheduler, read, most
        self._waiting: dict[_Wanted[T], None] = {}

    async def of(self, names: list[str]) -> dict[str, T]:
        wanted = _Wanted[T](names)
        with dispatch:
            self._waiting[wanted] = None
        try:
            found = await self._scheduler.call(lambda: self._take_turn(wanted))
        finally:
            with dispatch:
                self._waiting.pop(wanted, None)
        return {name: found[name] for name in names if name in found}

    def _take_turn(self, own: _Wanted[T]) -> dict[str, T]:
        if own.found is not None:
            return own.found
        others, names = list[_Wanted[T]](), set(own.names)
        with dispatch:
            self._waiting.pop(own, None)
            for other in self._waiting:
                # No two callers get the same value, since either may change it.
                if len(names) + len(other.names) > self._most or not names.isdisjoint(other.names):
                    break
                others.append(other)
                names.update(other.names)
            for other in others:
                del self._waiting[other]
        found = self._read(list(names))  # If it fails, the others read in their own turns.
        for other in others:
            other.found = found
        return found
