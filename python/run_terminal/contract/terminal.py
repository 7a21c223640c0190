"""`RunTerminal`: one observer's report of how a run ended (TERMINAL rules)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from .errors import ContractError, unknown_word

TerminalKind = Literal["ok", "failed", "timeout", "aborted"]
TerminalSource = Literal["completion", "idle", "run_budget", "external", "provider", "superseded"]
RunStatus = Literal["success", "failure", "timeout", "cancelled", "invalid_output"]

KINDS: tuple[TerminalKind, ...] = get_args(TerminalKind)
SOURCES: tuple[TerminalSource, ...] = get_args(TerminalSource)

STRENGTH = {"ok": 0, "failed": 1, "timeout": 2, "aborted": 3}
STICKY_SOURCES = frozenset({"run_budget", "external", "superseded"})
STATUS_OF_KIND: dict[str, RunStatus] = {
    "ok": "success",
    "failed": "failure",
    "timeout": "timeout",
    "aborted": "cancelled",
}


@dataclass(frozen=True, slots=True, init=False)
class RunTerminal:
    """How a run ended (`kind`), who says so (`source`), and any words on why (`detail`)."""

    kind: TerminalKind
    source: TerminalSource
    detail: str | None = None

    def __init__(
        self, kind: TerminalKind, source: TerminalSource, detail: str | None = detail
    ) -> None:
        if kind not in KINDS:
            raise unknown_word("kind", kind, KINDS)
        if source not in SOURCES:
            raise unknown_word("source", source, SOURCES)
        if detail is not None and not isinstance(detail, str):
            raise ContractError("not_text", "detail", detail)
        _set_kind(self, kind)
        _set_source(self, source)
        _set_detail(self, detail)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "source": self.source, "detail": self.detail}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read a stored terminal. Unknown keys are ignored; unknown words are refused."""
        row: Any = data
        try:
            return cls(row.get("kind"), row.get("source"), row.get("detail"))
        except AttributeError:
            raise ContractError("not_an_object", "terminal", data) from None


# The slots' own setters: a frozen dataclass's usual way in costs more than all the checks.
_set_kind, _set_source, _set_detail = (vars(RunTerminal)[f].__set__ for f in RunTerminal.__slots__)


def is_sticky(outcome: RunTerminal) -> bool:
    """Whether this terminal, once recorded, is final."""
    try:
        return outcome.source in STICKY_SOURCES
    except AttributeError:
        raise not_a_terminal(outcome) from None


def collapse(outcome: RunTerminal) -> RunStatus:
    """The terminal's plain status, without its attribution."""
    try:
        return STATUS_OF_KIND[outcome.kind]
    except AttributeError:
        raise not_a_terminal(outcome) from None


def check_terminal(value: object) -> RunTerminal:
    if not isinstance(value, RunTerminal):
        raise not_a_terminal(value)
    return value


def not_a_terminal(value: object) -> ContractError:
    return ContractError("not_a_terminal", "terminal", value)
