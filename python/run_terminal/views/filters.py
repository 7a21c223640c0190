"""Filters as people type them. Each reader raises a ValueError that says what to write."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from ..contract.checks import is_id
from ..contract.errors import ContractError
from ..contract.text import quote
from ..files.iso_time import read_time
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from ..ledger.ops.filters import STATUS_FILTERS

_UNITS = {
    0.001: "ms millisecond milliseconds",
    1: "s sec secs second seconds",
    60: "m min mins minute minutes",
    3600: "h hr hrs hour hours",
    86_400: "d day days",
    604_800: "w week weeks",
}
_SECONDS_IN = {word: seconds for seconds, words in _UNITS.items() for word in words.split()}
_NUMBER = r"[0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+"
_AMOUNT = re.compile(rf"({_NUMBER})\s*({'|'.join(_SECONDS_IN)})(?![a-z])\s*")
_LOOSE_TIME = re.compile(
    r"(?P<day>today|yesterday|\d{4}-\d\d-\d\d)?[t\s]*(?P<clock>\d\d?:\d\d[\d:.,]*)?"
    r"\s*(?P<offset>z|utc|[+-][\d:]+)?"
)
_NAMES = ("run_id", "key", "parent", "owner", "model", "code")
_STATUS_SHOWN_AS = {"open": "running", "failed": "failure"}
_DAY = timedelta(days=1)


class TimeOfDay(NamedTuple):
    """It was typed without a day. `read_filters` picks one, in view of the period's other end."""

    today: datetime


def read_tags(pairs: Iterable[str]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise ValueError(f"expected NAME=VALUE, got {quote(name)}")
        if tags.setdefault(name, value) != value:
            raise ValueError(f"{quote(name)} is given twice, and a run has only one value")
    return tags


def read_seconds(text: str) -> float:
    typed = text.strip().lower()
    if seconds := float(typed) if re.fullmatch(_NUMBER, typed) else _seconds(typed):
        return seconds
    raise ValueError(f"expected a duration above zero, such as 30 or 5m, got {quote(text)}")


def read_time_or_age(text: str, *, assumes_utc: bool = True) -> datetime:
    """A time without an offset is in UTC, as are all those that the commands and pages show."""
    typed, now = text.strip().lower(), datetime.now(UTC)
    try:
        if (age := 0 if typed == "now" else _seconds(typed.removesuffix("ago"))) is not None:
            return now - timedelta(seconds=age)
        return read_time((assumes_utc and _in_full(typed, now)) or text)
    except OverflowError:
        raise ValueError(f"{quote(text)} ago is before the year 1") from None
    except ValueError as error:
        others = "today, 14:00 or an age" if assumes_utc else "an age"
        raise ValueError(f"{error}, or {others}, such as 90m or 30d") from None


def read_end_of_period(text: str) -> datetime | TimeOfDay:
    at, parts = read_time_or_age(text), _LOOSE_TIME.fullmatch(text.strip().lower())
    return TimeOfDay(at) if parts and not parts["day"] else at


def run_named(ledger: Ledger, typed: str) -> RunRecord | None:
    """An id that was copied may have brought a space along."""
    return next(filter(None, map(ledger.get, filter(is_id, (typed, typed.strip())))), None)


def read_filters(ledger: Ledger, typed: Mapping[str, Any]) -> dict[str, Any]:
    """What was typed stands if some run has it. Otherwise this gives what was probably meant."""
    filters = dict(typed) | _period(typed.get("since"), typed.get("until"))

    def mend(name: str, meant: object) -> None:
        if meant and meant != filters[name] and not ledger.runs(limit=1, **{name: filters[name]}):
            filters[name] = meant

    for name in filter(filters.get, _NAMES):
        mend(name, filters[name].strip())
    if tags := filters.get("tags"):
        mend("tags", {name.strip(): value.strip() for name, value in tags.items()})
    if detail := filters.get("detail"):  # As a table in a terminal shows its line breaks.
        mend("detail", re.sub(r"\\[rn]", " ", detail))
    if (key := filters.get("key")) and (run := run_named(ledger, key)):
        mend("key", run.key)
        if run.key is None and not ledger.runs(key=key, limit=1):
            filters |= {"key": None, "run_id": run.run_id}
    return filters | _endings(ledger, filters) if filters.get("ending") else filters


def _period(since: object, until: object) -> dict[str, Any]:
    """In the morning, "from 21:00 to 23:00" means last night."""
    if isinstance(since, TimeOfDay):
        now = datetime.now(UTC)
        since = now - (now - since.today) % _DAY
        if isinstance(until, TimeOfDay):
            until = since + ((until.today - since) % _DAY or _DAY)
    return {"since": since, "until": until.today if isinstance(until, TimeOfDay) else until}


def _endings(ledger: Ledger, filters: Mapping[str, Any]) -> dict[str, Any]:
    """People do not tell a status from an ending, so a status is taken in place of one."""
    given, period = filters["ending"], {"since": filters["since"], "until": filters["until"]}
    endings = [each.strip() for each in ([given] if isinstance(given, str) else given)]
    statuses = [each.lower() for each in endings if each.lower() in STATUS_FILTERS]
    meant = not filters.get("status") and _STATUS_SHOWN_AS.get(" ".join(endings).lower())
    if meant and not ledger.runs(ending=endings, limit=1, **period):
        statuses = [meant]
    if not statuses:
        return {"ending": endings}
    if len(statuses) < len(endings) or filters.get("status"):
        expected = "endings or statuses, and no mixture of them"
        raise ContractError("unknown_status", "ending", endings, expected)
    return {"ending": None, "status": statuses}


def _seconds(typed: str) -> float | None:
    if not typed or _AMOUNT.sub("", typed):
        return None
    return sum(float(count) * _SECONDS_IN[unit] for count, unit in _AMOUNT.findall(typed))


def _in_full(typed: str, now: datetime) -> str | None:
    if not ((parts := _LOOSE_TIME.fullmatch(typed)) and (parts["day"] or parts["clock"])):
        return None
    days = {None: now.date(), "today": now.date(), "yesterday": now.date() - timedelta(days=1)}
    day = days.get(parts["day"], parts["day"])
    return f"{day}T{parts['clock'] or '00:00'}{(parts['offset'] or 'Z').upper()}"
