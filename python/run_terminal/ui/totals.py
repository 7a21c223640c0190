"""What runs add up to, as a whole or for each model, tag or owner."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from ..contract.usage import TOKEN_KINDS
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from ..views.failures import FAILED_REASONS

ORDERS = ("tokens", "failed_calls", "failed_runs", "runs")
_SUMS = ("runs", *TOKEN_KINDS, "failed_calls", "unmeasured")

Total = Counter[str]


def total(ledger: Ledger, **filters: Any) -> Total:
    return sum(map(_total_of, ledger.summary("reason", **filters)), Total())


def totals_by(ledger: Ledger, by: str, order: str, **filters: Any) -> list[tuple[Any, Total]]:
    """The greatest first. The runs that have no such value are under None."""
    found = defaultdict[Any, Total](Total)
    for group in ledger.summary([by, "reason"], **filters):
        found[group[by]] += _total_of(group)
    return sorted(found.items(), key=lambda each: (-each[1][order], -each[1]["runs"]))


def filter_for(by: str, value: str | None, tags: Iterable[str] = ()) -> dict[str, object] | None:
    """What an address needs to select one of those groups, beside the tags that it has."""
    if value is None:
        return None
    if by.startswith("tag:"):
        return {"tags": sorted({*tags, f"{by.removeprefix('tag:')}={value}"})}
    return {by: value}


def tag_names(sample: Iterable[RunRecord]) -> list[str]:
    """The commonest first."""
    counts = Counter(name for record in sample for name in record.tags)
    return sorted(counts, key=lambda name: (-counts[name], name))


def _total_of(group: dict[str, Any]) -> Total:
    found = Total({name: group[name] for name in _SUMS})
    found["tokens"] = found["input_tokens"] + found["output_tokens"]
    found["failed_runs"] = found["runs"] if group["reason"] in FAILED_REASONS else 0
    return found
