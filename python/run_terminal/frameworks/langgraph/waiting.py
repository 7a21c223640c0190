"""Lets one callback wait, both where LangChain awaits its callbacks and where it calls them."""

import inspect
from collections.abc import Callable, Coroutine, Iterator
from functools import partial
from typing import Any

from ...supervisor.runtime.blocking import block_on
from ...supervisor.runtime.loops import running_loop

Waits = Iterator[Callable[[], Coroutine[Any, Any, None]]]


class may_wait:
    """The method yields what it waits for, and is told whether that would block an event loop.

    A coroutine alone will not do, since LangChain's plain code runs it last and ignores its error.
    """

    def __init__(self, method: Callable[..., Waits]) -> None:
        self._method = method

    def __get__(self, handler: object, _: object = None) -> Any:
        frame = inspect.currentframe()
        caller = frame and frame.f_back
        is_awaited = caller and caller.f_code.co_flags & inspect.CO_COROUTINE
        return partial(self._awaiting if is_awaited else self._blocking, handler)

    async def _awaiting(self, *given: Any, **told: Any) -> None:
        for wait in self._method(*given, blocks_a_loop=False, **told):
            await wait()

    def _blocking(self, *given: Any, **told: Any) -> None:
        for wait in self._method(*given, blocks_a_loop=bool(running_loop()), **told):
            block_on(wait)
