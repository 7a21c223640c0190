"""Waiting and calling across event loops and threads."""

import asyncio
import contextlib
import os
import sys
from asyncio import AbstractEventLoop, Future, Task
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextvars import Context
from math import inf
from typing import Any, Protocol
from weakref import WeakKeyDictionary, ref

from .dispatch import dispatch

# An event loop holds its tasks weakly, and these have no other owner.
_tasks: set[Task[None]] = set()
_mail: dict[AbstractEventLoop, list[tuple[Callable[..., object], Any, Context | None]]] = {}


def running_loop() -> AbstractEventLoop | None:
    return asyncio._get_running_loop()  # Exported, and much quicker than an exception.


def call_on(loop: AbstractEventLoop, action: Callable[..., object], *arguments: object) -> None:
    """Call it now if this is the loop's thread, and else as soon as the loop can."""
    if running_loop() is loop:
        action(*arguments)
    else:
        call_soon_on(loop, action, *arguments)


def call_soon_on(
    loop: AbstractEventLoop,
    action: Callable[..., object],
    *arguments: object,
    context: Context | None = None,
) -> None:
    if running_loop() is loop:
        loop.call_soon(action, *arguments, context=context)
        return
    # Waking a loop is a system call, so the calls of one dispatch, such as a commit's, share it.
    with dispatch:
        if loop not in _mail:
            dispatch.put_off(_post, loop)
        _mail.setdefault(loop, []).append((action, arguments, context))


def _post(loop: AbstractEventLoop) -> None:
    def open_mail() -> None:
        for action, arguments, context in calls:
            loop.call_soon(action, *arguments, context=context)

    calls = _mail.pop(loop)
    with contextlib.suppress(RuntimeError):  # The loop may have closed on abandoned work.
        loop.call_soon_threadsafe(open_mail)


def spawn(coroutine: Coroutine[Any, Any, None], context: Context | None = None) -> Task[None]:
    task = asyncio.get_running_loop().create_task(coroutine, context=context)
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)
    return task


async def holding_the_loop_open(wait: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """For a task that may be created while `asyncio.run` is cancelling the others.

    `asyncio.run` does not wait for such a task, but it does wait for generators to close.
    """
    task = asyncio.current_task()

    async def hold() -> AsyncGenerator[None, None]:
        try:
            yield
        finally:
            if task and task is not asyncio.current_task():
                await asyncio.wait([task])

    await anext(generator := hold())
    try:
        await wait()
    finally:
        if not generator.ag_running:  # type: ignore[attr-defined]
            await generator.aclose()


class Tenant(Protocol):
    def outlive_loop(self) -> None:
        """Its loop was closed under it, so nothing that it had scheduled there will happen."""


class Tenants:
    """Those that get told if their loop is closed. Add and discard them on that loop."""

    def __init__(self) -> None:
        self.members: set[Tenant] = set()
        self.served_at = -inf  # When the loop last brought one of them an interruption.
        self._timer: Callable[[], asyncio.TimerHandle | None] = lambda: None

    def add(self, tenant: Tenant) -> None:
        if not self.members:
            tripwire, loop = _Tripwire(self.members), asyncio.get_running_loop()
            self._timer = ref(loop.call_later(inf, tripwire, context=Context()))
        self.members.add(tenant)

    def discard(self, tenant: Tenant) -> None:
        self.members.discard(tenant)
        if not self.members and (timer := self._timer()):
            timer.cancel()


def tenants_of(loop: AbstractEventLoop) -> Tenants:
    return _tenants.get(loop) or _tenants.setdefault(loop, Tenants())


class _Tripwire:
    """A loop announces no closing, but it drops its timers, and only a timer holds this."""

    def __init__(self, tenants: set[Tenant]) -> None:
        self._tenants = tenants

    def __call__(self) -> None:
        self._tenants = set()  # A loop for tests has skipped to the end of time.

    def __del__(self) -> None:
        while self._tenants and not sys.is_finalizing():
            self._tenants.pop().outlive_loop()


def _leave_tenants_to_the_parent() -> None:
    for tenants in _tenants.values():
        tenants.members.clear()


_tenants: WeakKeyDictionary[AbstractEventLoop, Tenants] = WeakKeyDictionary()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_tenants_to_the_parent)


class Waiters:
    """Tasks, on any loops, that wait for something which any thread may bring about."""

    __slots__ = ("_futures",)

    def __init__(self) -> None:
        self._futures: dict[Future[None], bool] = {}

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            future = asyncio.get_running_loop().create_future()
            self._futures[future] = True
            try:
                if not condition():  # Another thread may have just called `wake`.
                    await future
            finally:
                self._futures.pop(future, False)

    def wake(self) -> None:
        if self._futures:
            for future in list(self._futures):
                if self._futures.pop(future, False):
                    call_on(future.get_loop(), _resolve, future)


def _resolve(future: Future[None]) -> None:
    if not future.done():
        future.set_result(None)
