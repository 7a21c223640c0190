"""A run's events as a person reads them: pieces joined, and the others as a line each."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..contract.event import RunEvent
from ..contract.json_value import json_text
from ..contract.part import marks_a_block
from ..contract.text import with_whole_pairs


@dataclass(slots=True)
class Passage:
    first: RunEvent
    pieces: list[str] = field(default_factory=list)
    is_retracted: bool = False

    @property
    def text(self) -> str:
        return with_whole_pairs("".join(self.pieces)) or content(self.first) or ""


def passages(events: Iterable[RunEvent]) -> list[Passage]:
    """Messages that stream side by side stay whole, but text after a tool is a new passage."""
    found: dict[object, Passage] = {}
    retracted, latest_step = set(), 0
    for event in events:
        if event.type == "retract":
            retracted.add(event.message)
        elif event.text is not None:
            place = (event.type, event.message, latest_step)
            found.setdefault(place, Passage(event)).pieces.append(event.text)
        elif event.type != "end" and not _only_frames_a_passage(event):
            found[event.number] = Passage(event)
            if event.type in ("tool_call", "tool_result", "child"):
                latest_step = event.number
    for each in found.values():
        each.is_retracted = each.first.message in retracted
    return list(found.values())


def _only_frames_a_passage(event: RunEvent) -> bool:
    if event.type != "part":
        return False
    is_input = event.value.get("type") in ("tool-input-start", "tool-input-delta")
    return is_input or marks_a_block(event.value)


def heading(event: RunEvent) -> str:
    match event.type:
        case "tool_call":
            return f"tool call {event.id}: {event.name}"
        case "tool_result":
            return f"tool {'result' if event.error is None else 'error'} {event.id}:"
        case "retract":
            return f"message {event.message} is retracted"
        case "data":
            return f"data {event.name}:"
        case "part":
            return "part:"
        case "child":
            return f"child {event.id} began"
    return event.type


def content(event: RunEvent) -> str | None:
    """What a user, a model or a tool put into an event that is no piece, as JSON."""
    result = event.output if event.error is None else event.error
    values = {"tool_call": event.input, "tool_result": result}
    values |= {"data": event.value, "part": event.value}
    return json_text(values[event.type]) if event.type in values else None
