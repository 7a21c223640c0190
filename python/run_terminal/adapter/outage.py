"""The ledger as a supervisor sees it in virtual time, where a case can cut it off."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from math import inf
from typing import Any

from .. import Ledger, LedgerError, RunRecord
from ..supervisor.worker import Worker, attempt


class FaultyLedger:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.mode: str | None = None

    def start(self, run_id: str, key: str | None, lease: float) -> RunRecord:
        return self._reach().start(run_id, key, lease / 1000)  # A virtual second is a millisecond.

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reach(), name)

    def _reach(self) -> Ledger:
        if self.mode:
            raise LedgerError("unreachable", "the case cut the ledger off")
        return self._ledger


class LoopWorker(Worker):
    """Takes the place of the supervisor's thread, which virtual time could not wait for."""

    def __init__(self, ledger: FaultyLedger) -> None:
        super().__init__()
        self._ledger = ledger
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._hung: Callable[[], object] | None = None

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.append((job, future))
        self._loop.call_soon(self._next)
        return future

    def repeat(self, beat: Callable[[], None] | None, interval: float = inf) -> None:
        self._beat, self._interval = beat, interval
        if self._timer:
            self._timer.cancel()
        self._timer = beat and self._loop.call_later(interval, self._queue_beat)

    def restore(self) -> None:
        """A call that was hanging fails now, and later ones succeed."""
        hung, self._hung = self._hung, None
        if hung:
            hung()
        self._ledger.mode = None
        self._loop.call_soon(self._next)

    def _queue_beat(self) -> None:
        def job() -> None:
            if self._beat:
                self._beat()
                self.repeat(self._beat, self._interval)

        self._jobs.appendleft((job, Future()))
        self._loop.call_soon(self._next)

    def _next(self) -> None:
        if self._hung or not self._jobs:
            return
        job, future = self._jobs.popleft()
        if future.set_running_or_notify_cancel():
            if self._ledger.mode == "hang":
                self._hung = lambda: attempt(job, future)()
            else:
                attempt(job, future)()
        self._loop.call_soon(self._next)
