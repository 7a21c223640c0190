"""`RunEvent`: one thing that a run said or did (EVENT rules)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from .checks import check_count, check_id, check_object, check_word
from .errors import ContractError
from .json_value import check_stored
from .outcome import RunOutcome

EventType = Literal[
    "text", "reasoning", "tool_call", "tool_result", "retract", "data", "part", "child", "end"
]

EVENT_TYPES: tuple[EventType, ...] = get_args(EventType)

_FIELDS = {
    "text": ("message", "text"),
    "reasoning": ("message", "text"),
    "tool_call": ("message", "id", "name", "input"),
    "tool_result": ("id", "output"),
    "retract": ("message",),
    "data": ("name", "value"),
    "part": ("message", "value"),
    "child": ("id",),
    "end": ("outcome",),
}


@dataclass(frozen=True)
class RunEvent:
    """The fields that its type does not have are None."""

    number: int
    type: EventType
    message: int | None = None
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    output: Any = None
    error: str | None = None
    cut: bool = False  # A tool's output that was too long, and is now the start of its text.
    value: Any = None
    outcome: RunOutcome | None = None

    def to_dict(self) -> dict[str, Any]:
        row: dict[str, Any] = {"number": self.number, "type": self.type}
        for name in _fields_of(self.type, self.message, self.error):
            row[name] = getattr(self, name)
        if self.outcome:
            row["outcome"] = self.outcome.to_dict()
        return row | {"cut": True} if self.cut else row

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        row = check_object("event", data)
        number = check_count("number", row.get("number"))
        kind = check_word("type", row.get("type"), EVENT_TYPES)
        names = _fields_of(kind, row.get("message"), row.get("error"))
        fields = {name: _CHECKS[name](name, row.get(name)) for name in names}
        if kind == "part":
            check_object("value", fields["value"])
        if kind == "tool_result" and row.get("cut") is True:
            fields["cut"] = True
        event = object.__new__(cls)  # `__init__` would take longer than all else in reading it.
        vars(event).update(fields, number=number, type=kind)
        return event

    def __repr__(self) -> str:
        names = ("number", "type", *_fields_of(self.type, self.message, self.error))
        shown = [f"{name}={getattr(self, name)!r}" for name in (*names, *["cut"] * self.cut)]
        return f"RunEvent({', '.join(shown)})"


def output_of(events: Iterable[tuple[str, int | None, str | None]]) -> str | None:
    """From each event's type, message and text. Messages are numbered in the order of beginning."""
    pieces, retracted = defaultdict[Any, list[Any]](list), set()
    for kind, message, text in events:
        if kind == "text":
            pieces[message].append(text)
        elif kind == "retract":
            retracted.add(message)
    texts = ("".join(pieces[message]) for message in sorted(pieces.keys() - retracted))
    return "\n\n".join(filter(None, texts)) or None


def check_text(field: str, value: object) -> str:
    if not isinstance(value, str):
        raise ContractError("not_text", field, value)
    return value


def _fields_of(kind: str, message: object, error: object) -> tuple[str, ...]:
    if kind == "part" and message is None:
        return ("value",)
    return ("id", "error") if kind == "tool_result" and error is not None else _FIELDS[kind]


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "message": check_count,
    "text": check_text,
    "error": check_text,
    "id": check_id,
    "name": check_id,
    "input": check_stored,
    "output": check_stored,
    "value": check_stored,
    "outcome": lambda _, row: RunOutcome.from_dict(row),
}
