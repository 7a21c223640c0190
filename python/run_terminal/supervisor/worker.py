"""Makes a supervisor's ledger calls, one at a time, on a thread that lives only while needed."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from math import inf
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._jobs: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._beat: Callable[[], None] | None = None
        self._interval = inf
        self._beat_at = inf
        self._thread: threading.Thread | None = None
        self._retired: threading.Thread | None = None

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        with self._changed:
            self._jobs.append((job, future))
            self._changed.notify()
            if self._thread is None:
                self._thread = threading.Thread(
                    target=self._serve, name="run-terminal", daemon=True
                )
                self._thread.start()
        return future

    def repeat(self, beat: Callable[[], None] | None, interval: float = inf) -> None:
        """From within a job, start a beat, which goes before waiting jobs. `None` ends it."""
        with self._changed:
            self._beat, self._interval = beat, interval
            self._beat_at = time.monotonic() + interval
            self._changed.notify()

    def reap(self) -> None:
        """Wait for a thread that has made its last call."""
        if self._retired:
            self._retired.join()

    def _serve(self) -> None:
        while self._take_turn():
            pass

    def _take_turn(self) -> bool:
        with self._changed:
            while self._beat and not self._jobs and (wait := self._beat_at - time.monotonic()) > 0:
                self._changed.wait(wait)
            if self._retire():
                return False
            beat = self._beat if time.monotonic() >= self._beat_at else None
        if beat:
            beat()
            with self._changed:
                self._beat_at = time.monotonic() + self._interval
            return True
        job, future = self._jobs.popleft()
        settle = attempt(job, future) if future.set_running_or_notify_cancel() else None
        # Retire before answering, so that whoever gets the last answer can reap the thread.
        is_last = self._retire()
        if settle:
            settle()
        return not is_last

    def _retire(self) -> bool:
        with self._changed:
            if self._jobs or self._beat:
                return False
            self._retired, self._thread = self._thread, None
            return True


def attempt(job: Callable[[], T], future: Future[T]) -> Callable[[], None]:
    """Do the job now, and give a function that tells its future."""
    try:
        result = job()
    except Exception as error:
        failure = error
        return lambda: future.set_exception(failure)
    return lambda: future.set_result(result)
