"""Exports and imports whole runs, a page at a time (LEDGER-14, LEDGER-16)."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, TypedDict

from ...contract.json_value import json_text
from ...contract.text import MAX_OUTPUT, quote
from ..errors import LedgerError
from ..model.event_pages import encode, into_rows
from ..model.whole_run import WholeRun
from ..stores.store import Ask, Row, ids_of, rows_of
from .rows import entry_columns, run_columns, tag_rows, to_whole_run, value_columns

_PAGE = 500
_VALUES_AT_ONCE = 20  # Each may be megabytes long.


class ImportCounts(TypedDict):
    added: int
    updated: int
    unchanged: int


def export_rows(
    ask: Ask, on_error: Callable[[LedgerError], object] | None
) -> Iterator[dict[str, Any]]:
    after = ""
    while page := rows_of(ask, "read", "whole_runs", which="page_of_ids", after=after):
        after = page[-1]["run_id"]
        for parts in _with_the_rest(ask, page):
            try:
                run = to_whole_run(*parts)
            except LedgerError as error:
                if on_error is None:
                    raise
                on_error(error)
            else:
                yield run.to_dict()


def import_rows(place: str, ask: Ask, rows: Iterable[object]) -> ImportCounts:
    """Within one transaction."""
    ask("write", ("lock_keys", {"keys": [""]}))  # One import at a time.
    counts, page, size = ImportCounts(added=0, updated=0, unchanged=0), list[WholeRun](), 0
    for run in map(WholeRun.from_dict, rows):
        page.append(run)
        size += len(run.output or "") + len(
            str((run.input, run.requests, run.progress, run.journal))
        )
        size += sum(len(encode(each)) for each in run.events)
        if len(page) == _PAGE or size > MAX_OUTPUT:
            _import_page(place, ask, page, counts)
            page, size = [], 0
    _import_page(place, ask, page, counts)
    return counts


def _with_the_rest(
    ask: Ask, page: list[Row]
) -> Iterator[tuple[list[Row], Row, list[Row], list[Row]]]:
    """Each run's rows, its large values, its stored log and its journal."""
    runs = [list(rows) for _, rows in groupby(page, itemgetter("run_id"))]
    for first in range(0, len(runs), _VALUES_AT_ONCE):
        some = runs[first : first + _VALUES_AT_ONCE]
        run_ids = ids_of(rows[0] for rows in some if rows[0]["has_values"])
        kept = rows_of(ask, "read", "large_values", run_ids=run_ids) if run_ids else []
        values = {row["run_id"]: row for row in kept}
        for rows in some:
            run_id, has_a_log = rows[0]["run_id"], rows[0]["keep_events_ms"] is not None
            log = rows_of(ask, "read", "whole_log", run_id=run_id) if has_a_log else []
            has_a_journal = rows[0]["has_a_journal"]
            journal = rows_of(ask, "read", "journals", run_ids=[run_id]) if has_a_journal else []
            yield rows, values.get(run_id, {}), log, journal


def _import_page(place: str, ask: Ask, page: list[WholeRun], counts: ImportCounts) -> None:
    listed = {"which": "listed_ids", "run_ids": [run.record.run_id for run in page]}
    whole = ask("read", ("lock_listed", listed), ("whole_runs", listed))["whole_runs"]
    stored = {parts[0][0]["run_id"]: to_whole_run(*parts) for parts in _with_the_rest(ask, whole)}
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
        "values": [value_columns(run) for run in changed.values()],
        "journal": [
            each._asdict() | {"run_id": run_id, "value": json_text(each.value)}
            for run_id, run in changed.items()
            for each in run.journal
        ],
        "events": [
            row
            for run_id, run in changed.items()
            for row in into_rows(run_id, 0, list(map(encode, run.events)))
        ],
    }
    replaced = {"run_ids": list(changed.keys() & stored.keys())}
    tags = [tag for run_id, run in changed.items() for tag in tag_rows(run_id, run.record.tags)]
    deletion = ("bring_back_keys", replaced), ("delete_listed", replaced)
    ask("write", *deletion, ("insert_whole", sets), ("index_tags", {"tags": tags}))
