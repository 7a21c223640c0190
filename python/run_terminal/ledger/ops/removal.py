"""Prunes old runs and erases a user's texts, a page at a time (LEDGER-17, ERASE rules)."""

from collections import defaultdict
from typing import Any

from ..stores.store import Ask, Row, Store, ids_of, rows_of
from .filters import selection

_PAGE = 500


def prune(store: Store, before: int, unstarted: bool) -> int:
    def delete(ask: Ask) -> int:
        locked = ids_of(rows_of(ask, "read", "lock_prunable", run_ids=page, **prunable))
        unjudged = [run_id for run_id in locked if run_id not in is_needed]
        is_needed.update(_judge(rows_of(ask, "read", "what_follows", run_ids=unjudged, **prunable)))
        listed = {"run_ids": [run_id for run_id in locked if not is_needed.pop(run_id)]}
        ask("write", ("close_requests", listed), ("delete_listed", listed))
        return len(listed["run_ids"])

    is_needed: dict[str, bool] = {}  # Kept for later pages, so that a burst is walked only once.
    pruned, after, prunable = 0, "", {"before": before, "unstarted": int(unstarted)}
    while page := ids_of(rows_of(store.ask, "read", "page_of_prunable", after=after, **prunable)):
        pruned, after = pruned + store.transaction(delete), page[-1]
    return pruned


def erase(store: Store, filters: dict[str, Any]) -> int:
    """The open runs come first. Their descendants are erased too, since they did the same work."""
    run_ids = ids_of(rows_of(store.ask, "scan", "to_erase", **selection(filters)))
    erased, first, found = 0, 0, set(run_ids)
    while page := run_ids[first : first + _PAGE]:
        undelivered = {"successors": "undelivered_runs", "run_ids": page}
        passed = rows_of(store.ask, "read", "passed_inputs", **undelivered)
        shared = {row["successor"] for row in passed if row["run_id"] not in found}
        listed, unshared = {"run_ids": page}, [each for each in page if each not in shared]
        first_steps = ("lock_listed", "stop_to_erase", "bring_back_keys", "children")
        steps = [(block, listed) for block in first_steps]
        answers = store.ask("write", *steps, ("erase", {**listed, "unshared": unshared}))
        children = [run_id for run_id in ids_of(answers["children"]) if run_id not in found]
        found.update(children)
        run_ids += children
        erased, first = erased + len(answers["erase"]), first + len(page)
    store.scrub()
    return erased


def _judge(rows: list[Row]) -> dict[str, bool]:
    """A run is needed if it stays, or if a run that is needed comes after it or is its child."""
    needs = defaultdict[str, list[str]](list)
    for row in rows:
        needs[row["next_run"]].append(row["run_id"])
        needs[row["run_id"]].append(row["parent"])
    needed = ids_of(row for row in rows if row["stays"])
    for run_id in needed:  # The list grows meanwhile.
        needed += filter(None, needs.pop(run_id, []))
    return dict.fromkeys(ids_of(rows), False) | dict.fromkeys(needed, True)
