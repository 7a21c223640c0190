"""Reads any ISO 8601 time that names one instant.

`datetime` reads and checks the date, the clock and the offset. What is left here is what Python
3.11 refuses or misreads: a day of the year, 24:00, a leap second, and part of an hour or a minute.
"""

import re
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

from ..contract.text import quote

_TIME = re.compile(
    r"(?P<date>[\d-]{7,10}|\d{4}-?W\d\d-?\d)(?:T|\s+)"
    r"(?P<clock>\d\d?(?::\d\d){1,2}|(?:\d\d){1,3})(?:[.,](?P<fraction>\d+))?\s*"
    r"(?P<utc>Z|UTC|GMT)?(?P<offset>[+-]\d\d(?::?[0-5]\d)?)?",
    re.ASCII,
)
_MILLISECONDS_IN_LAST_UNIT = {2: 3_600_000, 4: 60_000, 6: 1000}  # By the digits in the clock.
_EXAMPLE = "such as 2026-03-01T09:30:00Z or 2026-03-01T10:30:00+01:00"


def read_time(value: object) -> datetime:
    """Raises a ValueError whose message says what is wrong and what to write."""
    text = str(value).strip().upper().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"-?[\d.]+(E\+?\d+)?", text):
        problem = "is ambiguous: a bare number may be seconds or milliseconds"
    elif (parts := _TIME.fullmatch(text)) and (parts["utc"] or parts["offset"]):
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
    clock = parts["clock"].replace(":", "")
    clock = clock.zfill(len(clock) + len(clock) % 2)
    # A fraction belongs to the last unit written: 09:30,5 is 09:30:30.
    fraction = Decimal(f"0.{(parts['fraction'] or '0')[:20]}")
    milliseconds = int(fraction * _MILLISECONDS_IN_LAST_UNIT[len(clock)])
    if clock[4:] == "60":  # A leap second sorts at the end of its minute.
        clock, milliseconds = f"{clock[:4]}59", 999
    elif clock.rstrip("0") == "24":
        if milliseconds:
            raise ValueError
        clock, milliseconds = "00", 86_400_000
    time_of_day = time.fromisoformat(clock + (parts["offset"] or "Z"))
    whole = datetime.combine(_date(parts["date"]), time_of_day)
    return (whole + timedelta(milliseconds=milliseconds)).astimezone(UTC)


def _date(text: str) -> date:
    if not re.fullmatch(r"\d{4}-?\d{3}", text):
        return date.fromisoformat(text)
    day = datetime.strptime(text.replace("-", ""), "%Y%j").date()
    if day.year != int(text[:4]):  # `strptime` takes day 366 of a short year for 1 January.
        raise ValueError
    return day
