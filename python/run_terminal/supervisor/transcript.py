"""What a run has emitted. It is kept once, and each reader is only a position in it."""

import threading
from collections.abc import AsyncGenerator

from .loops import Waiters


class Transcript:
    __slots__ = ("_has_ended", "_is_muted", "_lock", "_pieces", "_readers")

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._is_muted = self._has_ended = False
        self._lock = threading.Lock()
        self._readers = Waiters()

    def add(self, text: str) -> bool:
        """Tells whether the run still takes output."""
        with self._lock:
            if self._is_muted:
                return False
            if text:
                self._pieces.append(text)
        self._readers.wake()
        return True

    def mute(self) -> None:
        with self._lock:
            self._is_muted = True

    def end(self) -> None:
        self._has_ended = True
        self._readers.wake()

    def text(self) -> str | None:
        return "".join(self._pieces) or None

    async def read(self, position: int) -> AsyncGenerator[str, None]:
        def has_news() -> bool:
            return self._has_ended or position < len(self._pieces)

        while True:
            await self._readers.until(has_news)
            if position >= len(self._pieces):
                return
            while position < len(self._pieces):
                yield self._pieces[position]
                position += 1
