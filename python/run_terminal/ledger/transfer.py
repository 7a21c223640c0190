"""Exports, imports and prunes whole runs, a page at a time (LEDGER-14, LEDGER-16, LEDGER-17)."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, TypedDict

from ..contract.text import MAX_OUTPUT, quote
from .columns import entry_columns, has_output, run_columns, tag_rows, to_whole_run
from .errors import LedgerError
from .store import Ask, Row, Store
from .whole_run import WholeRun

_PAGE = 500
_OUTPUTS_AT_ONCE = 20  # Each may be megabytes long.


class ImportCounts(TypedDict):
    added: int
    updated: int
    unchanged: int


def export_rows(
    ask: Ask, on_error: Callable[[LedgerError], object] | None
) -> Iterator[dict[str, Any]]:
    after = ""
    while page := ask("read", ("page_of_whole", {"after": after}))["page_of_whole"]:
        after = page[-1][0]
        for rows, output in _with_outputs(ask, page):
            try:
                run = to_whole_run(rows, output)
            except LedgerError as error:
                if on_error is None:
                    raise
                on_error(error)
            else:
                yield run.to_dict()


def import_rows(store: Store, rows: Iterable[object]) -> ImportCounts:
    counts = ImportCounts(added=0, updated=0, unchanged=0)
    page: list[WholeRun] = []
    size = 0
    with store.transaction() as ask:
        ask("write", ("lock_keys", {"keys": [""]}))  # One import at a time.
        for run in map(WholeRun.from_dict, rows):
            page.append(run)
            size += len(run.output or "")
            if len(page) == _PAGE or size > MAX_OUTPUT:
                _import_page(store.name, ask, page, counts)
                page, size = [], 0
        _import_page(store.name, ask, page, counts)
    return counts


def prune(store: Store, before: int, unstarted: bool) -> int:
    pruned, cursor = 0, {"before": before, "unstarted": int(unstarted), "after": ""}
    while page := _ids(store.ask, "page_of_prunable", cursor):
        cursor["after"] = page[-1]
        with store.transaction() as ask:
            locked = _ids(ask, "lock_prunable", cursor | {"run_ids": page})
            ask("write", ("delete_listed", {"run_ids": locked}))
        pruned += len(locked)
    return pruned


def _ids(ask: Ask, block: str, given: dict[str, Any]) -> list[str]:
    return [run_id for (run_id,) in ask("read", (block, given))[block]]


def _with_outputs(ask: Ask, page: list[Row]) -> Iterator[tuple[list[Row], Row]]:
    runs = [list(rows) for _, rows in groupby(page, itemgetter(0))]
    for first in range(0, len(runs), _OUTPUTS_AT_ONCE):
        some = runs[first : first + _OUTPUTS_AT_ONCE]
        run_ids = [rows[0][0] for rows in some if has_output(rows[0])]
        kept = ask("read", ("get_outputs", {"run_ids": run_ids}))["get_outputs"] if run_ids else []
        outputs = {row[0]: row[1:] for row in kept}
        for rows in some:
            yield rows, outputs.get(rows[0][0], (None, False))


def _import_page(place: str, ask: Ask, page: list[WholeRun], counts: ImportCounts) -> None:
    known = _ids(ask, "lock_listed", {"run_ids": [run.record.run_id for run in page]})
    whole = ask("read", *(("get_whole", {"run_id": run_id}) for run_id in known))["get_whole"]
    stored = {rows[0][0]: to_whole_run(rows, output) for rows, output in _with_outputs(ask, whole)}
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
            raise LedgerError("import_conflict", f"{place}: {problem}")
        changed[run_id] = run
    sets = {
        "runs": [run_columns(run) for run in changed.values()],
        "entries": [entry for run in changed.values() for entry in entry_columns(run)],
        "tags": [tag for each, run in changed.items() for tag in tag_rows(each, run.record.tags)],
        "outputs": [
            {"run_id": run_id, "output": run.output, "is_cut": int(run.output_cut)}
            for run_id, run in changed.items()
            if run.output is not None
        ],
    }
    replaced = {"run_ids": list(changed.keys() & stored.keys())}
    ask("write", ("bring_back_keys", replaced), ("delete_listed", replaced), ("insert_whole", sets))
