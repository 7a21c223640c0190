"""The overview's figures, and the bars of its chart."""

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from ..contract.text import quote
from ..contract.times import format_time, from_milliseconds
from ..ledger.errors import LedgerError
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from ..views.failures import FAILED_REASONS, Failure, failures
from ..views.filters import read_time_or_age
from ..views.open_runs import STUCK_AFTER, has_lost_its_owner
from .lookup import MOST, count
from .query import Query, one_of
from .rendering import FAMILIES, family_of
from .totals import tag_names, total, totals_by

_TAGS_SHOWN = 2  # Each costs a pass over the period's runs. The others get a link.


class Period(NamedTuple):
    label: str
    unit: str  # Of a bar, as `summary` names it.
    bars: int | None  # None for as many as the day has had.
    time_format: str


class Bar(NamedTuple):
    since: datetime
    until: datetime
    runs: dict[str, int]  # By the family of their ending.


PERIODS = {
    "1h": Period("Hour", "minute", 60, "%H:%M"),
    "today": Period("Today", "hour", None, "%H:%M"),
    "24h": Period("24 hours", "hour", 24, "%H:%M"),
    "7d": Period("Week", "day", 7, "%b %d"),
    "30d": Period("Month", "day", 30, "%b %d"),
}


def overview(ledger: Ledger, query: Query) -> dict[str, Any]:
    name = query.one("period", one_of(PERIODS)) or "24h"
    until = query.one("until", _read_until) or datetime.now(UTC)
    bars = _bars(ledger, PERIODS[name], until)
    within: dict[str, Any] = {"since": bars[0].since, "until": until}
    tags, commonest, stuck = _sampled(ledger, within)
    return {
        "periods": PERIODS,
        "period_name": name,
        "period": PERIODS[name],
        "within": within,
        "ends": {end: format_time(at) for end, at in within.items()},
        "failed_reasons": FAILED_REASONS,
        "bars": bars,
        "tallest": max(sum(bar.runs.values()) for bar in bars),
        "total": total(ledger, **within),
        "endings": ledger.summary("ending", **within),
        "failures": commonest,
        "models": totals_by(ledger, "model", "tokens", **within),
        "tags": {
            tag: totals_by(ledger, f"tag:{tag}", "tokens", **within) for tag in tags[:_TAGS_SHOWN]
        },
        "other_tags": tags[_TAGS_SHOWN:],
        "to_check": count(ledger, unfinished_tools=True, **within),
        "earlier_to_check": count(ledger, unfinished_tools=True, until=within["since"]),
        "lost_in_a_tool": sum(has_lost_its_owner(run) for run in stuck if run.unfinished_tools),
        "has_more_stuck": len(stuck) == MOST,
        "open": count(ledger, sealed=False, started=True),
        "stuck": count(ledger, silent_for=STUCK_AFTER),
        "parked": count(ledger, delivery="parked"),
    }


def _read_until(text: str) -> datetime:
    if (until := read_time_or_age(text)) < from_milliseconds(0):
        raise ValueError(f"expected a time since 1970, got {quote(text)}")
    return until


def _bars(ledger: Ledger, period: Period, until: datetime) -> list[Bar]:
    step, bars = timedelta(**{f"{period.unit}s": 1}), period.bars or until.astimezone(UTC).hour + 1
    since = until - (until - from_milliseconds(0)) % step - (bars - 1) * step
    by_time = defaultdict[str, Counter[str]](Counter)
    for group in ledger.summary([period.unit, "ending"], since=since, until=until):
        by_time[group[period.unit]][family_of(group["ending"])] += group["runs"]
    found = []
    for start in (since + step * at for at in range(bars)):
        runs = by_time[format_time(start)]
        families = {each: runs[each] for each in FAMILIES if runs[each]}
        found.append(Bar(start, min(start + step, until), families))
    return found


def _sampled(
    ledger: Ledger, within: dict[str, Any]
) -> tuple[list[str], list[Failure], list[RunRecord]]:
    """The tags in use, the failures and the stuck runs. A damaged run costs only the samples."""
    try:
        stuck = ledger.runs(silent_for=STUCK_AFTER, limit=MOST)
        return tag_names(ledger.runs(limit=MOST, **within)), failures(ledger, **within), stuck
    except LedgerError as error:
        if error.code != "corrupt":
            raise
    groups = ledger.summary("ending", reason=FAILED_REASONS, **within)
    return [], [Failure(each["ending"], each["runs"], []) for each in groups], []
