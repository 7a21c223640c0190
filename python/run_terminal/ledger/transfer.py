"""Exports and imports whole runs, a page at a time (LEDGER-14, LEDGER-16)."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, TypedDict

from ..contract.text import quote
from .columns import entry_columns, listed, run_columns, to_whole_run
from .errors import LedgerError
from .store import Store
from .whole_run import WholeRun

_PAGE = 500


class ImportCounts(TypedDict):
    added: int
    updated: int
    unchanged: int


def export_rows(
    store: Store, on_error: Callable[[LedgerError], object] | None
) -> Iterator[dict[str, Any]]:
    after = ""
    while True:
        with store.session("read"):
            page = store.query("page_of_whole", {"after": after})
        if not page:
            return
        after = page[-1][0]
        for _, rows in groupby(page, itemgetter(0)):
            try:
                run = to_whole_run(list(rows))
            except LedgerError as error:
                if on_error is None:
                    raise
                on_error(error)
            else:
                yield run.to_dict()


def import_rows(store: Store, rows: Iterable[object]) -> ImportCounts:
    counts = ImportCounts(added=0, updated=0, unchanged=0)
    runs = map(WholeRun.from_dict, rows)
    with store.session("transaction"):
        store.execute("lock_key", {"key": ""})  # One import at a time.
        while page := list(islice(runs, _PAGE)):
            _import_page(store, page, counts)
    return counts


def _import_page(store: Store, page: list[WholeRun], counts: ImportCounts) -> None:
    stored = {
        run_id: to_whole_run(store.query("get_whole", {"run_id": run_id}))
        for (run_id,) in store.query("lock_listed", listed(run.record.run_id for run in page))
    }
    changed: dict[str, WholeRun] = {}
    for run in page:
        run_id = run.record.run_id
        current = changed.get(run_id) or stored.get(run_id)
        if current is None:
            counts["added"] += 1
        elif current.continues(run):
            counts["unchanged"] += 1
            continue
        elif run.continues(current) and current.record.terminal in (None, run.record.terminal):
            counts["updated"] += 1
        else:
            problem = f"run {quote(run_id)} is already stored with another ending or history"
            raise LedgerError("import_conflict", f"{store.name}: {problem}")
        changed[run_id] = run
    store.execute("delete_listed", listed(changed.keys() & stored.keys()))
    store.execute_many("insert_run", [run_columns(run) for run in changed.values()])
    entries = [entry for run in changed.values() for entry in entry_columns(run)]
    store.execute_many("insert_entry", entries)
