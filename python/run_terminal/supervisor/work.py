"""Calls the user's work, in a task or in a thread, and reports how it ended."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable

from .run import Run

WorkFunction = Callable[[Run], Awaitable[str | None] | str | None]

# The event loop holds tasks weakly, and abandoned work has no other owner.
_tasks: set[asyncio.Task[None]] = set()


class Work:
    def __init__(self, function: WorkFunction, run: Run, on_end: Callable[[], None]) -> None:
        self.value: str | None = None
        self.error: BaseException | None = None
        self.has_ended = False
        self._function = function
        self._run = run
        self._on_end = on_end
        self._loop = asyncio.get_running_loop()
        self._task: asyncio.Task[None] | None = None
        self._is_in_task = False
        self._thread: threading.Thread | None = None

    def begin(self) -> None:
        if inspect.iscoroutinefunction(self._function):
            self._spawn(None)
        else:
            # A daemon, and no pool: a thread that ignores its stop must not hold anything up.
            in_context = contextvars.copy_context().run
            self._thread = threading.Thread(target=in_context, args=(self._block,), daemon=True)
            self._thread.start()

    def interrupt(self) -> None:
        # A task that has not begun sees `stopped` itself. Cancelled, it could not report its end.
        if self._task and self._is_in_task:
            self._task.cancel()

    def reap(self) -> None:
        if self._thread and self.has_ended:
            self._thread.join()

    def _block(self) -> None:
        try:
            result = self._function(self._run)
            if inspect.isawaitable(result):  # A lambda around an async function, for example.
                self._loop.call_soon_threadsafe(self._spawn, result)
                return
            self._keep(result)
        except BaseException as error:
            self.error = error
        self._end()

    def _spawn(self, awaitable: Awaitable[str | None] | None) -> None:
        self._task = self._loop.create_task(self._await(awaitable))
        _tasks.add(self._task)

    async def _await(self, awaitable: Awaitable[str | None] | None) -> None:
        self._is_in_task = True
        try:
            if not self._run.stopped:
                self._keep(await (awaitable or self._function(self._run)))  # type: ignore[misc]
            elif inspect.iscoroutine(awaitable):
                awaitable.close()
        except BaseException as error:
            self.error = error
        _tasks.discard(self._task)
        self._end()

    def _keep(self, result: str | None) -> None:
        if inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise TypeError("the work is a generator, which never ran: call run.emit, do not yield")
        self.value = result

    def _end(self) -> None:
        self.has_ended = True
        self._on_end()
