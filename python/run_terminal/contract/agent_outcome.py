"""`AgentRunOutcome`: the status of a validation or a hand-off (AGENT-OUTCOME rules)."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, get_args

from .checks import check_number, check_object, check_optional_text, check_word
from .terminal import RunStatus

STATUSES: tuple[RunStatus, ...] = get_args(RunStatus)
_TEXT_FIELDS = ("output", "error", "error_category", "agent_name", "run_id")


@dataclass
class AgentRunOutcome:
    """Mutable, and checked only for its status, as programs written for PraisonAI expect."""

    status: RunStatus
    output: str | None = None
    error: str | None = None
    error_category: str | None = None
    elapsed_s: float = 0.0
    agent_name: str | None = None
    run_id: str | None = None
    context: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        check_word("status", self.status, STATUSES)

    def is_success(self) -> bool:
        return self.status == "success"

    def is_failure(self) -> bool:
        return not self.is_success()

    def is_retryable(self) -> bool:
        return self.status in ("timeout", "invalid_output")

    def to_dict(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(AgentRunOutcome)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        row: Any = check_object("outcome", data)
        outcome = cls(row.get("status"))
        for name in _TEXT_FIELDS:
            setattr(outcome, name, check_optional_text(name, row.get(name)))
        if row.get("elapsed_s") is not None:
            outcome.elapsed_s = check_number("elapsed_s", row["elapsed_s"])
        if row.get("context") is not None:
            outcome.context = dict(check_object("context", row["context"]))
        return outcome

    @classmethod
    def success(
        cls,
        output: str,
        elapsed_s: float = 0.0,
        agent_name: str | None = None,
        run_id: str | None = None,
        context: dict[str, Any] | None = None,
    ) -> Self:
        return cls("success", output, None, None, elapsed_s, agent_name, run_id, context)

    @classmethod
    def failure(
        cls,
        error: str,
        error_category: str | None = None,
        elapsed_s: float = 0.0,
        agent_name: str | None = None,
        run_id: str | None = None,
        context: dict[str, Any] | None = None,
    ) -> Self:
        return cls("failure", None, error, error_category, elapsed_s, agent_name, run_id, context)

    @classmethod
    def timeout(
        cls,
        error: str = "Operation timed out",
        elapsed_s: float = 0.0,
        agent_name: str | None = None,
        run_id: str | None = None,
        context: dict[str, Any] | None = None,
    ) -> Self:
        return cls("timeout", None, error, "timeout", elapsed_s, agent_name, run_id, context)

    @classmethod
    def cancelled(
        cls,
        error: str = "Operation was cancelled",
        elapsed_s: float = 0.0,
        agent_name: str | None = None,
        run_id: str | None = None,
        context: dict[str, Any] | None = None,
    ) -> Self:
        return cls("cancelled", None, error, "cancelled", elapsed_s, agent_name, run_id, context)

    @classmethod
    def invalid_output(
        cls,
        error: str,
        elapsed_s: float = 0.0,
        agent_name: str | None = None,
        run_id: str | None = None,
        context: dict[str, Any] | None = None,
    ) -> Self:
        return cls(
            "invalid_output", None, error, "validation", elapsed_s, agent_name, run_id, context
        )
