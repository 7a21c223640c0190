"""A run's journal: what its later owners, and its key's later runs, must know of it (STORE-19)."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, Self

from ...contract.checks import check_count, check_id, check_object
from ...contract.errors import ContractError
from ...contract.json_value import check_stored
from ...contract.times import format_time, from_milliseconds, parse_time, to_milliseconds

EntryType = Literal["options", "deadline", "remembered", "tool", "untold_tool", "tool_released"]


class NewEntry(NamedTuple):
    number: int
    type: EntryType
    events: int  # How many the run has by now.
    value: str  # As JSON.


class Entry(NamedTuple):
    """Its type may be one that this release does not know."""

    number: int
    type: str
    events: int
    written_at: int
    value: Any

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"written_at": format_time(from_milliseconds(self.written_at))}

    @classmethod
    def from_dict(cls, field: str, data: object) -> Self:
        row = check_object(field, data)
        return cls(
            check_count(f"{field}.number", row.get("number")),
            check_id(f"{field}.type", row.get("type")),
            check_count(f"{field}.events", row.get("events"), 0),
            to_milliseconds(parse_time(f"{field}.written_at", row.get("written_at"))),
            check_stored(f"{field}.value", row.get("value")),
        )


def read_journal(rows: object) -> list[Entry]:
    if not isinstance(rows, list):
        raise ContractError("not_a_list", "journal", rows)
    entries = [Entry.from_dict(f"journal[{at}]", row) for at, row in enumerate(rows)]
    numbers = [each.number for each in entries]
    if numbers != sorted(set(numbers)):
        raise ContractError("inconsistent_row", "journal", numbers, "entries with rising numbers")
    return entries


def latest(journal: Sequence[Entry], type: EntryType) -> Entry | None:
    return next((each for each in reversed(journal) if each.type == type), None)


def calls_begun(journal: Sequence[Entry]) -> Iterator[tuple[Entry, int]]:
    """Those that were not released, each with the number of items that were remembered before."""
    released = [each.value for each in journal if each.type == "tool_released"]
    remembered = 0
    for each in journal:
        remembered += each.type == "remembered"
        if each.type in ("tool", "untold_tool") and each.number not in released:
            yield each, remembered
