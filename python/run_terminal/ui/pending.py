"""The pages of what is not done yet: open runs, and deliveries."""

from typing import Any

from ..ledger.ledger import Ledger
from ..views.filters import read_seconds
from ..views.open_runs import STUCK_AFTER, open_runs
from .lookup import MOST, PAGE, count, find_run, get_run
from .query import Query
from .rendering import link

_MOST_PARKED = 2000


def now(ledger: Ledger, query: Query) -> dict[str, Any]:
    stuck_after = query.one("stuck_after", read_seconds) or STUCK_AFTER
    return {
        "is_live": True,
        "runs": open_runs(ledger, stuck_after, MOST),
        "open": count(ledger, sealed=False, started=True),
        "stuck": count(ledger, silent_for=stuck_after),
    }


def deliveries(ledger: Ledger, query: Query) -> dict[str, Any]:
    """A refresh goes `down_to` the page's last row, so that a new row pushes none off the page."""
    first_id = query.one("before", str)
    before = find_run(ledger, first_id) if first_id else None
    last = get_run(ledger, query.one("down_to", str))
    since, limit = (last.created_at, _MOST_PARKED) if last else (None, PAGE)
    parked = ledger.runs(since=since, delivery="parked", before=before, limit=limit)
    if last:  # Others may have been created in the same millisecond.
        parked = [each for each in parked if (each.created_at, each.run_id) >= (since, last.run_id)]
    last = parked[0] if parked else last
    has_older = last and ledger.runs(delivery="parked", before=last, limit=1)
    older_than = last.run_id if last and has_older else None
    return {
        "is_live": True,
        "refresh_from": link("deliveries", before=first_id, down_to=last and last.run_id),
        "parked": parked[::-1],
        "all_parked": count(ledger, delivery="parked"),
        "older_than": older_than,
        "owed": ledger.runs(delivery="owed", sealed=True, limit=PAGE)[::-1],
        "all_owed": count(ledger, delivery="owed", sealed=True),
        "owed_since": ledger.owed_since(),
    }
