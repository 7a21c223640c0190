"""The overview's figures, and the bars of its chart."""

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from ..contract.text import quote
from ..contract.times import format_time, from_milliseconds
from ..ledger.ledger import Ledger
from ..views.open_runs import STUCK_AFTER
from .pages import count
from .query import Query
from .rendering import FAMILIES, family_of

_FAILURES_SHOWN = 10


class Period(NamedTuple):
    label: str
    unit: str  # Of a bar, as `summary` names it.
    bars: int
    time_format: str


class Bar(NamedTuple):
    since: datetime
    until: datetime
    runs: dict[str, int]  # By the family of their ending.


PERIODS = {
    "1h": Period("Hour", "minute", 60, "%H:%M"),
    "24h": Period("Day", "hour", 24, "%H:%M"),
    "7d": Period("Week", "day", 7, "%b %d"),
    "30d": Period("Month", "day", 30, "%b %d"),
}


def overview(ledger: Ledger, query: Query) -> dict[str, Any]:
    period = query.one("period", _read_period) or PERIODS["24h"]
    step, now = timedelta(**{f"{period.unit}s": 1}), datetime.now(UTC)
    since = now - (now - from_milliseconds(0)) % step - (period.bars - 1) * step
    by_time = defaultdict[str, Counter[str]](Counter)
    for group in ledger.summary([period.unit, "ending"], since=since):
        by_time[group[period.unit]][family_of(group["ending"])] += group["runs"]
    bars = []
    for start in (since + step * at for at in range(period.bars)):
        runs = by_time[format_time(start)]
        bars.append(Bar(start, start + step, {each: runs[each] for each in FAMILIES if runs[each]}))
    causes = ["ending"] if query.hides_text else ["ending", "detail"]
    failures = ledger.summary(causes, since=since, reason=["failed", "hard_timeout"])
    return {
        "periods": PERIODS,
        "period": period,
        "since": format_time(since),
        "bars": bars,
        "tallest": max(sum(bar.runs.values()) for bar in bars),
        "whole": next(iter(ledger.summary([], since=since)), None),
        "endings": ledger.summary("ending", since=since),
        "models": [each for each in ledger.summary("model", since=since) if each["model"]],
        "failures": failures[:_FAILURES_SHOWN],
        "failed": sum(each["runs"] for each in failures),
        "open": count(ledger, sealed=False, started=True),
        "stuck": count(ledger, silent_for=STUCK_AFTER),
        "parked": count(ledger, delivery="parked"),
    }


def _read_period(name: str) -> Period:
    if name not in PERIODS:
        raise ValueError(f"expected one of {', '.join(PERIODS)}, got {quote(name)}")
    return PERIODS[name]
