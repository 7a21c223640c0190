"""What became of each call of a tool, from a run's events and the marks in its journal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from ..contract.event import RunEvent
from ..contract.project import DID_NOT_RUN, MAY_HAVE_RUN
from ..contract.times import parse_time
from ..ledger.model.record import RunRecord
from .open_runs import has_lost_its_owner

Fate = Literal[
    "gave a result",
    "failed",
    "running",
    "not begun",
    "asked for input",
    "did not run",
    "may have taken effect",
    "no result on record",  # Its work does not write tools down.
]

_FATE_OF_ERROR: dict[object, Fate] = {
    None: "gave a result",
    MAY_HAVE_RUN: "may have taken effect",
    DID_NOT_RUN: "did not run",
}


class ToolUse(NamedTuple):
    id: str
    name: str | None  # Only the events have it.
    began_at: datetime | None
    fate: Fate


@dataclass(slots=True)
class _Call:
    id: str
    name: str | None = None
    began_at: datetime | None = None
    result: RunEvent | None = None


def tools_of(
    record: RunRecord,
    trail: Mapping[str, Any],
    events: Sequence[RunEvent],
    requests: Iterable[Mapping[str, Any]],
) -> list[ToolUse]:
    asked_about = {each.get("tool_call_id") for each in requests}
    unfinished = record.unfinished_tools
    moved_at = parse_time("at", trail["owners"][-1]["at"]) if trail["owners"] else None
    calls = _calls(trail["tools"], events)
    latest = {call.id: call for call in calls}

    def fate_of(call: _Call) -> Fate:
        if call.result:
            return _FATE_OF_ERROR.get(call.result.error, "failed")
        if call.id in (unfinished or ()) and (call.began_at or latest[call.id] is call):
            is_cut_off = moved_at and call.began_at and call.began_at < moved_at
            is_over = record.sealed or is_cut_off or has_lost_its_owner(record)
            return "may have taken effect" if is_over else "running"
        if call.began_at:
            return "gave a result"
        if call.id in asked_about:
            return "asked for input"
        if unfinished is None:
            return "no result on record"
        return "did not run" if record.sealed else "not begun"

    calls += [_Call(id) for id in dict.fromkeys(unfinished or ()) if id not in latest]  # Erased.
    latest = {call.id: call for call in calls}
    return [ToolUse(call.id, call.name, call.began_at, fate_of(call)) for call in calls]


def _calls(marks: Iterable[Mapping[str, Any]], events: Sequence[RunEvent]) -> list[_Call]:
    """Some providers use one id in every round, so a mark or a result is for its latest call."""
    steps: list[tuple[float, Any]] = [(each.number, each) for each in events if each.id]
    steps += [(mark["events"] + 0.5, mark) for mark in marks if not mark["released"]]
    calls, latest = list[_Call](), dict[str, _Call]()

    def new_call(id: str, name: str | None) -> _Call:
        calls.append(call := _Call(id, name))
        latest[id] = call
        return call

    for _, step in sorted(steps, key=lambda each: each[0]):
        if not isinstance(step, RunEvent):
            call = latest.get(step["id"])
            if not call or call.result or call.began_at:
                call = new_call(step["id"], call.name if call else None)
            call.began_at = parse_time("at", step["at"])
        elif step.type == "tool_call" and step.id:
            new_call(step.id, step.name)
        elif step.type == "tool_result" and step.id:
            (latest.get(step.id) or new_call(step.id, None)).result = step
    return calls
