"""Small questions to the ledger, which several pages ask."""

from typing import Any

from starlette.exceptions import HTTPException

from ..contract.checks import is_id
from ..contract.text import quote
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord

PAGE = 50
MOST = 200  # Of open runs, children and passages.


def count(ledger: Ledger, **filters: Any) -> int:
    return sum(runs for *_, runs in ledger.counts(**filters))


def get_run(ledger: Ledger, run_id: str | None) -> RunRecord | None:
    return ledger.get(run_id) if run_id and is_id(run_id) else None


def find_run(ledger: Ledger, run_id: str) -> RunRecord:
    if record := get_run(ledger, run_id):
        return record
    raise HTTPException(404, f"The ledger has no run {quote(run_id)}. It may have been pruned.")
