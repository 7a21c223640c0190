"""Reads the filters in a page's address."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeVar

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from ..contract.outcome import REASONS
from ..contract.text import quote
from ..ledger.model.fields import DELIVERY_STATES
from ..ledger.ops.filters import STATUS_FILTERS
from ..views.filters import read_end_of_period, read_seconds, read_tags

T = TypeVar("T")


class Field(NamedTuple):
    label: str
    hint: str = ""
    choices: tuple[str, ...] = ()
    read: Callable[[Any], object] = str
    repeats: bool = False  # Then `read` gets the list of its values.
    stands_for: str | None = None  # The ledger's filter, if that has another name.


def one_of(words: Collection[str]) -> Callable[[str], str]:
    def read(word: str) -> str:
        if word not in words:
            raise ValueError(f"expected one of {', '.join(words)}, got {quote(word)}")
        return word

    return read


def read_count(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(f"expected a whole number, got {quote(text)}")
    return int(text)


def _yes_or_no(word: str) -> bool:
    if word not in ("yes", "no"):
        raise ValueError(f"expected yes or no, got {quote(word)}")
    return word == "yes"


def _as_empty(word: str) -> str | None:
    return "" if _yes_or_no(word) else None


FIELDS = {
    "ending": Field("Ending", "rate_limited", read=list, repeats=True),
    "key": Field("Key or run id"),
    "tags": Field("Tag", "name=value", read=read_tags, repeats=True),
    "since": Field("Since", "today, 14:00, 2h", read=read_end_of_period),
    "until": Field("Until", "2026-03-01 09:30", read=read_end_of_period),
    "owner": Field("Owner"),
    "status": Field("Status", choices=STATUS_FILTERS, read=list, repeats=True),
    "reason": Field("Reason", choices=REASONS, read=list, repeats=True),
    "code": Field("Code"),
    "detail": Field("Detail"),
    "no_detail": Field("No detail", choices=("yes",), read=_as_empty, stands_for="detail"),
    "model": Field("Model"),
    "parent": Field("Parent"),
    "delivery": Field("Delivery", choices=DELIVERY_STATES),
    "sealed": Field("Sealed", choices=("yes", "no"), read=_yes_or_no),
    "started": Field("Started", choices=("yes", "no"), read=_yes_or_no),
    "unfinished_tools": Field("Tool to check", choices=("yes", "no"), read=_yes_or_no),
    "silent_for": Field("Silent for", "30s", read=read_seconds),
}


class Query:
    def __init__(self, given: QueryParams, hides_text: bool) -> None:
        self.hides_text = hides_text
        # A form sends its empty fields too.
        filled = {name: list(filter(str.strip, given.getlist(name))) for name in given}
        self.values = {name: values for name, values in filled.items() if values}
        # Searching for a detail would tell what it is.
        self.fields = {
            name: each for name, each in FIELDS.items() if name != "detail" or not hides_text
        }

    def one(self, name: str, read: Callable[[str], T]) -> T | None:
        if len(values := self.values.get(name, [])) > 1:
            raise HTTPException(400, f"{name}: it is given twice, and takes only one value")
        return _reading(name, read, values[0]) if values else None

    def filters(self, besides: Collection[str]) -> dict[str, Any]:
        found = {}
        for name, values in self.values.items():
            if field := self.fields.get(name):
                found[field.stands_for or name] = (
                    _reading(name, field.read, values)
                    if field.repeats
                    else self.one(name, field.read)
                )
            elif name not in besides:
                known = ", ".join(self.fields)
                raise HTTPException(
                    400, f"there is no filter {quote(name)}: the filters are {known}"
                )
        return found


def _reading(name: str, read: Callable[[Any], T], given: object) -> T:
    try:
        return read(given)
    except ValueError as error:
        raise HTTPException(400, f"{name}: {error}") from None
