"""Prunes old runs and erases a user's texts, a page at a time (LEDGER-17, ERASE rules)."""

from collections import defaultdict
from typing import Any

from ..stores.store import Ask, Row, Store, ids_of, rows_of
from .filters import way_in

_PAGE = 500


def prune(store: Store, before: int, unstarted: bool) -> int:
    def delete(ask: Ask) -> int:
        locked = ids_of(rows_of(ask, "read", "lock_prunable", run_ids=page, **prunable))
        needed = _still_needed(rows_of(ask, "read", "what_follows", run_ids=locked, **prunable))
        listed = {"run_ids": [run_id for run_id in locked if run_id not in needed]}
        ask("write", ("close_requests", listed), ("delete_listed", listed))
        return len(listed["run_ids"])

    pruned, after, prunable = 0, "", {"before": before, "unstarted": int(unstarted)}
    while page := ids_of(rows_of(store.ask, "read", "page_of_prunable", after=after, **prunable)):
        pruned, after = pruned + store.transaction(delete), page[-1]
    return pruned


def erase(store: Store, filters: dict[str, Any]) -> int:
    """The open runs come first. Their descendants are erased too, since they did the same work."""
    way, given = way_in(filters)
    run_ids = ids_of(rows_of(store.ask, "read", f"to_erase({way})", **given))
    erased, first, found = 0, 0, set(run_ids)
    while page := run_ids[first : first + _PAGE]:
        blocks = ("lock_listed", "signal(open_to_erase)", "bring_back_keys", "erase", "children")
        answers = store.ask("write", *((block, {"run_ids": page}) for block in blocks))
        children = [run_id for run_id in ids_of(answers["children"]) if run_id not in found]
        found.update(children)
        run_ids += children
        erased, first = erased + len(answers["erase"]), first + len(page)
    store.scrub()
    return erased


def _still_needed(rows: list[Row]) -> set[str]:
    """The runs that stay, and all that lead up to one of them."""
    leading_to = defaultdict(list)
    for row in rows:
        leading_to[row["next_run"]].append(row["run_id"])
    needed = ids_of(row for row in rows if row["stays"])
    for run_id in needed:  # The list grows meanwhile.
        needed += leading_to.pop(run_id, [])
    return set(needed)
