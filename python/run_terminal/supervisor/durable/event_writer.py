"""Stores the new events of all open runs, in one transaction for as many as fit.

A run's events go at once while anyone may be reading them, and else within half a second.
What is left when the run ends goes ahead of its seal, through the writer.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ...ledger.ops.writes.events import EventsWrite
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from .owned import OwnedRun, token_of
from .scheduler import Scheduler
from .usage_writer import UsageWriter, usage_write

# In one transaction, which a stop or another run's events may have to wait for.
MOST_TEXT = 500_000
_MOST_RUNS = 250
_UNREAD_MS = 500
_LOCKED_MS = 20
# A log is rewritten with its seal if it has so many rows, and fewer events in each than this.
_MANY_ROWS = 8
_EVENTS_IN_A_SMALL_ROW = 50


@dataclass(slots=True, eq=False)
class _Cursor:
    run: OwnedRun
    stored: int = 0
    rows: int = 0  # About how many they are in.
    ordered: int = 0  # How many the run's own commits have taken on.
    # Stored ahead of its commit, a tool's result could be shown and yet not remembered.
    awaits_a_commit: bool = False
    is_urgent: bool = True  # Until the ledger has said that nobody reads the run.
    is_behind: bool = False  # Its last write could not take all that it had.


class EventWriter:
    def __init__(self, scheduler: Scheduler, usage_writer: UsageWriter) -> None:
        self._scheduler, self._usage_writer = scheduler, usage_writer
        self._cursors: dict[OwnedRun, _Cursor] = {}
        self._due: OrderedDict[_Cursor, None] = OrderedDict()
        self._unhurried: dict[_Cursor, None] = {}
        self._is_failing = False

    def add(self, run: OwnedRun) -> None:
        self._cursors[run] = cursor = _Cursor(run, run.transcript.length, run.transcript.length)
        run.transcript.show_only_stored(partial(self._note_reader, cursor))
        self._await_more(cursor)

    def worth_rewriting(self, run: OwnedRun) -> int:
        """How many of its stored events would take much less room in full rows."""
        cursor = self._cursors.get(run)
        if not cursor or cursor.rows < _MANY_ROWS:
            return 0
        return cursor.stored if cursor.stored < cursor.rows * _EVENTS_IN_A_SMALL_ROW else 0

    def drop(self, run: OwnedRun) -> int:
        """Tells how many of its events need no storing."""
        cursor = self._cursors.pop(run, None)
        return cursor.stored if cursor else run.transcript.length

    def order(self, run: OwnedRun) -> int:
        """The caller will store its events so far. Tells how many of them need no storing."""
        if not (cursor := self._cursors.get(run)):
            return run.transcript.length
        after, cursor.ordered = max(cursor.stored, cursor.ordered), run.transcript.length
        return after

    def note_stored(self, run: OwnedRun, count: int) -> None:
        run.transcript.note_stored(count)
        if cursor := self._cursors.get(run):
            cursor.stored = max(cursor.stored, count)
            cursor.rows += 1
            self._go_on(cursor)

    def take_back(self, run: OwnedRun) -> None:
        """A commit could not store those that it had taken on."""
        if cursor := self._cursors.get(run):
            cursor.ordered = 0
            self._go_on(cursor)

    def _go_on(self, cursor: _Cursor) -> None:
        if cursor.awaits_a_commit:
            cursor.awaits_a_commit = False
            self._hurry([cursor])

    def _note_reader(self, cursor: _Cursor) -> None:
        with dispatch:
            if cursor in self._unhurried:
                del self._unhurried[cursor]
                self._hurry([cursor])

    def _await_more(self, cursor: _Cursor) -> None:
        cursor.run.transcript.when_longer(cursor.stored, partial(self._note_more, cursor))

    def _note_more(self, cursor: _Cursor) -> None:
        with dispatch:
            if cursor.is_urgent or cursor.run.transcript.is_read:
                return self._hurry([cursor])
            if not self._unhurried:
                self._after(_UNREAD_MS, self._hurry_the_rest)
            return self._unhurried.setdefault(cursor)

    def _after(self, milliseconds: int, call: Callable[[], None]) -> None:
        self._scheduler.clock.after(self._scheduler.connection.seconds(milliseconds), call)

    def _hurry_the_rest(self) -> None:
        with dispatch:
            cursors, self._unhurried = list(self._unhurried), {}
            self._hurry(cursors)

    def _hurry(self, cursors: list[_Cursor]) -> None:
        with dispatch:
            self._due.update(dict.fromkeys(cursors))
            self._scheduler.soon(self._write)

    def _write(self) -> None:
        with dispatch:
            counts = self._take()
            riders = self._usage_writer.take(each.run for each in counts)
            usages, reported = list(map(usage_write, riders)), set[str]()
        if not counts:
            return
        writes = [events_write(each.run, each.stored, count) for each, count in counts.items()]
        try:
            appended, reported = self._scheduler.connection.append_events(writes, usages)
        except Exception as error:
            if getattr(error, "code", None) == "closed":
                return
            if not self._is_failing:
                warn("storing events failed, and will be tried again", error)
            self._is_failing = True
            self._after(_UNREAD_MS, partial(self._hurry, list(counts)))
            return
        finally:
            for run in riders:
                if run.plan.run_id not in reported:
                    self._usage_writer.note(run)
        self._is_failing, locked = False, []
        with dispatch:
            for cursor, count in counts.items():
                if not (log := appended.get(cursor.run.plan.run_id)):
                    continue  # Another process has sealed it, or has taken it.
                is_stored = log.stored >= cursor.stored + count
                cursor.stored = min(log.stored, cursor.run.transcript.length)
                cursor.run.transcript.note_stored(cursor.stored)
                cursor.is_urgent = log.is_read or cursor.is_behind
                if is_stored:
                    cursor.rows += 1
                    self._await_more(cursor)
                else:
                    locked.append(cursor)
        if locked:
            self._after(_LOCKED_MS, partial(self._hurry, locked))

    def _take(self) -> dict[_Cursor, int]:
        counts, room = dict[_Cursor, int](), MOST_TEXT
        while self._due and room > 0 and len(counts) < _MOST_RUNS:
            cursor, _ = self._due.popitem(last=False)
            if cursor.ordered > cursor.stored:
                cursor.awaits_a_commit = True
            elif cursor.stored == cursor.run.transcript.length:  # A commit has stored them.
                self._await_more(cursor)
            elif self._cursors.get(cursor.run) is cursor:
                counts[cursor], length = cursor.run.transcript.span(cursor.stored, room)
                room -= length
                cursor.is_behind = room <= 0
        if self._due:
            self._scheduler.soon(self._write)
        return counts


def events_write(run: OwnedRun, after: int, count: int) -> EventsWrite:
    return EventsWrite(run.plan.run_id, after, run.transcript.encoded(after, count), token_of(run))
