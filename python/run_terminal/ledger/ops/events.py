"""Appends to stored logs, reads them for any number of readers at once, and lets them expire."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...contract.event import RunEvent
from ...contract.outcome import RunOutcome
from ..errors import LedgerError, deleted
from ..model.event_pages import EVENTS_IN_A_ROW, Page, Position
from ..stores.store import Ask, ids_of, rows_of
from .leases import seal_expired
from .rows import read_each, to_outcome
from .writes.events import EventsWrite
from .writes.usage import UsageWrite

# So that no call keeps a lease or a stop waiting for long.
_EVENTS_AT_ONCE = 20_000
_OUTCOMES_AT_ONCE = 20

Pages = dict[Position, Page | LedgerError]


class IdAndKey(NamedTuple):
    """An id alone may come to name another key's run, once its own has been pruned."""

    run_id: str
    key: str | None


class Appended(NamedTuple):
    stored: int  # How many events the log now has.
    is_read: bool


def append(
    ask: Ask, writes: Sequence[EventsWrite], usages: Sequence[UsageWrite]
) -> tuple[dict[str, Appended], set[str]]:
    """For each run that still takes events, and the runs whose `usages` it could store.

    It waits for no run's lock.
    """
    steps = list(EventsWrite.steps(writes))
    if run_ids := [each.run_id for each in usages]:
        steps = [("lock_unlocked", {"run_ids": run_ids}), *UsageWrite.steps(usages), *steps]
    answers = ask("write", *steps)
    rows = answers["append_events"]
    appended = {row["run_id"]: Appended(row["stored"], bool(row["is_read"])) for row in rows}
    return appended, set(ids_of(answers["lock_unlocked"]))


def read(ask: Ask, positions: Sequence[Position]) -> tuple[Pages, list[str]]:
    """The positions that have a page, and the runs that are due for `attend`."""
    asked = [{"place": at, "run_id": run, "seen": seen} for at, (run, seen) in enumerate(positions)]
    window = EVENTS_IN_A_ROW + max(50, _EVENTS_AT_ONCE // len(positions))
    answers = ask(
        "read",
        ("look_at_read", {"run_ids": list({each.run_id for each in positions})}),
        ("read_events", {"positions": asked, "window": window}),
    )
    runs, rows = {row["run_id"]: row for row in answers["look_at_read"]}, defaultdict(list)
    for row in answers["read_events"]:
        rows[row["place"]].append((row["last_number"], row["events"]))
    pages: Pages = {}
    end_numbers = {}
    for at, position in enumerate(positions):
        if not (run := runs.get(position.run_id)):
            pages[position] = deleted(position.run_id)
        elif at in rows and not run["has_expired"]:
            is_full = max(rows[at])[0] + EVENTS_IN_A_ROW > position.after + window
            has_more = is_full or bool(run["end_number"])
            pages[position] = Page(position, run["run_key"], sorted(rows[at]), None, has_more)
        elif run["end_number"]:
            end_numbers[position] = run["end_number"]
    outcomes = _outcomes(ask, list({each.run_id for each in end_numbers}))
    for position, number in end_numbers.items():
        outcome = outcomes.get(position.run_id, deleted(position.run_id))
        if isinstance(outcome, RunOutcome):
            end = RunEvent(number, "end", outcome=outcome)
            pages[position] = Page(position, outcome.key, [], end)
        elif outcome:
            pages[position] = outcome
    return pages, ids_of(run for run in runs.values() if run["needs_attention"])


def attend(ask: Ask, run_ids: list[str]) -> None:
    """Seals those whose owners are dead, and asks the others' owners for word of all they do."""
    listed = {"run_ids": run_ids}
    ask(
        "write",
        ("mark_awaited", listed),
        seal_expired("if_listed", **listed),
        ("mark_read", listed),
    )


def find_run(
    ask: Ask, run_id: str | None, key: str | None, ended_within_ms: int | None
) -> IdAndKey | None:
    if run_id:
        rows = rows_of(ask, "read", "started_run", run_id=run_id)
    else:
        rows = rows_of(ask, "read", "reply_of_key", key=key, ended_within_ms=ended_within_ms)
    return IdAndKey(rows[0]["run_id"], rows[0]["run_key"]) if rows else None


def expire(ask: Ask) -> int:
    """Deletes a page of the logs that have expired, and tells how many."""
    run_ids, ownerless, room = list[str](), list[str](), _EVENTS_AT_ONCE
    for row in rows_of(ask, "read", "expired_logs"):
        if room <= 0 or len(ownerless) == _OUTCOMES_AT_ONCE:
            break
        run_ids.append(row["run_id"])
        room -= row["stored"] or 0
        if row["stored"] and row["event_count"] is None:
            ownerless.append(row["run_id"])
    outputs = [
        {"run_id": run_id, "output": each.output, "is_cut": int(each.output_cut)}
        for run_id, each in _outcomes(ask, ownerless).items()
        if isinstance(each, RunOutcome) and isinstance(each.output, str)
    ]
    return len(
        rows_of(ask, "write", "expire_logs", run_ids=run_ids, outputs=outputs) if run_ids else ()
    )


def _outcomes(ask: Ask, run_ids: list[str]) -> dict[str, RunOutcome | LedgerError | None]:
    found: dict[str, RunOutcome | LedgerError | None] = {}
    for first in range(0, len(run_ids), _OUTCOMES_AT_ONCE):
        some = run_ids[first : first + _OUTCOMES_AT_ONCE]
        found |= read_each(to_outcome, rows_of(ask, "read", "outcomes", run_ids=some))
    return found
