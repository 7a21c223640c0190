"""Observations a second, against what a user would otherwise write, at equal durability."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import count, islice
from typing import Any

import praisonaiagents
import psycopg
from praisonaiagents.runs.protocols import RunRecord, RunStatus
from praisonaiagents.runs.sqlite_ledger import SQLiteRunLedger

from run_terminal import Ledger, RunTerminal, open_ledger
from run_terminal.conformance.stores import throwaway_ledger

from .contract import ROWS
from .figures import Figure, Stores
from .measuring import in_turns

BATCH = 1000
SIGNALS_PER_RUN = 4
_THEIR_STATUS = {
    "success": RunStatus.SUCCEEDED,
    "failure": RunStatus.FAILED,
    "timeout": RunStatus.FAILED,
    "cancelled": RunStatus.CANCELLED,
}
_UPSERT = """
INSERT INTO bare VALUES (%s, %s, %s, %s) ON CONFLICT (run_id)
DO UPDATE SET kind = excluded.kind, source = excluded.source, detail = excluded.detail
"""


def measure(stores: Stores) -> Iterator[Figure]:
    yield from _sqlite()
    yield from _postgres(stores["PostgreSQL"])


def _sqlite() -> Iterator[Figure]:
    with (
        throwaway_ledger() as our_file,
        throwaway_ledger() as their_file,
        open_ledger(our_file, durable=False) as ledger,
        closing(SQLiteRunLedger(their_file)) as upstream,
    ):
        theirs = _one_by_one(partial(_get_merge_upsert, upstream), praisonaiagents.RunTerminal)
        single, batched, baseline = _rates(*_ours(ledger), theirs)
    against = "against get, merge, upsert"
    yield Figure(f"SQLite, not durable: `observe` {against}", "/s", single, baseline)
    yield Figure(f"SQLite, not durable: `observe_many` {against}", "/s", batched, baseline)


def _postgres(url: str | None) -> Iterator[Figure]:
    with (
        throwaway_ledger(url) as target,
        open_ledger(target) as ledger,
        psycopg.connect(target, autocommit=True) as bare,
    ):
        bare.execute(
            "CREATE TABLE bare (run_id TEXT PRIMARY KEY, kind TEXT, source TEXT, detail TEXT)"
        )
        upsert = _one_by_one(
            lambda id_, t: bare.execute(_UPSERT, (id_, t.kind, t.source, t.detail))
        )
        rates = _rates(_one_by_one(ledger.observe), upsert)
    yield Figure("PostgreSQL: `observe` against a bare upsert", "/s", *rates)


def _get_merge_upsert(ledger: SQLiteRunLedger, run_id: str, observed: Any) -> None:
    record = ledger.get(run_id) or RunRecord(run_id)
    stored = record.terminal_outcome
    current = praisonaiagents.RunTerminal.from_dict(json.loads(stored)) if stored else None
    merged = praisonaiagents.merge_run_terminal(current, observed)
    record.terminal_outcome = json.dumps(merged.to_dict())
    record.status = _THEIR_STATUS[praisonaiagents.collapse(merged)]
    ledger.upsert(record)


def _signals(terminal_type: Any) -> Iterator[tuple[str, Any]]:
    terminals = [terminal_type.from_dict(row) for row in ROWS]
    return ((f"run-{n // SIGNALS_PER_RUN:08}", terminals[n * 7 % 24]) for n in count())


def _one_by_one(
    observe: Callable[[str, Any], object], terminal_type: Any = RunTerminal
) -> Callable[[], object]:
    signals = _signals(terminal_type)
    return lambda: [observe(*signal) for signal in islice(signals, BATCH)]


def _ours(ledger: Ledger) -> tuple[Callable[[], object], Callable[[], object]]:
    others = ((f"many-{run_id}", terminal) for run_id, terminal in _signals(RunTerminal))
    return _one_by_one(ledger.observe), lambda: ledger.observe_many(islice(others, BATCH))


def _rates(*batches: Callable[[], object]) -> list[float]:
    return [BATCH / time for time in in_turns(*batches, rounds=5)]
