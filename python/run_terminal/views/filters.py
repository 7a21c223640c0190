"""Filters as people type them. Each reader raises a ValueError that says what to write."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from ..contract.text import quote
from ..files.iso_time import read_time

_DURATION = re.compile(r"(?P<count>[0-9]{1,9}(?:\.[0-9]+)?) ?(?P<unit>[smhdw]?)")
_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def read_tags(pairs: Iterable[str]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise ValueError(f"expected NAME=VALUE, got {quote(name)}")
        if tags.setdefault(name, value) != value:
            raise ValueError(f"{quote(name)} is given twice, and a run has only one value")
    return tags


def read_seconds(text: str) -> float:
    duration = _DURATION.fullmatch(text.strip())
    if not (duration and _seconds(duration)):
        raise ValueError(f"expected a duration above zero, such as 30 or 5m, got {quote(text)}")
    return _seconds(duration)


def read_time_or_age(text: str) -> datetime:
    age = _DURATION.fullmatch(text.strip())
    try:
        if age and age["unit"]:  # A bare number may be meant as a time.
            return datetime.now(UTC) - timedelta(seconds=_seconds(age))
        return read_time(text)
    except OverflowError:
        raise ValueError(f"{quote(text)} ago is before the year 1") from None
    except ValueError as error:
        raise ValueError(f"{error}, or an age, such as 90m or 30d") from None


def _seconds(duration: re.Match[str]) -> float:
    return float(duration["count"]) * _SECONDS_IN[duration["unit"]]
