"""The ledger's operations (LEDGER rules). No call assigns a terminal: each one merges."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from operator import itemgetter
from typing import Any, Self

from ..contract.checks import check_duration, check_id
from ..contract.errors import ContractError
from ..contract.terminal import RunStatus, RunTerminal, TerminalSource, collapse
from ..contract.times import check_time, to_milliseconds
from . import transfer
from .columns import listed, observation_columns, to_record, to_whole_run
from .errors import LedgerError, store_failure
from .filters import filter_parameters
from .record import MAX_LEASE_MS, HistoryEntry, RunRecord
from .signals import OWNER_LOST, SUPERSEDED, stop_signal
from .store import Store

_NO_LIMIT = 2**53


class Ledger:
    """From `open_ledger`. Safe across threads, and a context manager that closes it."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def start(
        self, run_id: str, key: str | None = None, lease: float = 30.0, supersede: bool = True
    ) -> RunRecord:
        """Claim a run and supersede the key's others. If the result has a terminal, do not run."""
        claim = {
            "run_id": check_id("run_id", run_id),
            "key": None if key is None else check_id("key", key),
            "lease_ms": int(min(max(check_duration("lease", lease) * 1000, 1), MAX_LEASE_MS) + 0.5),
        }
        store = self._store
        with store.session("transaction") as now:
            involved = {run_id}
            if key is not None:
                store.execute("lock_key", claim)
                if supersede:
                    involved.update(rival for (rival,) in store.query("rivals", claim))
            for each in sorted(involved):
                if each == run_id:
                    if not store.execute("start", claim | {"now": now}):
                        raise ContractError("already_started", "run_id", run_id)
                elif store.query("lock_if_open", {"run_id": each}):
                    self._observe(each, SUPERSEDED, now)
            return to_record(store.query("get", claim)[0])

    def observe(self, run_id: str, terminal: RunTerminal) -> RunRecord:
        """Append a signal to the run's history and merge it. An unknown run is created."""
        with self._store.session("block") as now:
            return self._observe(run_id, terminal, now)

    def observe_many(self, pairs: Iterable[tuple[str, RunTerminal]]) -> None:
        """Observe `(run_id, terminal)` pairs in one transaction: all of them, or none."""
        batch = [observation_columns(run_id, terminal) for run_id, terminal in pairs]
        batch.sort(key=itemgetter("run_id"))  # Stable, so each run keeps its own order.
        with self._store.session("transaction") as now:
            for columns in batch:
                columns["now"] = now
            self._store.execute_many("record", batch)

    def stop(self, key: str, detail: str | None = None) -> list[RunRecord]:
        """Observe aborted/external on the key's open runs, and return them."""
        of_key, terminal = {"key": check_id("key", key)}, stop_signal(detail)
        with self._store.session("transaction") as now:
            self._store.execute("lock_key", of_key)
            open_runs = self._store.query("lock_open_of_key", of_key)
            return [self._observe(run_id, terminal, now) for (run_id,) in open_runs]

    def heartbeat(self, run_ids: Iterable[str], *, renew: bool = True) -> list[RunRecord]:
        """Renew these runs' leases, and return those that must stop. Without `renew`, only read."""
        if isinstance(run_ids, str):
            raise ContractError("not_a_list", "run_ids", run_ids)
        runs = listed(check_id("run_id", run_id) for run_id in run_ids)
        with self._store.session("block" if renew else "read") as now:
            if renew:
                self._store.execute("renew", runs | {"now": now})
            rows = self._store.query("must_stop", runs)
        return [to_record(row) for row in rows]

    def finish(self, run_id: str, terminal: RunTerminal) -> RunRecord:
        """Merge a last signal and seal the run. The result has the ending to act on."""
        with self._store.session("transaction") as now:
            return self._finish(run_id, terminal, now)

    def recover(self) -> list[RunRecord]:
        """Seal the runs whose lease ran out. Each is returned once, to one caller."""
        with self._store.session("transaction") as now:
            expired = self._store.query("lock_expired", {"now": now})
            return [self._finish(run_id, OWNER_LOST, now) for (run_id,) in expired]

    def get(self, run_id: str) -> RunRecord | None:
        with self._store.session("read"):
            rows = self._store.query("get", {"run_id": check_id("run_id", run_id)})
        return to_record(rows[0]) if rows else None

    def history(self, run_id: str) -> list[HistoryEntry]:
        """Every signal, in the order in which the ledger took them."""
        with self._store.session("read"):
            rows = self._store.query("get_whole", {"run_id": check_id("run_id", run_id)})
        return to_whole_run(rows).history if rows else []

    def runs(
        self,
        status: str | None = None,
        key: str | None = None,
        since: datetime | None = None,
        *,
        sealed: bool | None = None,
        limit: int | None = None,
    ) -> list[RunRecord]:
        """Oldest first; `limit` keeps the newest. The status "running" means no terminal yet."""
        filters = filter_parameters(status, key, since, sealed)
        filters["limit"] = _NO_LIMIT if limit is None else max(0, min(limit, _NO_LIMIT))
        with self._store.session("read"):
            rows = self._store.query("runs" if key is None else "runs_of_key", filters)
        return [to_record(row) for row in reversed(rows)]

    def counts(
        self,
        status: str | None = None,
        key: str | None = None,
        since: datetime | None = None,
        *,
        sealed: bool | None = None,
    ) -> list[tuple[RunStatus | None, TerminalSource | None, int]]:
        """How many of the runs that `runs` selects have each status and source, most first."""
        with self._store.session("read"):
            rows = self._store.query("counts", filter_parameters(status, key, since, sealed))
        try:
            return [
                (None if kind is None else collapse(RunTerminal(kind, source)), source, count)
                for kind, source, count in rows
            ]
        except ContractError as error:
            raise store_failure(self._store.name, "corrupt", error) from None

    def prune(self, before: datetime) -> int:
        """Delete the runs that were sealed before this time, and tell how many."""
        store, pruned = self._store, 0
        cursor: dict[str, object] = {"before": to_milliseconds(check_time("before", before))}
        cursor["after"] = ""
        while True:  # In pages, so that live writers get their turns.
            with store.session("read"):
                page = [run_id for (run_id,) in store.query("page_of_prunable", cursor)]
            if not page:
                return pruned
            cursor["after"] = page[-1]
            with store.session("transaction"):
                locked = store.query("lock_prunable", cursor | listed(page))
                store.execute("delete_listed", listed(run_id for (run_id,) in locked))
            pruned += len(locked)

    def export_rows(
        self, on_error: Callable[[LedgerError], object] | None = None
    ) -> Iterator[dict[str, Any]]:
        """Every run with its history, by id. A damaged run raises, or goes to `on_error`."""
        return transfer.export_rows(self._store, on_error)

    def import_rows(self, rows: Iterable[object]) -> transfer.ImportCounts:
        """Store exported rows: all or none, and never over a different ending."""
        return transfer.import_rows(self._store, rows)

    def _observe(self, run_id: str, terminal: RunTerminal, now: int | None) -> RunRecord:
        columns = observation_columns(run_id, terminal)
        columns["now"] = now
        return to_record(self._store.query("observe", columns)[0])

    def _finish(self, run_id: str, terminal: RunTerminal, now: int | None) -> RunRecord:
        columns = observation_columns(run_id, terminal) | {"now": now}
        self._store.execute("record", columns)
        self._store.execute("seal", columns)
        return to_record(self._store.query("get", columns)[0])
