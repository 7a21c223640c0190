"""Failures by their code, since the messages of one cause differ by a request id or a time."""

from typing import Any, NamedTuple

from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord

FAILED_REASONS = ("failed", "hard_timeout")

_LOOKED_AT = 20
_SAMPLES = 3


class Failure(NamedTuple):
    ending: str  # The code, if the runs have one.
    runs: int
    samples: list[RunRecord]  # The newest first, each with another detail.


def failures(ledger: Ledger, most: int | None = 10, **filters: Any) -> list[Failure]:
    """The commonest first."""
    filters["reason"] = filters.get("reason") or FAILED_REASONS
    return [
        Failure(group["ending"], group["runs"], _samples(ledger, group["ending"], filters))
        for group in ledger.summary("ending", **filters)[:most]
        if group["runs"]
    ]


def _samples(ledger: Ledger, ending: str, filters: dict[str, Any]) -> list[RunRecord]:
    by_detail: dict[str | None, RunRecord] = {}
    for run in reversed(ledger.runs(limit=_LOOKED_AT, **filters | {"ending": ending})):
        by_detail.setdefault(run.terminal and run.terminal.detail, run)
    return list(by_detail.values())[:_SAMPLES]
