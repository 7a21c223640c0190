"""What the encoders of all protocols share: their options, and what a user is told."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..contract.event import RunEvent
from ..contract.outcome import RunOutcome
from ..contract.project import name_ending

Chunk = dict[str, Any]

STREAM_FAILED = "stream_failed"
UNREADABLE = "The rest of the reply could not be read."
_SENTENCES = {
    "aborted": "The server shut down before the reply was complete.",
    "content_filtered": "The reply was blocked by a content filter.",
    "guardrail": "The reply was blocked by a safety check.",
    "hard_timeout": "The reply took too long.",
    "idle_timeout": "The reply stalled.",
    "length_truncated": "The reply was cut off because it was too long.",
    "rate_limited": "The model is busy. Try again in a moment.",
    "refused": "The model declined to answer.",
    "token_budget": "The reply used up its budget.",
}


@dataclass(frozen=True)
class Options:
    reasoning: bool = True
    tools: bool = True
    errors: bool = False
    continues: bool = False
    thread_id: str | None = None
    run_id: str | None = None


@dataclass(frozen=True)
class PausedRun:
    """An earlier run of the same reply, and the answers to its requests by their ids."""

    run_id: str
    events: Sequence[RunEvent]
    answers: Mapping[str, Any]


def ending_of(outcome: RunOutcome) -> str:
    """To `project` a spent budget is a timeout, which would mislead a user."""
    is_spent = (outcome.reason, outcome.code) == ("hard_timeout", "token_budget")
    return "token_budget" if is_spent else name_ending(outcome)


class Encoder(ABC):
    def __init__(self, run_id: str, options: Options) -> None:
        self._run_id = run_id
        self._options = options

    @abstractmethod
    def start(self, earlier: Sequence[PausedRun]) -> list[Chunk]: ...

    @abstractmethod
    def add(self, event: RunEvent) -> list[Chunk]: ...

    @abstractmethod
    def fail(self) -> list[Chunk]:
        """In place of the `end`, when the events cannot be read."""

    def _explain(self, outcome: RunOutcome) -> str:
        if self._options.errors and outcome.error:
            return outcome.error
        return _SENTENCES.get(ending_of(outcome), "The reply could not be completed.")

    def _explain_tool(self, error: str) -> str:
        return error if self._options.errors else "The tool failed."
