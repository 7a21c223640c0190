"""Converts between records and the columns of the tables."""

import json
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

from ..contract.outcome import RunOutcome, reason_and_error
from ..contract.terminal import RunTerminal
from ..contract.text import quote
from ..contract.times import from_milliseconds, to_milliseconds
from .errors import LedgerError
from .record import HistoryEntry, RunRecord, check_delivery
from .store import Bindings, Row, to_json
from .tags import Tags, check_tags
from .whole_run import WholeRun

RECORD_WIDTH = 17
_UNREADABLE = (ValueError, TypeError, OverflowError)

# The rows of one commit share their times, and mostly their terminals. Both are immutable.
_to_time = lru_cache(maxsize=256, typed=True)(from_milliseconds)
_to_terminal = lru_cache(maxsize=64)(RunTerminal)


def to_record(row: Row) -> RunRecord:
    run_id, key, kind, source, detail, created, started, updated, sealed, lease, expires = row[:11]
    code, parent, tags, delivery, attempts, delivery_error = row[11:RECORD_WIDTH]
    try:
        return RunRecord(
            run_id,
            key,
            None if kind is None and source is None else _to_terminal(kind, source, detail),
            _to_time(created),
            None if started is None else _to_time(started),
            _to_time(updated),
            None if sealed is None else _to_time(sealed),
            lease,
            None if expires is None else _to_time(expires),
            code,
            parent,
            {} if tags is None else check_tags(json.loads(tags)),
            delivery and check_delivery(delivery),
            attempts or 0,
            delivery_error,
        )
    except _UNREADABLE as error:
        raise _corrupt(run_id, error) from None


def to_records(rows: Iterable[Row]) -> dict[str, RunRecord | LedgerError]:
    """By id. An unreadable row has its error instead, and costs the others nothing."""
    records: dict[str, RunRecord | LedgerError] = {}
    for row in rows:
        try:
            records[row[0]] = to_record(row)
        except LedgerError as error:
            records[row[0]] = error
    return records


def to_outcome(record: RunRecord, row: Row) -> RunOutcome | None:
    """From a row of `select_outcomes`, and its record."""
    if not (record.sealed and record.terminal):
        return None
    (reason, error), (output, is_cut) = reason_and_error(record.terminal), row[RECORD_WIDTH:]
    try:
        named = (record.terminal, record.run_id, record.code)
        return RunOutcome(reason, output, error, *named, output_cut=bool(is_cut))
    except _UNREADABLE as cause:
        raise _corrupt(record.run_id, cause) from None


def has_output(whole_row: Row) -> bool:
    return whole_row[RECORD_WIDTH + 3] is not None


def to_whole_run(rows: list[Row], output: Row = (None, False)) -> WholeRun:
    """From one run's rows of the `with_history` join."""
    record, (turn, observed, sealed_by) = to_record(rows[0]), rows[0][RECORD_WIDTH:][:3]
    entries = [row[-4:] for row in rows if row[-4] is not None]
    if len(entries) != observed:
        raise _corrupt(record.run_id, f"history: expected {observed} entries, got {len(entries)}")
    try:
        history = [
            HistoryEntry(
                RunTerminal(kind, source, detail),
                from_milliseconds(at),
                late=sealed_by is not None and number > sealed_by,
            )
            for number, (kind, source, detail, at) in enumerate(entries, 1)
        ]
    except _UNREADABLE as error:
        raise _corrupt(record.run_id, error) from None
    return WholeRun(record, history, turn if record.delivery else None, output[0], bool(output[1]))


def tags_column(tags: Tags) -> str | None:
    return to_json(tags) if tags else None


def tag_rows(run_id: str, tags: Tags, token: int | None = None) -> list[Bindings]:
    run = {"run_id": run_id, "token": token}
    return [run | {"name": name, "value": value} for name, value in tags.items()]


def run_columns(run: WholeRun) -> Bindings:
    record = run.record
    return (record.terminal.to_dict() if record.terminal else {}) | {
        "run_id": record.run_id,
        "run_key": record.key,
        "created_at": _time(record.created_at),
        "started_at": _time(record.started_at),
        "updated_at": _time(record.updated_at),
        "sealed_at": _time(record.sealed_at),
        "lease_ms": record.lease_ms,
        "lease_expires_at": _time(record.lease_expires_at),
        "observed": len(run.history),
        "sealed_by": sum(not entry.late for entry in run.history) if record.sealed else None,
        "code": record.code,
        "parent": record.parent,
        "tags": tags_column(record.tags),
        "turn": run.turn,
        "delivery": record.delivery,
        "deliver_at": _time(record.started_at) if record.delivery == "owed" else None,
        "attempts": record.delivery and record.attempts,
        "delivery_error": record.delivery_error,
    }


def entry_columns(run: WholeRun) -> list[Bindings]:
    return [
        entry.terminal.to_dict()
        | {"run_id": run.record.run_id, "entry": number, "at": _time(entry.at)}
        for number, entry in enumerate(run.history, 1)
    ]


def _time(at: datetime | None) -> int | None:
    return None if at is None else to_milliseconds(at)


def _corrupt(run_id: object, cause: object) -> LedgerError:
    return LedgerError("corrupt", f"run {quote(run_id)}: {cause}")
