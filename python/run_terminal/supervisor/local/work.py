"""Calls the user's work, in a task or in a thread, interrupts it, and reports how it ended."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextvars import Context
from typing import Any

from ...contract.outcome import RunOutcome
from ...contract.terminal import RunTerminal
from ..runtime.dispatch import dispatch
from ..runtime.hooks import call_hook
from ..runtime.loops import call_on, call_soon_on, spawn

_Json = Mapping[str, Any] | Sequence[Any] | float
WorkResult = str | _Json | RunOutcome | RunTerminal | None

_NEEDS_A_LOOP = ("no running event loop", "There is no current event loop in thread")
_NO_LOOP = "a plain function runs in a thread, with no event loop: write `async def work(run)`"


class Work:
    """It is over when the function and its `on_stop` callbacks are."""

    def __init__(
        self,
        run_id: str,
        loop: asyncio.AbstractEventLoop,
        context: Context,
        on_end: Callable[[], None],
    ) -> None:
        self.result: object = None
        self.error: BaseException | None = None
        self.ended_in_a_thread = False
        self.stopped_by: RunTerminal | None = None
        self._run_id = run_id
        self._loop = loop
        self._context = context
        self._on_end: Callable[[], None] | None = on_end
        self._task: asyncio.Task[None] | None = None
        self._callbacks: list[Callable[[], object]] = []
        self._unfinished = 1
        self._is_in_a_thread = False
        self._on_cancel: Callable[[], object] | None = None  # While an interruption is on its way.

    def begin(self, function: Callable[[Any], Any], run: object) -> None:
        if inspect.iscoroutinefunction(function):
            call_on(self._loop, self._spawn, lambda: function(run), self._context.copy())
        else:
            # A daemon, and no pool: a thread that ignores its stop must not hold anything up.
            context, self._is_in_a_thread = self._context.copy(), True
            thread = threading.Thread(
                target=context.run, args=(self._block, function, run, context), daemon=True
            )
            try:
                thread.start()
            except RuntimeError as error:  # The process has no thread to spare.
                call_soon_on(self._loop, self._end, error)

    def interrupt(self, terminal: RunTerminal, on_arrival: Callable[[], object]) -> None:
        self.stopped_by, self._on_cancel = terminal, on_arrival
        if self._unfinished:
            self._unfinished += len(self._callbacks)
        call_soon_on(self._loop, self._cancel, context=self._context.copy())

    def move_to(self, loop: asyncio.AbstractEventLoop) -> bool:
        """Its own loop was closed. Tells whether it can still end by itself."""
        self._loop, self._task = loop, None
        if self._on_cancel:
            loop.call_soon(self._cancel, context=self._context.copy())
        return self._is_in_a_thread

    def on_stop(self, callback: Callable[[], object]) -> None:
        with dispatch:
            if self.stopped_by is None:
                return self._callbacks.append(callback)
            if self._unfinished:
                self._unfinished += 1
        return call_hook("on_stop", self._run_id, callback, self._finish_part)

    def _cancel(self) -> None:
        on_arrival, self._on_cancel = self._on_cancel, None
        assert on_arrival
        on_arrival()
        if self._task:
            self._task.cancel()
        for callback in self._callbacks:
            call_hook("on_stop", self._run_id, callback, self._finish_part)

    def _block(self, function: Callable[[Any], Any], run: object, context: Context) -> None:
        error = None
        try:
            result = function(run)
            if inspect.isawaitable(result):  # A lambda around an async function, for example.
                self._is_in_a_thread = False
                call_soon_on(self._loop, self._adopt, result, context.copy())
                return
            self._keep(result)
        except BaseException as raised:
            error = _explained(raised)
        self.ended_in_a_thread = True
        self._end(error)

    def _adopt(self, awaitable: Awaitable[object], context: Context) -> None:
        task = self._spawn(lambda: awaitable, context)
        if inspect.iscoroutine(awaitable):  # A stop may keep it from ever being awaited.
            task.add_done_callback(lambda _: awaitable.close())

    def _spawn(self, call: Callable[[], Awaitable[object]], context: Context) -> asyncio.Task[None]:
        self._task = spawn(self._await(call), context)
        self._task.add_done_callback(self._notice_cancellation)
        return self._task

    async def _await(self, call: Callable[[], Awaitable[object]]) -> None:
        if self._task is None:  # An eager task factory has begun this within the dispatch.
            await asyncio.sleep(0)
        error = None
        try:
            if self.stopped_by is None:
                result = await call()
                while inspect.iscoroutine(result):  # A forgotten `await` must not pass for success.
                    result = await result
                self._keep(result)
        except asyncio.CancelledError as cancellation:
            self.error = cancellation
            return
        except GeneratorExit:
            raise
        except BaseException as raised:
            error = raised
        self._task = None
        self._end(error)

    def _notice_cancellation(self, task: asyncio.Task[None]) -> None:
        """After the task, so that a closing loop's cancellation of the caller is heard first."""
        if self._task is task:
            self._task = None
            self._end(self.error or asyncio.CancelledError())

    def _keep(self, result: object) -> None:
        if inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise TypeError("the work is a generator, which never ran: call run.emit, do not yield")
        self.result = result

    def _end(self, error: BaseException | None) -> None:
        self.error = error
        self._finish_part()

    def _finish_part(self) -> None:
        with dispatch:
            self._unfinished = max(self._unfinished - 1, 0)
            if self._unfinished or not (on_end := self._on_end):
                return
            self._on_end = None  # So the run is freed without the cycle collector.
        on_end()


def _explained(error: BaseException) -> BaseException:
    if type(error) is not RuntimeError or not str(error).startswith(_NEEDS_A_LOOP):
        return error
    advice = RuntimeError(f"{error}; {_NO_LOOP}")
    advice.__cause__ = error
    return advice
