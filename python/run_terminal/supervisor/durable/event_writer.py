"""Stores the new events of all open runs, in one transaction for as many as fit.

A run's events go at once while another process may be reading them, and else within half a second.
What is left when the run ends goes ahead of its seal, through the writer.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ...ledger.ops.writes.events import EventsWrite
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from .owned import OwnedRun
from .scheduler import Scheduler

# In one transaction, which a stop or another run's events may have to wait for.
MOST_TEXT = 500_000
_MOST_RUNS = 250
_UNREAD_MS = 500
_LOCKED_MS = 20


@dataclass(slots=True, eq=False)
class _Cursor:
    run: OwnedRun
    stored: int = 0
    is_urgent: bool = True  # Until the ledger has said that nobody reads the run.
    is_behind: bool = False  # Its last write could not take all that it had.


class EventWriter:
    def __init__(self, scheduler: Scheduler, keep_ms: int) -> None:
        self.keep_ms = keep_ms
        self._scheduler = scheduler
        self._cursors: dict[OwnedRun, _Cursor] = {}
        self._due: OrderedDict[_Cursor, None] = OrderedDict()
        self._unhurried: list[_Cursor] = []
        self._is_failing = False

    def add(self, run: OwnedRun) -> None:
        self._cursors[run] = cursor = _Cursor(run)
        self._await_more(cursor)

    def drop(self, run: OwnedRun) -> int:
        """Tells how many of its events are known to be stored."""
        cursor = self._cursors.pop(run, None)
        return cursor.stored if cursor else 0

    def _await_more(self, cursor: _Cursor) -> None:
        cursor.run.transcript.when_longer(cursor.stored, partial(self._note_more, cursor))

    def _note_more(self, cursor: _Cursor) -> None:
        with dispatch:
            if cursor.is_urgent:
                return self._hurry([cursor])
            if not self._unhurried:
                self._after(_UNREAD_MS, self._hurry_the_rest)
            return self._unhurried.append(cursor)

    def _after(self, milliseconds: int, call: Callable[[], None]) -> None:
        self._scheduler.clock.after(self._scheduler.connection.seconds(milliseconds), call)

    def _hurry_the_rest(self) -> None:
        with dispatch:
            cursors, self._unhurried = self._unhurried, []
            self._hurry(cursors)

    def _hurry(self, cursors: list[_Cursor]) -> None:
        with dispatch:
            self._due.update(dict.fromkeys(cursors))
            self._scheduler.soon(self._write)

    def _write(self) -> None:
        with dispatch:
            counts = self._take()
        if not counts:
            return
        writes = [
            EventsWrite(
                each.run.plan.run_id, each.stored, each.run.transcript.encoded(each.stored, count)
            )
            for each, count in counts.items()
        ]
        try:
            appended = self._scheduler.connection.append_events(writes)
        except Exception as error:
            if getattr(error, "code", None) == "closed":
                return
            if not self._is_failing:
                warn("storing events failed, and will be tried again", error)
            self._is_failing = True
            self._after(_UNREAD_MS, partial(self._hurry, list(counts)))
            return
        self._is_failing, locked = False, []
        with dispatch:
            for cursor, count in counts.items():
                if not (log := appended.get(cursor.run.plan.run_id)):
                    continue  # Another process has sealed it.
                is_stored = log.stored >= cursor.stored + count
                cursor.stored = min(log.stored, cursor.run.transcript.length)
                cursor.is_urgent = log.is_read or cursor.is_behind
                if is_stored:
                    self._await_more(cursor)
                else:
                    locked.append(cursor)
        if locked:
            self._after(_LOCKED_MS, partial(self._hurry, locked))

    def _take(self) -> dict[_Cursor, int]:
        counts, room = dict[_Cursor, int](), MOST_TEXT
        while self._due and room > 0 and len(counts) < _MOST_RUNS:
            cursor, _ = self._due.popitem(last=False)
            if self._cursors.get(cursor.run) is cursor:
                counts[cursor], length = cursor.run.transcript.span(cursor.stored, room)
                room -= length
                cursor.is_behind = room <= 0
        if self._due:
            self._scheduler.soon(self._write)
        return counts
