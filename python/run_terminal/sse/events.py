"""Our own form: the events as they are, without what a browser should not see (SSE-3)."""

from collections.abc import Sequence
from dataclasses import replace

from ..contract.event import RunEvent
from ..contract.outcome import RunOutcome
from .encoder import STREAM_FAILED, UNREADABLE, Chunk, Encoder, PausedRun


class EventsEncoder(Encoder):
    def start(self, earlier: Sequence[PausedRun]) -> list[Chunk]:
        return []

    def add(self, event: RunEvent) -> list[Chunk]:
        if event.outcome:
            return [{"number": event.number, "type": "end", "outcome": self._row(event.outcome)}]
        if event.type == "reasoning" and not self._options.reasoning:
            return []
        if event.type in ("tool_call", "tool_result") and not self._options.tools:
            return []
        error = {} if event.error is None else {"error": self._explain_tool(event.error)}
        return [event.to_dict() | error]

    def fail(self) -> list[Chunk]:
        return [{"type": "error", "code": STREAM_FAILED, "error": UNREADABLE}]

    def _row(self, outcome: RunOutcome) -> Chunk:
        if not (outcome.output_json or isinstance(outcome.output, str)):
            outcome = replace(outcome, output=None)  # A result that only its caller can have.
        row = outcome.to_dict()
        if row["error"] is not None:
            row["error"] = self._explain(outcome)
        if row["terminal"] and not self._options.errors:
            row["terminal"] = row["terminal"] | {"detail": None}
        return row
