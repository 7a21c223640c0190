"""A run's events, all but its `end`. They are kept once, and each reader is only a position."""

import json
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping
from json.encoder import encode_basestring_ascii
from math import inf
from typing import Any

from ...contract.event import EventType, RunEvent, output_of
from ...contract.json_value import json_text
from ...contract.text import with_whole_pairs
from ..runtime.dispatch import dispatch
from ..runtime.loops import Waiters

_HEAD = ("number", "type", "message")
_PIECES = ("text", "reasoning")
_OVERHEAD = 40  # About what an event's type and message add to its JSON.


class Draft:
    """A message, which gets its number with its first event."""

    __slots__ = ("is_retracted", "number")

    def __init__(self, number: int | None = None) -> None:
        self.number = number
        self.is_retracted = False


class Transcript:
    """A run may emit millions of pieces, so an event is a place in three lists, and no object."""

    __slots__ = (
        *("_bodies", "_has_ended", "_is_muted", "_last_message", "_messages", "_on_growth"),
        *("_halves", "_output", "_readers", "_types", "room"),
        *("_on_reader", "_shown", "has_cut_a_message"),
    )

    def __init__(self, limit: int) -> None:
        self.room = limit  # In code points. It is negative once an event has been too much.
        self.has_cut_a_message = False  # Its readers will never have the rest.
        self._types: list[EventType] = []
        self._messages: list[int | None] = []
        self._bodies: list[str] = []  # A piece's text, or else the other fields as a JSON object.
        self._halves: dict[tuple[EventType, Draft | None], str] = {}  # Each awaits its other half.
        self._last_message = 0
        self._output: str | None = None
        self._is_muted = self._has_ended = False
        self._readers = Waiters()
        self._on_growth: Callable[[], None] | None = None
        self._shown: float = inf  # How many events its readers may have.
        self._on_reader: Callable[[], None] | None = None

    @property
    def length(self) -> int:
        return len(self._bodies)

    @property
    def shown(self) -> int:
        return int(min(self._shown, len(self._bodies)))

    @property
    def is_stored(self) -> bool:
        return self._shown < inf

    @property
    def is_read(self) -> bool:
        return self._readers.has_any

    def show_only_stored(self, on_reader: Callable[[], None]) -> None:
        """`on_reader` is called when a reader begins to wait for an event that is not stored."""
        self._shown, self._on_reader = len(self._bodies), on_reader

    def note_stored(self, count: int) -> None:
        if count > self._shown:
            self._shown = count
            self._readers.wake()

    def restore(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Begin with the events that earlier owners have stored."""
        for row in rows:
            fields = {name: each for name, each in row.items() if name not in _HEAD}
            self._types.append(row["type"])
            self._messages.append(message := row.get("message"))
            self._bodies.append(row["text"] if row["type"] in _PIECES else json_text(fields))
            self._last_message = max(self._last_message, message or 0)
            self.room -= len(self._bodies[-1])

    def add(self, kind: EventType, message: Draft | None, body: str, is_late: bool = False) -> bool:
        """Tells whether the run still takes events. An empty piece is none.

        An event that `is_late` is taken even after a signal, until the output is made.
        """
        with dispatch.lock:
            if self._is_muted and not (is_late and self._output is None):
                self.has_cut_a_message |= bool(message and body) and kind != "retract"
                return False
            if (self._halves or not body.isascii()) and kind in _PIECES:
                body = self._in_whole_characters(kind, message, body)
            self.room -= len(body)
            if self.room < 0:
                self._is_muted = True
                return False
            if not body:
                return True
            if message and not message.number:
                message.number = self._last_message = self._last_message + 1
            self._types.append(kind)
            self._messages.append(message.number if message else None)
            self._bodies.append(body)
            on_growth, self._on_growth = self._on_growth, None
        if on_growth:
            on_growth()
        if self._shown == inf:
            self._readers.wake()
        return True

    def add_child(self, run_id: str) -> bool:
        return self.add("child", None, json_text({"id": run_id}))

    def mute(self) -> None:
        with dispatch.lock:
            halves, self._halves = self._halves, {}
        for kind, message in halves:
            if not (message and message.is_retracted):
                self.add(kind, message, "\ufffd")
        with dispatch.lock:
            self._is_muted = True

    def end(self) -> None:
        self._has_ended, self._on_growth, self._on_reader = True, None, None
        self._readers.wake()

    def output(self) -> str | None:
        """It ends the events. Text that memory cannot hold in one piece has passed the limit."""
        if self._output is None:
            self.mute()
            try:
                events = zip(self._types, self._messages, self._bodies, strict=True)
                self._output = (output_of(events) if self._bodies else None) or ""
            except MemoryError:
                self._output, self.room = "", -1
        return self._output or None

    async def pieces(self, after: int) -> AsyncGenerator[str, None]:
        position = 0
        while await self._grows_past(position):
            for _ in range(position, self.shown):
                if self._types[position] == "text" and (after := after - 1) < 0:
                    yield self._bodies[position]
                position += 1

    async def events(self, after: int) -> AsyncGenerator[RunEvent, None]:
        while await self._grows_past(after):
            for _ in range(after, self.shown):
                kind, message, body = self._types[after], self._messages[after], self._bodies[after]
                fields = {"text": body} if kind in _PIECES else json.loads(body)
                yield RunEvent(after := after + 1, kind, message, **fields)

    def when_longer(self, length: int, call: Callable[[], None]) -> None:
        with dispatch.lock:
            if len(self._bodies) <= length:
                self._on_growth = call
                return
        call()

    def span(self, after: int, most_text: int) -> tuple[int, int]:
        count = length = 0
        while length < most_text and after + count < len(self._bodies):
            count, length = count + 1, length + len(self._bodies[after + count]) + _OVERHEAD
        return count, length

    def encoded(self, after: int, count: int) -> list[str]:
        texts = []
        for at in range(after, after + count):
            kind, message, body = self._types[at], self._messages[at], self._bodies[at]
            head = f'{{"type":"{kind}"' + (f',"message":{message}' if message else "")
            if kind in _PIECES:
                texts.append(f'{head},"text":{encode_basestring_ascii(body)}}}')
            else:
                texts.append(head + ("}" if body == "{}" else f",{body[1:]}"))
        return texts

    def _in_whole_characters(self, kind: EventType, message: Draft | None, piece: str) -> str:
        """A piece that ends within a character leaves that half for the next (SURROGATE-2)."""
        text = with_whole_pairs(self._halves.pop((kind, message), "") + piece)
        if not "\ud800" <= text[-1:] < "\udc00":
            return text
        self._halves[kind, message] = text[-1]
        return text[:-1]

    async def _grows_past(self, length: int) -> bool:
        def has_more() -> bool:
            if self.shown <= length < len(self._bodies) and (on_reader := self._on_reader):
                on_reader()
            return self.shown > length

        await self._readers.until(lambda: self._has_ended or has_more())
        return self.shown > length
