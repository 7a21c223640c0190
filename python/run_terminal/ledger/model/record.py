"""A stored run and its history, and their form as a ledger row (LEDGER-13)."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any, Self

from ...contract.checks import (
    check_boolean,
    check_id,
    check_object,
    check_optional_id,
    check_word,
)
from ...contract.outcome import RunOutcome, reason_and_error
from ...contract.project import ending_of
from ...contract.resolve import Observation
from ...contract.terminal import STATUS_OF_KIND, RunStatus, RunTerminal, collapse
from ...contract.times import parse_time, to_milliseconds
from ...contract.usage import NO_USAGE, Usage
from .fields import FIELDS, DeliveryState, RunPhase
from .tags import Tags


@dataclass(frozen=True, slots=True)
class RunRecord:
    """A run as the ledger held it when it answered."""

    run_id: str
    key: str | None
    terminal: RunTerminal | None
    _: KW_ONLY
    created_at: datetime
    started_at: datetime | None = None
    updated_at: datetime
    sealed_at: datetime | None = None
    lease_ms: int | None = None
    lease_expires_at: datetime | None = None
    code: str | None = None
    parent: str | None = None
    tags: Tags = field(default_factory=dict, hash=False)
    delivery: DeliveryState | None = None
    attempts: int = 0
    delivery_error: str | None = None
    usage: Usage = field(default=NO_USAGE, repr=False)  # With its descendants'.
    own_usage: Usage = field(default=NO_USAGE, repr=False)
    retry_after: float | None = None
    resumes: str | None = None
    owner: str | None = None
    phase: RunPhase | None = None
    last_active_at: datetime | None = None
    outcome: RunOutcome | None = field(default=None, compare=False, repr=False)  # If asked for.
    abandoned: bool = False
    erased_at: datetime | None = None
    work: str | None = None  # The name under which it was submitted.
    attempt: int | None = None  # Once it has changed owners.
    replaced_by: str | None = None
    tools_begun: int = 0
    unfinished_tools: tuple[str, ...] | None = None

    @property
    def status(self) -> RunStatus | None:
        return collapse(self.terminal) if self.terminal else None

    @property
    def ending(self) -> str | None:
        """The one word of PROJECT-1, once the run has a terminal."""
        terminal = self.terminal
        return ending_of(reason_and_error(terminal)[0], terminal, self.code) if terminal else None

    @property
    def sealed(self) -> bool:
        return self.sealed_at is not None

    @property
    def duration_ms(self) -> int | None:
        """From the start to the seal."""
        if self.started_at and self.sealed_at and self.sealed_at >= self.started_at:
            return to_milliseconds(self.sealed_at) - to_milliseconds(self.started_at)
        return None

    def to_dict(self) -> dict[str, Any]:
        row = {
            "run_id": self.run_id,
            "key": self.key,
            "terminal": self.terminal and self.terminal.to_dict(),
            "status": self.status,
            "sealed": self.sealed,
        }
        for each in FIELDS:
            value = getattr(self, each.attribute)
            if (value != self.usage) if each.name == "own_usage" else each.is_set(value):
                row[each.name] = each.form.to_json(value)
            elif each.presence != "optional":
                row[each.name] = None
        return row

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read a ledger row. `status` and `sealed` are derived, so only their form is checked."""
        row = check_object("row", data)
        run_id, key = (
            check_id("run_id", row.get("run_id")),
            check_optional_id("key", row.get("key")),
        )
        terminal = None if row.get("terminal") is None else RunTerminal.from_dict(row["terminal"])
        if row.get("status") is not None:
            check_word("status", row["status"], tuple(STATUS_OF_KIND.values()))
        check_boolean("sealed", row.get("sealed"))
        values: dict[str, Any] = {
            each.attribute: each.form.from_json(each.name, row.get(each.name))
            for each in FIELDS
            if row.get(each.name) is not None or each.presence == "required"
        }
        values.setdefault("own_usage", values.get("usage", NO_USAGE))
        return cls(run_id, key, terminal, **values)


@dataclass(frozen=True, slots=True)
class HistoryEntry(Observation):
    """An observation as the ledger took it. A `late` one came after the seal: it has no say."""

    at: datetime
    late: bool = False

    def to_dict(self) -> dict[str, Any]:
        return Observation.to_dict(self) | {"late": self.late}

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> "HistoryEntry":
        terminal, at = RunTerminal.from_dict(data), parse_time("at", data.get("at"))
        return HistoryEntry(terminal, at, check_boolean("late", data.get("late")))
