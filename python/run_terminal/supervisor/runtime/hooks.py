"""The user's callbacks. One may be plain or async, and its errors are logged, never raised."""

import inspect
from asyncio import CancelledError
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from ...contract.errors import ContractError
from .blocking import background_loop
from .dispatch import dispatch
from .log import warn
from .loops import Waiters, running_loop, spawn

Hook = TypeVar("Hook", bound=Callable[..., Any])


def check_hook(name: str, hook: Hook, *parameters: str) -> Hook:
    try:
        inspect.signature(hook).bind(*parameters)
    except ValueError:  # Some built-in functions have no signature.
        pass
    except TypeError:
        expected = f"a function that can be called as {name}({', '.join(parameters)})"
        raise ContractError("not_a_function", name, hook, expected) from None
    return hook


def call_hook(name: str, run_id: str, call: Callable[[], object], then: Callable[[], None]) -> None:
    """Call it now, and call `then` once all that it does is done."""

    async def finish(pending: Awaitable[object]) -> None:
        try:
            await pending
        except (Exception, CancelledError) as error:  # A closing loop cancels it.
            warn(f"its {name} callback failed", error, run_id=run_id)
        finally:
            then()

    result = None
    try:
        result = call()
    except (Exception, CancelledError) as error:
        warn(f"its {name} callback failed", error, run_id=run_id)
    finally:
        if not inspect.isawaitable(result):
            then()
        elif running_loop():
            spawn(finish(result))
        else:
            background_loop().spawn(finish(result))


class PendingHooks:
    """Calls hooks, and knows when they are all done."""

    def __init__(self) -> None:
        self._count = 0
        self._waiters = Waiters()

    def call(self, name: str, run_id: str, call: Callable[[], object]) -> None:
        self._add(+1)
        call_hook(name, run_id, call, lambda: self._add(-1))

    async def done(self) -> None:
        await self._waiters.until(lambda: not self._count)

    def _add(self, change: int) -> None:
        with dispatch:
            self._count += change
        self._waiters.wake()
