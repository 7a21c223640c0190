"""Reads runs with all that they have said and remembered: for a history, or for a new owner."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...contract.event import RunEvent
from ...contract.outcome import RunOutcome
from ..errors import LedgerError
from ..model.event_pages import EventRow, Page, Position, events_of, numbered
from ..model.journal import Entry, calls_begun
from ..model.record import RunRecord
from ..model.turn import BegunCall, Turn, unremembered_text
from ..stores.store import Answers, Ask, Row, Step, ids_of, rows_of, to_json
from .rows import read_each, to_entries, to_outcome, to_record, to_values

MAX_TURNS = 10_000
_TAKEN_AT_ONCE = 200


class Place(NamedTuple):
    """A run in its key's line."""

    run_id: str
    is_open: bool
    is_replaced: bool


class StoredRun(NamedTuple):
    record: RunRecord
    outcome: RunOutcome | None
    input: str | None  # As JSON.
    journal: list[Entry]
    log: list[tuple[int, str]]
    keep_events_ms: int | None
    now: int  # By the ledger's clock.

    def events(self) -> list[RunEvent]:
        return list(events_of(Page(Position(self.record.run_id, 0), None, self.log)))

    def event_rows(self) -> list[EventRow]:
        """With those of the types that this release does not know."""
        return list(numbered((number, json.loads(text)) for number, text in self.log))


FoundRun = StoredRun | LedgerError


def read_lines(ask: Ask, keys: list[str]) -> dict[str, list[Row]]:
    """Each key's latest runs, oldest first."""
    answers = ask("read", *(("line_of_key", {"key": key, "limit": MAX_TURNS}) for key in keys))
    lines: dict[str, list[Row]] = {key: [] for key in keys}
    for row in reversed(answers["line_of_key"]):
        lines[row["run_key"]].append(row)
    return lines


def to_line(rows: list[Row], last: int | None, up_to: str | None) -> list[Place]:
    """The runs of a history. It has an exchange whole, or not at all."""
    run_ids, broken = ids_of(rows), _in_broken_exchanges(rows)
    own = run_ids.index(up_to) if up_to in run_ids else len(rows)
    later = set(run_ids[own + 1 :])  # What they replace is still a part of this run's chat.
    rows = [{**row, "replaced_by": None} if row["replaced_by"] in later else row for row in rows]
    resumed = {row["resumes"] for row in rows}
    rows = [
        row
        for row in rows[:own]
        if row["run_id"] not in broken
        and (
            not row["replaced_by"]
            or row["tools_begun"]
            or row["sealed_at"] is None
            or row["run_id"] in resumed
        )
    ]
    shown = [at for at, row in enumerate(rows) if not row["replaced_by"]]
    first = max(len(shown) - last, 0) if last else 0
    while first and rows[shown[first]]["resumes"]:
        first -= 1
    return [
        Place(row["run_id"], row["sealed_at"] is None, bool(row["replaced_by"]))
        for row in rows[shown[first - 1] + 1 if first else 0 :]
    ]


def read_runs(ask: Ask, run_ids: list[str], with_events: bool) -> dict[str, FoundRun]:
    return _to_runs(ask("read", *_reading(run_ids, with_events=with_events)))


def to_turns(line: Sequence[Place], runs: dict[str, StoredRun], *, with_events: bool) -> list[Turn]:
    turns, replaced = list[Turn](), list[Turn]()
    telling = set[str | None]()  # An approved call is told of by the run that asked.
    for record in (runs[each.run_id].record for each in reversed(line) if each.run_id in runs):
        if record.tools_begun or record.run_id in telling:
            telling |= {record.run_id, record.resumes}
    for place in line:
        if run := runs.get(place.run_id):  # Or else it has just been pruned.
            if not place.is_replaced:
                turns.append(_to_turn(run, replaced, with_events))
                replaced = []
            elif place.run_id in telling:
                replaced.append(_to_turn(run, [], with_events))
    return turns


def ownerless(ask: Ask, names: list[str]) -> list[str]:
    return ids_of(rows_of(ask, "read", "ownerless", names=names, limit=_TAKEN_AT_ONCE))


def take_over(
    ask: Ask, run_ids: list[str], owner: str, token: int, lease_ms: int
) -> list[FoundRun]:
    """Those that are now this owner's. Another supervisor may have been quicker."""
    given = {"run_ids": run_ids, "token": token, "lease_ms": lease_ms}
    given |= {"owner": owner, "owner_as_json": to_json(owner)}
    steps = [(block, given) for block in ("lock_listed", "take_over", "end_children")]
    answers = ask("write", *steps, *_reading(run_ids, with_events=True))
    answers["turns"] = [row for row in answers["turns"] if row["start_token"] == token]
    answers["turns"].sort(key=lambda row: row["turn"] or 0)
    return list(_to_runs(answers).values())


def _in_broken_exchanges(rows: list[Row]) -> set[str]:
    """An exchange is a run and those that resume it. One of them is erased, or has been pruned."""
    first_of, broken, known = dict[str, str](), set[str](), set(ids_of(rows))
    for row in rows:
        first = first_of[row["run_id"]] = first_of.get(row["resumes"]) or str(row["run_id"])
        lacks = {row["resumes"], row["closed_by"]} - {None} - known
        if lacks or row["erased_at"] is not None:
            broken.add(first)
    return {run_id for run_id, first in first_of.items() if first in broken}


def _reading(run_ids: list[str], *, with_events: bool) -> list[Step]:
    """The runs come first, so that one which is seen as sealed has all its entries and events."""
    given = {"run_ids": run_ids, "only_cut_off": int(not with_events)}
    return [(block, given) for block in ("turns", "journals", "logs_of_turns")]


def _to_runs(answers: Answers) -> dict[str, FoundRun]:
    def read(row: Row) -> StoredRun:
        record = to_record(row)
        kept = (row["input"], to_entries(journals[record.run_id]), logs[record.run_id])
        return StoredRun(record, to_outcome(row, record), *kept, row["keep_events_ms"], row["now"])

    journals, logs = (
        defaultdict[str, list[Row]](list),
        defaultdict[str, list[tuple[int, str]]](list),
    )
    for row in answers["journals"]:
        journals[row["run_id"]].append(row)
    for row in answers["logs_of_turns"]:
        logs[row["run_id"]].append((row["last_number"], row["events"]))
    return read_each(read, answers["turns"])


def _to_turn(run: StoredRun, replaced: list[Turn], with_events: bool) -> Turn:
    record, events = run.record, run.events() if run.log else []
    is_cut_off = record.terminal and record.terminal.kind in ("aborted", "timeout")
    return Turn(
        record.run_id,
        next(iter(to_values(record.run_id, [run.input])), None),
        record.resumes,
        [each.value for each in run.journal if each.type == "remembered"],
        run.outcome,
        [BegunCall(each.value, after) for each, after in calls_begun(run.journal)],
        unremembered_text(run.journal, events) if is_cut_off else None,
        replaced,
        events if with_events else [],
    )
