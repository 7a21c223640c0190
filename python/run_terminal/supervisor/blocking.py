"""Runs a coroutine to its end from blocking code, even where an event loop is already running."""

import asyncio
import contextlib
import contextvars
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

_TIDY_UP_SECONDS = 0.1


def block_on(
    begin: Callable[[], Coroutine[None, None, T]],
    on_interrupt: Callable[[BaseException], None] = lambda _: None,
) -> T:
    """On KeyboardInterrupt or SystemExit, cancels the coroutine, waits for it, and re-raises."""
    cancel: Future[Callable[[], object]] = Future()
    result: Future[T] = Future()

    async def main() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None
        cancel.set_result(lambda: loop.call_soon_threadsafe(task.cancel))
        try:
            result.set_result(await begin())
        except BaseException as error:
            result.set_exception(error)

    in_context = contextvars.copy_context().run
    thread = threading.Thread(target=in_context, args=(asyncio.run, main()), daemon=True)
    try:
        thread.start()
        wait([result])
    except BaseException as interruption:
        on_interrupt(interruption)
        if thread.ident is not None:
            with contextlib.suppress(RuntimeError):  # The loop has already closed.
                cancel.result()()
            wait([result])
        raise
    thread.join(_TIDY_UP_SECONDS)  # Abandoned work may keep its loop alive, but not the caller.
    return result.result()
