"""What each page but the overview reads from the ledger."""

from itertools import islice
from typing import Any

from starlette.exceptions import HTTPException

from ..contract.checks import is_id
from ..contract.errors import ContractError
from ..contract.text import quote
from ..files.display import readable
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from ..views.events import passages
from ..views.explain import explain_fold
from ..views.filters import read_seconds
from ..views.open_runs import STUCK_AFTER, open_runs
from ..views.runs import descendants, facts
from .query import Query

PAGE = 50
MOST = 200  # Of open runs, children and passages.
_OF_ITS_KEY = 10


def now(ledger: Ledger, query: Query) -> dict[str, Any]:
    stuck_after = query.one("stuck_after", read_seconds) or STUCK_AFTER
    return {
        "is_live": True,
        "stuck_after": stuck_after,
        "runs": open_runs(ledger, stuck_after, MOST),
        "open": count(ledger, sealed=False, started=True),
        "stuck": count(ledger, silent_for=stuck_after),
    }


def runs(ledger: Ledger, query: Query) -> dict[str, Any]:
    form = {"fields": query.fields, "values": query.values}
    try:
        filters, first_id = query.filters(), query.one("before", str)
        before = find_run(ledger, first_id) if first_id else None
        found = ledger.runs(limit=PAGE + 1, before=before, **filters)
    except (HTTPException, ContractError) as error:
        return form | {"problem": readable(getattr(error, "detail", str(error)))}
    return form | {"runs": found[::-1][:PAGE], "has_older": len(found) > PAGE}


def run(ledger: Ledger, query: Query) -> dict[str, Any]:
    record = find_run(ledger, query.one("id", str) or "")
    run_id, outcome = record.run_id, ledger.outcome(record.run_id)
    told = passages(ledger.events(run_id))
    children = list(islice(descendants(ledger, run_id, MOST + 1), MOST + 1))
    of_key = ledger.runs(key=record.key, limit=_OF_ITS_KEY + 1) if record.key else []
    return {
        "is_live": not record.sealed or record.delivery == "owed",
        "run": record,
        "facts": facts(record),
        "outcome": outcome.to_dict() if outcome else {},
        "inputs": ledger.inputs(run_id),
        "steps": list(explain_fold(ledger.history(run_id))),
        "children": children[:MOST],
        "has_more_children": len(children) > MOST,
        "passages": told[-MOST:],
        "earlier_passages": max(len(told) - MOST, 0),
        "of_key": [each for each in reversed(of_key) if each.run_id != run_id][:_OF_ITS_KEY],
    }


def deliveries(ledger: Ledger, _: Query) -> dict[str, Any]:
    def listing(state: Any) -> dict[str, Any]:
        found = ledger.runs(delivery=state, sealed=True, limit=PAGE)
        return {"runs": found[::-1], "total": count(ledger, delivery=state, sealed=True)}

    return {
        "is_live": True,
        "parked": listing("parked"),
        "owed": listing("owed"),
        "owed_since": ledger.owed_since(),
    }


def count(ledger: Ledger, **filters: Any) -> int:
    return sum(runs for *_, runs in ledger.counts(**filters))


def find_run(ledger: Ledger, run_id: str) -> RunRecord:
    if is_id(run_id) and (record := ledger.get(run_id)):
        return record
    raise HTTPException(404, f"The ledger has no run {quote(run_id)}. It may have been pruned.")
