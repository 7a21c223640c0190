"""Our own form: the events as they are, without what a browser should not see (SSE-3)."""

from collections.abc import Sequence
from dataclasses import replace

from ..contract.event import RunEvent
from ..contract.outcome import RunOutcome
from ..contract.part import marks_a_block
from ..contract.project import PAUSES, explain, name_ending, told_code
from .encoder import STREAM_FAILED, UNREADABLE, Chunk, Encoder, PausedRun, with_plain_output

_REQUEST_KEYS = ("id", "kind", "message", "value", "tool_call_id", "tool", "input", "cut")


class EventsEncoder(Encoder):
    def start(self, earlier: Sequence[PausedRun]) -> list[Chunk]:
        return []

    def add(self, event: RunEvent) -> list[Chunk]:
        if event.outcome:
            return [{"number": event.number, "type": "end", "outcome": self._row(event.outcome)}]
        if event.type == "part":
            return self._carry(event)
        if event.type == "reasoning" and not self._options.reasoning:
            return []
        if event.type in ("tool_call", "tool_result") and not self._options.tools:
            return []
        if event.type == "child" and not self._options.internals:
            return []
        if event.error is not None:
            event = replace(event, error=self._explain_tool(event.error))
        return [event.to_dict()]

    def fail(self) -> list[Chunk]:
        return [{"type": "error", "code": STREAM_FAILED, "error": UNREADABLE}]

    def _carry(self, event: RunEvent) -> list[Chunk]:
        part = self._part_in(event.value)
        if not part or (part["type"].startswith("tool-") and not self._options.tools):
            return []
        if marks_a_block(part) and not self._options.internals:
            return []
        return [event.to_dict() | {"value": self._without_internals(part)}]

    def _row(self, outcome: RunOutcome) -> Chunk:
        outcome, errors = with_plain_output(outcome), self._options.errors
        if not self._options.internals:
            outcome = _without_internals(outcome)
        row = replace(outcome, code=told_code(outcome, errors=errors)).to_dict()
        if row["error"] is not None:
            row["error"] = explain(outcome, errors=errors)
        if row["terminal"] and not errors:
            row["terminal"] = row["terminal"] | {"detail": None}
        if usage := self._usage(outcome):
            row["usage"] = usage
        return row


def _without_internals(outcome: RunOutcome) -> RunOutcome:
    """A result that is no answer is the work's own state, such as the messages to resume from."""
    ending = name_ending(outcome)
    if ending in PAUSES or (outcome.output_json and ending != "completed"):
        outcome = replace(outcome, output=None, output_json=False, output_cut=False)
    requests = outcome.requests if ending == "input_required" else ()
    asked = ({key: each[key] for key in _REQUEST_KEYS if key in each} for each in requests)
    calls = outcome.unfinished_tools  # That of a child begins with the child's id.
    calls = calls and tuple(each.rpartition("/")[2] for each in calls)
    return replace(outcome, requests=tuple(asked), unfinished_tools=calls)
