"""`RunOutcome`: what a host needs to know to act on a finished run (OUTCOME rules)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from .checks import check_object, check_optional_text, check_word
from .redact import redact
from .terminal import RunTerminal, check_terminal
from .thrown import message_of, reason_of

TerminalReason = Literal["completed", "hard_timeout", "cancelled", "aborted", "failed"]

REASONS: tuple[TerminalReason, ...] = get_args(TerminalReason)
SHUTDOWN = RunTerminal("aborted", "external", "shutdown")


@dataclass(frozen=True, slots=True)
class RunOutcome:
    """Why a run ended, its full or partial output, and its error with secrets masked."""

    reason: TerminalReason
    output: str | None = None
    error: str | None = None
    terminal: RunTerminal | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        check_word("reason", self.reason, REASONS)
        if error := check_optional_text("error", self.error):
            object.__setattr__(self, "error", redact(error))
        if self.terminal is not None:
            object.__setattr__(self, "terminal", mask_failure(check_terminal(self.terminal)))

    @property
    def succeeded(self) -> bool:
        return self.reason == "completed"

    @classmethod
    def completed(cls, output: str | None = None) -> Self:
        return cls("completed", output)

    @classmethod
    def from_exception(cls, exc: BaseException, output: str | None = None) -> Self:
        """Judge an exception by its own type, never by its causes."""
        reason = reason_of(exc)
        return cls(reason, output, message_of(exc) if reason == "failed" else None)

    @classmethod
    def from_terminal(cls, terminal: RunTerminal, output: str | None = None) -> Self:
        reason = _reason_of_terminal(check_terminal(terminal))
        if reason != "failed":
            return cls(reason, output, terminal=terminal)
        return cls(
            reason, output, terminal.detail or f"{terminal.kind}/{terminal.source}", terminal
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "reason": self.reason,
            # Checked only here: work that returns some other value has still completed.
            "output": check_optional_text("output", self.output),
            "error": self.error,
            "terminal": self.terminal and self.terminal.to_dict(),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        row = check_object("outcome", data)
        return cls(
            check_word("reason", row.get("reason"), REASONS),
            check_optional_text("output", row.get("output")),
            check_optional_text("error", row.get("error")),
            None if row.get("terminal") is None else RunTerminal.from_dict(row["terminal"]),
        )


def mask_failure(terminal: RunTerminal) -> RunTerminal:
    """Redact a detail that may quote an error. Any other detail is the user's own words."""
    if terminal.detail and (terminal.kind == "failed" or terminal.source == "provider"):
        return RunTerminal(terminal.kind, terminal.source, redact(terminal.detail))
    return terminal


def _reason_of_terminal(terminal: RunTerminal) -> TerminalReason:
    if terminal.kind == "ok":
        return "completed"
    if terminal.kind == "aborted":
        return "aborted" if terminal == SHUTDOWN else "cancelled"
    if terminal.kind == "timeout" and terminal.source == "run_budget":
        return "hard_timeout"
    return "failed"
