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

_Call = tuple[Callable[..., object], Any, Context | None]  # With its arguments and its context.

# An event loop holds its tasks weakly, and these have no other owner.
_tasks: set[Task[None]] = set()
_pending_calls: dict[AbstractEventLoop, list[_Call]] = {}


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
        if loop not in _pending_calls:
            dispatch.put_off(_hand_over, loop)
        _pending_calls.setdefault(loop, []).append((action, arguments, context))


def _hand_over(loop: AbstractEventLoop) -> None:
    def schedule_calls() -> None:
        for action, arguments, context in calls:
            loop.call_soon(action, *arguments, context=context)

    calls = _pending_calls.pop(loop)
    with contextlib.suppress(RuntimeError):  # The loop may have closed on abandoned work.
        loop.call_soon_threadsafe(schedule_calls)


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


class LoopUser(Protocol):
    def on_loop_closed(self) -> None:
        """Its loop was closed under it, so nothing that it had scheduled there will happen."""


class LoopUsers:
    """Those that get told if their loop is closed. Add and discard them on that loop."""

    def __init__(self) -> None:
        self.members: set[LoopUser] = set()
        self.served_at = -inf  # When the loop last brought one of them an interruption.
        self.is_ending = False  # It has cancelled its tasks, and may run on for a while.
        self._timer: Callable[[], asyncio.TimerHandle | None] = lambda: None

    def add(self, user: LoopUser) -> None:
        if not self.members:
            tripwire, loop = _Tripwire(self.members), asyncio.get_running_loop()
            self._timer = ref(loop.call_later(inf, tripwire, context=Context()))
        self.members.add(user)

    def discard(self, user: LoopUser) -> None:
        self.members.discard(user)
        if not self.members and (timer := self._timer()):
            timer.cancel()


def users_of(loop: AbstractEventLoop) -> LoopUsers:
    return _users.get(loop) or _users.setdefault(loop, LoopUsers())


class _Tripwire:
    """A loop announces no closing, but it drops its timers, and only a timer holds this."""

    def __init__(self, users: set[LoopUser]) -> None:
        self._users = users

    def __call__(self) -> None:
        self._users = set()  # A loop for tests has skipped to the end of time.

    def __del__(self) -> None:
        while self._users and not sys.is_finalizing():
            self._users.pop().on_loop_closed()


def _leave_users_to_the_parent() -> None:
    for users in _users.values():
        users.members.clear()


_users: WeakKeyDictionary[AbstractEventLoop, LoopUsers] = WeakKeyDictionary()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_users_to_the_parent)


class Waiters:
    """Tasks, on any loops, that wait for something which any thread may bring about."""

    __slots__ = ("_futures",)

    def __init__(self) -> None:
        self._futures: dict[Future[None], bool] = {}

    @property
    def has_any(self) -> bool:
        return bool(self._futures)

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
