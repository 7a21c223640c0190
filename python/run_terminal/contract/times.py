"""Instants, to the millisecond, and their RFC 3339 form (RESOLVE-8, RESOLVE-9)."""

import re
from datetime import UTC, datetime, timedelta

from .errors import ContractError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)

# On the calendar's first and last day, an offset could name an instant that has no UTC form.
_RFC_3339 = re.compile(
    r"(?!(?:0001-01-01|9999-12-31)T.*[+-])"
    r"\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:[0-5]\d)",
    re.ASCII,
)


def check_time(field: str, value: object) -> datetime:
    if not isinstance(value, datetime) or value.utcoffset() is None:
        raise ContractError("invalid_time", field, value)
    return value


def parse_time(field: str, value: object) -> datetime:
    if isinstance(value, str) and _RFC_3339.fullmatch(value):
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            pass
    raise ContractError("invalid_time", field, value)


def format_time(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def to_milliseconds(at: datetime) -> int:
    return (at - _EPOCH) // _MILLISECOND


def from_milliseconds(milliseconds: int) -> datetime:
    return _EPOCH + _MILLISECOND * milliseconds
