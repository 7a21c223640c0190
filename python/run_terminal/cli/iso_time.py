"""Reads any ISO 8601 time that names one instant."""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import click

from ..contract.text import quote

_TIME = re.compile(
    r"(?P<date>[\d-]{7,10}|\d{4}-?W\d\d-?\d)(?:T|\s+)"
    r"(?P<clock>\d\d?(?::\d\d){1,2}|(?:\d\d){1,3})(?:[.,](?P<fraction>\d+))?\s*"
    r"(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d)(?::?(?P<minutes>[0-5]\d))?)?",
    re.ASCII,
)
_ORDINAL_DATE = re.compile(r"(\d{4})-?(\d{3})", re.ASCII)
_EXAMPLE = "such as 2026-03-01T09:30:00Z or 2026-03-01T10:30:00+01:00"


def read_time(value: object) -> datetime:
    """Raises a ValueError whose message says what is wrong and what to write."""
    text = str(value).strip().upper().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"-?[\d.]+(E\+?\d+)?", text):
        problem = "is ambiguous: a bare number may be seconds or milliseconds"
    elif (parts := _TIME.fullmatch(text)) and (parts["utc"] or parts["sign"]):
        try:
            return _instant(parts)
        except (ValueError, OverflowError):
            problem = "is not a time that exists"
    elif parts or re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        problem = "is ambiguous: it has no UTC offset"
    else:
        problem = "is not an ISO 8601 time"
    raise ValueError(f"{quote(value)} {problem}; write a time with an offset, {_EXAMPLE}")


def _instant(parts: re.Match[str]) -> datetime:
    digits = parts["clock"].replace(":", "")
    digits = digits.zfill(len(digits) + len(digits) % 2)
    hour, minute, second = (int(digits[at : at + 2] or 0) for at in (0, 2, 4))
    # A fraction belongs to the last unit written: 09:30,5 is 09:30:30.
    unit = {2: 3_600_000, 4: 60_000, 6: 1000}[len(digits)]
    milliseconds = int(Decimal(f"0.{(parts['fraction'] or '0')[:20]}") * unit)
    if second == 60:  # A leap second sorts at the end of its minute.
        second, milliseconds = 59, 999
    elapsed = timedelta(hours=hour, minutes=minute, seconds=second, milliseconds=milliseconds)
    if minute > 59 or second > 59 or elapsed > timedelta(days=1):
        raise ValueError
    offset = timedelta(hours=int(parts["hours"] or 0), minutes=int(parts["minutes"] or 0))
    zone = timezone(-offset if parts["sign"] == "-" else offset)
    midnight = datetime.combine(_date(parts["date"]), datetime.min.time(), zone)
    return (midnight + elapsed).astimezone(UTC)


def _date(text: str) -> date:
    ordinal = _ORDINAL_DATE.fullmatch(text)
    if not ordinal:
        return date.fromisoformat(text)
    day = date(int(ordinal[1]), 1, 1) + timedelta(days=int(ordinal[2]) - 1)
    if day.year != int(ordinal[1]):
        raise ValueError
    return day


def _time_or_age(value: str) -> datetime:
    units = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
    if age := re.fullmatch(r"([0-9]{1,5})([smhd])|([0-9]{1,4})(w)", value.strip()):
        count, unit = filter(None, age.groups())
        return datetime.now(UTC) - timedelta(**{units[unit]: int(count)})
    try:
        return read_time(value)
    except ValueError as error:
        # Not a ValueError, whose message older versions of click drop.
        raise click.BadParameter(f"{error}, or an age, such as 90m or 30d") from None


TIME_OR_AGE = click.types.FuncParamType(_time_or_age)
