"""A stored run and its history, and their form as a ledger row (LEDGER-13)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Self, get_args

from ...contract.checks import (
    check_boolean,
    check_count,
    check_duration,
    check_id,
    check_object,
    check_optional_id,
    check_optional_text,
    check_word,
)
from ...contract.errors import ContractError
from ...contract.outcome import RunOutcome, read_retry_after, reason_and_error, usage_and_wait
from ...contract.project import ending_of
from ...contract.resolve import Observation
from ...contract.terminal import STATUS_OF_KIND, RunStatus, RunTerminal, collapse
from ...contract.times import format_time, parse_time, to_milliseconds
from ...contract.usage import NO_USAGE, Usage
from .tags import Tags, check_tags

MAX_LEASE_MS = 365 * 24 * 60 * 60 * 1000

DeliveryState = Literal["owed", "parked", "delivered", "discarded", "passed"]
DELIVERY_STATES: tuple[DeliveryState, ...] = get_args(DeliveryState)
RunPhase = Literal["queued", "working", "paused", "ending"]
_PHASES: tuple[RunPhase, ...] = get_args(RunPhase)


@dataclass(frozen=True, slots=True)
class RunRecord:
    """A run as the ledger held it when it answered."""

    run_id: str
    key: str | None
    terminal: RunTerminal | None
    created_at: datetime
    started_at: datetime | None
    updated_at: datetime
    sealed_at: datetime | None
    lease_ms: int | None
    lease_expires_at: datetime | None
    code: str | None = None
    parent: str | None = None
    tags: Tags = field(default_factory=dict, hash=False)
    delivery: DeliveryState | None = None
    attempts: int = 0
    delivery_error: str | None = None
    usage: Usage = field(default=NO_USAGE, repr=False)
    retry_after: float | None = None
    resumes: str | None = None
    owner: str | None = None
    phase: RunPhase | None = None
    last_active_at: datetime | None = None
    outcome: RunOutcome | None = field(default=None, compare=False, repr=False)  # If asked for.
    abandoned: bool = False
    erased_at: datetime | None = None

    def __setstate__(self, fields: list[Any]) -> None:
        RunRecord.__init__(self, *fields)  # An older pickle has fewer of them.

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
        extras = {
            "code": self.code,
            "parent": self.parent,
            "tags": dict(self.tags),
            "delivery": self.delivery,
            "attempts": self.attempts,
            "delivery_error": self.delivery_error,
            "resumes": self.resumes,
            "owner": self.owner,
            "phase": self.phase,
            "last_active_at": self.last_active_at and format_time(self.last_active_at),
            "abandoned": self.abandoned,
            "erased_at": self.erased_at and format_time(self.erased_at),
        }
        return (
            {
                "run_id": self.run_id,
                "key": self.key,
                "terminal": self.terminal and self.terminal.to_dict(),
                "status": self.status,
                "sealed": self.sealed,
                "created_at": format_time(self.created_at),
                "started_at": self.started_at and format_time(self.started_at),
                "updated_at": format_time(self.updated_at),
                "sealed_at": self.sealed_at and format_time(self.sealed_at),
                "lease_ms": self.lease_ms,
                "lease_expires_at": self.lease_expires_at and format_time(self.lease_expires_at),
            }
            | {name: value for name, value in extras.items() if value}
            | usage_and_wait(self.usage, self.retry_after)
        )

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read a ledger row. `status` and `sealed` are derived, so only their form is checked."""
        row = check_object("row", data)

        def optional_time(name: str) -> datetime | None:
            return None if row.get(name) is None else parse_time(name, row[name])

        run_id = check_id("run_id", row.get("run_id"))
        key = None if row.get("key") is None else check_id("key", row["key"])
        terminal = None if row.get("terminal") is None else RunTerminal.from_dict(row["terminal"])
        if row.get("status") is not None:
            check_word("status", row["status"], tuple(STATUS_OF_KIND.values()))
        check_boolean("sealed", row.get("sealed"))
        return cls(
            run_id,
            key,
            terminal,
            parse_time("created_at", row.get("created_at")),
            optional_time("started_at"),
            parse_time("updated_at", row.get("updated_at")),
            optional_time("sealed_at"),
            _check_lease(row.get("lease_ms")),
            optional_time("lease_expires_at"),
            check_optional_id("code", row.get("code")),
            check_optional_id("parent", row.get("parent")),
            check_tags(row.get("tags")),
            check_delivery(row.get("delivery")),
            0 if row.get("attempts") is None else check_count("attempts", row["attempts"], 0),
            check_optional_text("delivery_error", row.get("delivery_error")),
            NO_USAGE if row.get("usage") is None else Usage.from_dict(row["usage"]),
            read_retry_after(row.get("retry_after_ms")),
            check_optional_id("resumes", row.get("resumes")),
            check_optional_id("owner", row.get("owner")),
            None if row.get("phase") is None else check_word("phase", row["phase"], _PHASES),
            optional_time("last_active_at"),
            abandoned=row.get("abandoned") is not None
            and check_boolean("abandoned", row["abandoned"]),
            erased_at=optional_time("erased_at"),
        )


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


def check_delivery(value: object) -> DeliveryState | None:
    return None if value is None else check_word("delivery", value, DELIVERY_STATES)


def to_lease_ms(name: str, seconds: float) -> int:
    return int(min(max(check_duration(name, seconds) * 1000, 1), MAX_LEASE_MS) + 0.5)


def _check_lease(value: Any) -> int | None:
    if value is None:
        return None
    if type(value) not in (int, float) or not 1 <= value <= MAX_LEASE_MS or value % 1:
        raise ContractError("invalid_duration", "lease_ms", value)
    return int(value)
