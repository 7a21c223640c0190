"""The event loop that blocking callers share. Its thread lives only while it has tasks."""

import asyncio
import atexit
import contextlib
import contextvars
import os
import selectors
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from .dispatch import dispatch
from .loops import running_loop, spawn

T = TypeVar("T")

_POLL_SECONDS = 0.01
_TIDY_UP_SECONDS = 0.1
_MAX_HELPER_THREADS = 1024
_IN_A_SIGNAL_HANDLER = (
    "this signal handler has interrupted the supervisor, so it cannot wait for it: use "
    "loop.add_signal_handler, or call it with threading.Thread(target=...).start()"
)


class BackgroundLoop:
    """Callers wait for no lock here: a signal handler may call in while its thread is in a call."""

    def __init__(self) -> None:
        self.loop = _new_loop()
        self.is_blocked = False
        self._users: set[object] = set()
        self._serving = threading.Lock()

    def spawn(self, coroutine: Coroutine[Any, Any, None]) -> None:
        def begin() -> None:
            spawn(coroutine).add_done_callback(leave)

        def leave(_: object) -> None:
            self._users.discard(coroutine)
            self._stop_if_idle()

        self._users.add(coroutine)
        self.loop.call_soon_threadsafe(begin, context=contextvars.copy_context())
        if not self._serving.locked():
            threading.Thread(target=self._serve, name="run-terminal loop", daemon=True).start()

    def close_if_idle(self) -> None:
        if not self._users and self._serving.acquire(timeout=_TIDY_UP_SECONDS):
            self.loop.close()

    def _serve(self) -> None:
        while self._has_tasks() and self._serving.acquire(blocking=False):
            # `asyncio.to_thread` in one caller's work must not have to wait for the others'.
            executor = ThreadPoolExecutor(_MAX_HELPER_THREADS, "run-terminal helper")
            self.loop.set_default_executor(executor)
            while self._has_tasks():
                self.loop.call_soon(self._stop_if_idle)
                # One caller's task must not take the loop away from the others.
                with contextlib.suppress(KeyboardInterrupt, SystemExit):
                    self.loop.run_forever()
            executor.shutdown(wait=False)
            self._serving.release()

    def _has_tasks(self) -> bool:
        return bool(self._users or asyncio.all_tasks(self.loop))

    def _stop_if_idle(self, _: object = None) -> None:
        if self._users:
            return
        if tasks := asyncio.all_tasks(self.loop):
            tasks.pop().add_done_callback(self._stop_if_idle)
        else:
            self.loop.stop()


def _new_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    if not (isinstance(loop, asyncio.SelectorEventLoop) and hasattr(selectors, "PollSelector")):
        return loop
    # A forked child would share an epoll object with us, and could unregister our sockets.
    loop.close()
    return asyncio.SelectorEventLoop(selectors.PollSelector())


class _Pool:
    """One loop, unless async work on it makes a blocking call: then others need another."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.loops: list[BackgroundLoop] = []
        self._lock = threading.RLock()

    def free_loop(self) -> BackgroundLoop:
        with self._lock:
            if all(each.is_blocked for each in self.loops):
                self.loops.append(BackgroundLoop())
                return self.loops[-1]
            return min(self.loops, key=lambda each: each.is_blocked)

    def close(self) -> None:
        while self.loops:
            self.loops.pop().close_if_idle()


_pool = _Pool()
background_loop = _pool.free_loop
atexit.register(_pool.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.forget)


def block_on(
    begin: Callable[[], Coroutine[Any, Any, T]],
    on_interrupt: Callable[[BaseException], None] = lambda _: None,
    meanwhile: Callable[[], None] | None = None,
) -> T:
    """If a signal handler raises, this cancels the coroutine, waits for it, and raises that too."""
    if dispatch.is_ours:
        raise RuntimeError(_IN_A_SIGNAL_HANDLER)
    cancel: Future[Callable[[BaseException], object]] = Future()
    result: Future[T] = Future()

    async def main() -> None:
        if not result.set_running_or_notify_cancel():
            return
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None

        def interrupt(interruption: BaseException) -> None:
            if not task.done():
                on_interrupt(interruption)
                task.cancel()

        cancel.set_result(lambda cause: loop.call_soon_threadsafe(interrupt, cause))
        try:
            result.set_result(await begin())
        except BaseException as error:
            result.set_exception(error)

    own = next((each for each in _pool.loops if each.loop is running_loop()), None)
    try:
        if own:
            own.is_blocked = True
        background_loop().spawn(main())
        while wait([result], _POLL_SECONDS if meanwhile else None).not_done and meanwhile:
            meanwhile()
    except BaseException as interruption:
        if not result.cancel():
            cancel.result()(interruption)
            wait([result])
        raise
    finally:
        if own:
            own.is_blocked = False
    return result.result()
