"""`drain_on_shutdown`: a lifespan that drains a supervisor when its server is told to stop."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from functools import partial

from ..contract.checks import check_duration
from ..supervisor.supervisor import Supervisor


def drain_on_shutdown(
    supervisor: Supervisor, *, wait: float = 5
) -> Callable[[object], AbstractAsyncContextManager[None]]:
    """Runs get `wait` seconds to finish, and are then handed over.

    Uvicorn ends a lifespan only when all streams have ended, so the drain begins at the signal.
    """
    if wait != 0:
        check_duration("wait", wait)

    @asynccontextmanager
    async def lifespan(app: object) -> AsyncIterator[None]:
        loop, stopping = asyncio.get_running_loop(), asyncio.Event()

        async def drain() -> None:
            await stopping.wait()
            await supervisor.drain(wait)

        def on_signal(servers_own: Callable[..., object], *given: object) -> None:
            loop.call_soon_threadsafe(stopping.set)
            servers_own(*given)

        draining = asyncio.create_task(drain())
        with ExitStack() as restoring:
            is_main = threading.current_thread() is threading.main_thread()
            for number in (signal.SIGTERM, signal.SIGINT) if is_main else ():
                if callable(handler := signal.getsignal(number)):
                    signal.signal(number, partial(on_signal, handler))
                    restoring.callback(signal.signal, number, handler)
            try:
                yield
            finally:
                stopping.set()
                await draining

    return lifespan
