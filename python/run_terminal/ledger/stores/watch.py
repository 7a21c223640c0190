"""Tells subscribers of writes from elsewhere, on a thread and a connection of its own.

News only hurries a supervisor, which also asks each tick. So an error here costs nothing but time.
"""

import threading
import time
from collections.abc import Callable

from ..errors import LedgerError
from .forks import ForkAware
from .store import News, Store

_LINGER_SECONDS = 5  # So that one run after another does not mean one connection after another.
_RETRY_SECONDS = 0.5
_JOIN_SECONDS = 1


class Watch(ForkAware):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._start_afresh()
        self._mind_forks()

    def _start_afresh(self) -> None:
        self._subscribers: set[Callable[[News], None]] = set()
        self._wanted_at = 0.0
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._is_over = threading.Event()

    def subscribe(self, tell: Callable[[News], None]) -> None:
        with self._lock:
            self._subscribers.add(tell)
            if not (self._thread or self._is_over.is_set()):
                thread = threading.Thread(
                    target=self._serve, name="run-terminal watch", daemon=True
                )
                thread.start()
                self._thread = thread

    def unsubscribe(self, tell: Callable[[News], None]) -> None:
        with self._lock:
            self._subscribers.discard(tell)
            self._wanted_at = time.monotonic()

    def close(self) -> None:
        self._is_over.set()
        if thread := self._thread:
            thread.join(_JOIN_SECONDS)

    def _after_fork_in_child(self) -> None:
        was_over = self._is_over.is_set()
        self._start_afresh()
        if was_over:
            self._is_over.set()

    def _serve(self) -> None:
        source = self._store.another()
        try:
            while self._is_wanted():
                try:
                    news = source.await_news()
                except LedgerError:
                    self._is_over.wait(_RETRY_SECONDS)
                    continue
                for tell in list(self._subscribers) if news != [] else ():
                    tell(news)
        except NotImplementedError:
            self._is_over.set()
        finally:
            source.close()

    def _is_wanted(self) -> bool:
        with self._lock:
            is_recent = time.monotonic() < self._wanted_at + _LINGER_SECONDS
            if not self._is_over.is_set() and (self._subscribers or is_recent):
                return True
            self._thread = None
            return False
