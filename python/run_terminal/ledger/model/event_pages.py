"""A stored log: rows of consecutive events, and the pages in which readers get them (STORE-14)."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...contract.checks import check_count, check_id, check_object
from ...contract.errors import ContractError
from ...contract.event import EVENT_TYPES, RunEvent, output_of
from ...contract.json_value import check_stored, json_text
from ...contract.text import quote, with_whole_pairs
from ..errors import LedgerError

EVENTS_IN_A_ROW = 200
NEW_EVENTS = "run_terminal events"  # The news that the ledger sends for them.
_PIECE_HEAD = re.compile(r'\{"type":"(?:text|reasoning)","message":\d+,"text":(?=")')

EventRow = dict[str, Any]  # As `RunEvent.to_dict` gives it, but perhaps of a type that is unknown.


class Position(NamedTuple):
    run_id: str
    after: int


class Page(NamedTuple):
    """It has either rows, each of which is a last number and its JSON, or the end."""

    position: Position
    key: str | None
    rows: list[tuple[int, str]]
    end: RunEvent | None = None
    has_more: bool = False  # Another page may be there already.

    @property
    def last_number(self) -> int:
        return self.rows[-1][0]


def events_of(page: Page) -> Iterator[RunEvent]:
    try:
        parsed = ((last_number, json.loads(text)) for last_number, text in page.rows)
        for row in numbered(parsed, page.position.after):
            if row.get("type") in EVENT_TYPES:
                yield RunEvent.from_dict(row)
    except (ValueError, TypeError, RecursionError) as error:
        raise LedgerError("corrupt", f"run {quote(page.position.run_id)}: {error}") from None


def numbered(rows: Iterable[tuple[int, Any]], after: int = 0) -> Iterator[EventRow]:
    """From rows in their order, which may overlap."""
    for last_number, events in rows:
        if not isinstance(events, list) or len(events) < last_number - after:
            raise ValueError(f"event {after + 1} is missing")
        for number, event in enumerate(_spelt_out(events)[after - last_number :], after + 1):
            yield {"number": number, **event}
        after = last_number


def emitted_in(log: str) -> str | None:
    """From the SQL's `whole_log`."""
    rows = numbered(sorted(json.loads(f"[{log}]"), key=lambda row: row[0]))
    text = output_of((row.get("type", ""), row.get("message"), row.get("text")) for row in rows)
    return text and with_whole_pairs(text)


def encode(row: EventRow) -> str:
    return json_text({name: value for name, value in row.items() if name != "number"})


def into_rows(run_id: str, after: int, encoded: list[str]) -> Iterator[dict[str, Any]]:
    for first in range(0, len(encoded), EVENTS_IN_A_ROW):
        some = encoded[first : first + EVENTS_IN_A_ROW]
        yield {
            "run_id": run_id,
            "last_number": after + first + len(some),
            "events": f"[{','.join(_shortened(some))}]",
        }


def check_event_row(field: str, given: object) -> EventRow:
    row = check_object(field, given)
    try:
        if row.get("type") in EVENT_TYPES:
            return RunEvent.from_dict(row).to_dict()
        number, kind = check_count("number", row.get("number")), check_id("type", row.get("type"))
        for name, value in row.items():
            check_stored(name, value)
        return {"number": number, "type": kind} | dict(row)
    except ContractError as error:
        part = f"{field}.{error.field}"
        raise ContractError(error.code, part, error.value, error.expected) from None


def are_consecutive(rows: list[EventRow], after: int) -> bool:
    numbers = enumerate(rows, after + 1)
    return all(row["number"] == number and row["type"] != "end" for number, row in numbers)


def _shortened(encoded: list[str]) -> Iterator[str]:
    """A piece that continues the one before it is only its text."""
    last_head = None
    for event in encoded:
        head = found[0] if (found := _PIECE_HEAD.match(event)) else None
        # Within a text each quote is escaped, so this mark can only begin another field.
        is_bare = head and head == last_head and event.find(',"', len(head), -2) < 0
        yield event[len(head) : -1] if head and is_bare else event
        last_head = head


def _spelt_out(events: list[Any]) -> list[Any]:
    for at, event in enumerate(events):
        if not isinstance(event, str):
            continue
        if not (at and isinstance(before := events[at - 1], dict)):
            raise ValueError("a piece continues no event")
        events[at] = {"type": before.get("type"), "message": before.get("message"), "text": event}
    return events
