"""Converts between records and the columns of the tables."""

import json
from collections.abc import Iterable
from datetime import datetime

from ..contract.checks import check_id
from ..contract.outcome import mask_failure
from ..contract.terminal import RunTerminal, check_terminal
from ..contract.text import quote, storable
from ..contract.times import from_milliseconds, to_milliseconds
from .errors import LedgerError
from .record import HistoryEntry, RunRecord
from .store import Bindings, Row
from .whole_run import WholeRun

_UNREADABLE = (ValueError, TypeError, OverflowError)


def observation_columns(run_id: str, terminal: RunTerminal) -> dict[str, object]:
    check_id("run_id", run_id)
    detail = mask_failure(check_terminal(terminal)).detail
    return {
        "run_id": run_id,
        "kind": terminal.kind,
        "source": terminal.source,
        "detail": detail and storable(detail),
    }


def listed(run_ids: Iterable[str]) -> dict[str, object]:
    return {"run_ids": json.dumps(list(run_ids), ensure_ascii=False)}


def to_record(row: Row) -> RunRecord:
    run_id, key, kind, source, detail, created, started, updated, sealed, lease, expires = row[:11]
    try:
        return RunRecord(
            run_id,
            key,
            None if kind is None and source is None else RunTerminal(kind, source, detail),
            from_milliseconds(created),
            None if started is None else from_milliseconds(started),
            from_milliseconds(updated),
            None if sealed is None else from_milliseconds(sealed),
            lease,
            None if expires is None else from_milliseconds(expires),
        )
    except _UNREADABLE as error:
        raise _corrupt(run_id, error) from None


def to_whole_run(rows: list[Row]) -> WholeRun:
    """From one run's rows of the `with_history` join."""
    record, (observed, sealed_by) = to_record(rows[0]), rows[0][11:13]
    entries = [row[13:] for row in rows if row[13] is not None]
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
    return WholeRun(record, history)


def run_columns(run: WholeRun) -> Bindings:
    record = run.record
    terminal = record.terminal and record.terminal.to_dict()
    return (terminal or dict.fromkeys(("kind", "source", "detail"))) | {
        "run_id": record.run_id,
        "key": record.key,
        "created_at": _time(record.created_at),
        "started_at": _time(record.started_at),
        "updated_at": _time(record.updated_at),
        "sealed_at": _time(record.sealed_at),
        "lease_ms": record.lease_ms,
        "lease_expires_at": _time(record.lease_expires_at),
        "observed": len(run.history),
        "sealed_by": sum(not entry.late for entry in run.history) if record.sealed else None,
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
