"""The page of runs: those that its filters select, or their groups, and what they add up to."""

from datetime import UTC, datetime, timedelta
from typing import Any

from ..contract.times import format_time
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from ..views.filters import read_filters
from .lookup import PAGE, find_run
from .query import Query, one_of
from .totals import ORDERS, tag_names, total, totals_by

GROUPS = ("model", "ending", "owner")
_MOST_GROUPS = 500
_ADDED_UP = timedelta(days=1)


def runs(ledger: Ledger, query: Query) -> dict[str, Any]:
    asked_at = datetime.now(UTC)
    filters = read_filters(ledger, query.filters(besides=("before", "by", "sort")))
    by, order = query.one("by", _read_group), query.one("sort", one_of(ORDERS)) or "tokens"
    first_id = query.one("before", str)
    before = find_run(ledger, first_id) if first_id else None
    found = ledger.runs(limit=PAGE + 1, before=before, **filters)
    newest = ledger.runs(limit=1, **filters) if before else found
    # A list with no beginning may be the whole ledger, so only its last day is added up.
    cut_at = newest[-1].created_at - _ADDED_UP if newest and not _is_bounded(filters) else None
    added = filters | ({"since": cut_at} if cut_at else {})
    older: dict[str, Any] = filters | {"until": cut_at}
    is_cut = cut_at and ledger.runs(limit=1, **older)
    groups = totals_by(ledger, by, order, **added) if by else []
    # Whoever follows one of this page's links, at any time, gets the same runs.
    ends = {"since": filters.get("since"), "until": filters.get("until") or asked_at}
    fixed = query.values | {name: [format_time(at)] for name, at in ends.items() if at}
    return {
        "runs": found[::-1][:PAGE],
        "unanswered": [] if by else [run.run_id for run in found if _is_unanswered(ledger, run)],
        "since": filters["since"],
        "until": filters["until"],
        "has_older": len(found) > PAGE,
        "total": total(ledger, **added),
        "cut_at": cut_at if is_cut else None,
        "fixed": fixed | {"before": None},
        "by": by,
        "order": order,
        "orders": ORDERS,
        "groupings": [*GROUPS, *(f"tag:{name}" for name in tag_names(found))],
        "groups": groups[:_MOST_GROUPS],
        "more_groups": len(groups[_MOST_GROUPS:]),
    }


def _is_unanswered(ledger: Ledger, run: RunRecord) -> bool:
    """An answer is a later turn of the run's chat."""
    trail = ledger.trail(run.run_id) if run.key and run.ending == "input_required" else None
    return trail is not None and trail["after"] is None


def _is_bounded(filters: dict[str, Any]) -> bool:
    narrow = ("since", "key", "parent", "run_id", "silent_for", "unfinished_tools")
    is_under_way = filters.get("sealed") is False and filters.get("started")
    is_undelivered = filters.get("delivery") in ("owed", "parked")
    return any((*map(filters.get, narrow), is_under_way, is_undelivered))


def _read_group(text: str) -> str:
    name = text.strip()
    return name if name in GROUPS or name.startswith("tag:") else f"tag:{name}"
