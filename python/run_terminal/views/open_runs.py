"""The runs that are under way, with those first that need someone to look at them."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from ..contract.times import to_milliseconds
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from .runs import duration

STUCK_AFTER = 30.0

Trouble = Literal["owner lost", "stuck"]


class OpenRun(NamedTuple):
    record: RunRecord
    silent_ms: int | None
    age_ms: int
    trouble: Trouble | None


def open_runs(ledger: Ledger, stuck_after: float, limit: int | None) -> list[OpenRun]:
    stuck = {each.run_id: each for each in ledger.runs(silent_for=stuck_after, limit=limit)}
    newest = {each.run_id: each for each in ledger.runs(sealed=False, started=True, limit=limit)}
    now = to_milliseconds(datetime.now(UTC))
    found = [_describe(each, now, each.run_id in stuck) for each in (newest | stuck).values()]
    return sorted(found, key=_most_urgent_first)[:limit]


def explain_trouble(ledger: Ledger, record: RunRecord) -> str | None:
    """What the list of open runs holds against this one."""
    if record.lease_expires_at is None:
        return None
    if has_lost_its_owner(record):
        return "Its owner has stopped renewing its lease, so it waits to be recovered or stopped."
    for stuck in ledger.runs(run_id=record.run_id, silent_for=STUCK_AFTER):
        silence = _describe(stuck, to_milliseconds(datetime.now(UTC)), True).silent_ms
        return f"It looks stuck: it has been silent for {duration(silence)}."
    return None


def has_lost_its_owner(record: RunRecord) -> bool:
    return record.lease_expires_at is not None and record.lease_expires_at <= datetime.now(UTC)


def _describe(record: RunRecord, now: int, is_stuck: bool) -> OpenRun:
    """The silence is that of OPERATOR-5."""
    expires_at = to_milliseconds(record.lease_expires_at or record.updated_at)
    renewed_at, is_lost = expires_at - (record.lease_ms or 0), expires_at <= now
    active_at = to_milliseconds(record.last_active_at) if record.last_active_at else renewed_at
    is_known = is_lost or record.phase not in (None, "queued", "paused")
    return OpenRun(
        record,
        max((now if is_lost else renewed_at) - active_at, 0) if is_known else None,
        max(now - to_milliseconds(record.started_at or record.created_at), 0),
        "owner lost" if is_lost else "stuck" if is_stuck else None,
    )


def _most_urgent_first(run: OpenRun) -> tuple[bool, int, int]:
    """The others go by their age, so that their order is steady from one look to the next."""
    return not run.trouble, -(run.silent_ms or 0) if run.trouble else 0, -run.age_ms
