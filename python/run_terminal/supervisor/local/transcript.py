"""What a run has emitted. It is kept once, and each reader is only a position in it."""

from collections.abc import AsyncGenerator

from ..runtime.dispatch import dispatch
from ..runtime.loops import Waiters


class Transcript:
    __slots__ = ("_has_ended", "_is_muted", "_pieces", "_readers", "_text", "room")

    def __init__(self, limit: int) -> None:
        self.room = limit  # In code points. It is negative once some output has been too much.
        self._pieces: list[str] = []
        self._text: str | None = None
        self._is_muted = self._has_ended = False
        self._readers = Waiters()

    def add(self, text: str) -> bool:
        """Tells whether the run still takes output."""
        with dispatch.lock:
            if self._is_muted:
                return False
            self.room -= len(text)
            if self.room < 0:
                self._is_muted = True
                return False
            if text:
                self._pieces.append(text)
        self._readers.wake()
        return True

    def mute(self) -> None:
        with dispatch.lock:
            self._is_muted = True

    def end(self) -> None:
        self._has_ended = True
        self._readers.wake()

    def text(self) -> str | None:
        """It ends the output. Text that memory cannot hold in one piece has passed the limit."""
        if self._text is None:
            self.mute()
            try:
                self._text = "".join(self._pieces)
            except MemoryError:
                self._text, self.room = "", -1
        return self._text or None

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
