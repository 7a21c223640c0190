"""An operator's stop."""

from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from .runs import descendants


def stop_run(ledger: Ledger, run_id: str, detail: str | None = None) -> RunRecord:
    record = ledger.stop_run(run_id, detail)
    if record.sealed:  # Then no owner is left to pass the stop on.
        for _, child in descendants(ledger, run_id):
            if not child.sealed:
                ledger.stop_run(child.run_id, detail)
    return record
