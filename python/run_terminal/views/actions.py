"""An operator's stop. Each call gives the runs as they are after it."""

from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from .runs import descendants


def stop_run(ledger: Ledger, run_id: str, detail: str | None = None) -> RunRecord:
    return _with_its_orphans(ledger, ledger.stop_run(run_id, detail), detail)


def stop_key(ledger: Ledger, key: str, detail: str | None = None) -> list[RunRecord]:
    stopped = (ledger.get(each.run_id) or each for each in ledger.stop(key, detail))
    return [_with_its_orphans(ledger, each, detail) for each in stopped]


def _with_its_orphans(ledger: Ledger, record: RunRecord, detail: str | None) -> RunRecord:
    """A run that is sealed has no owner left to pass the stop on to its children."""
    for _, child in descendants(ledger, record.run_id) if record.sealed else ():
        if not child.sealed:
            ledger.stop_run(child.run_id, detail)
    return record
