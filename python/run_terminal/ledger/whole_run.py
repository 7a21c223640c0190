"""A run together with its history: what is exported, validated and imported."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

from ..contract.errors import ContractError
from ..contract.merge import merge_run_terminal
from ..contract.terminal import RunTerminal
from ..contract.text import quote, storable
from .record import HistoryEntry, RunRecord


@dataclass(frozen=True, slots=True)
class WholeRun:
    record: RunRecord
    history: list[HistoryEntry]

    def to_dict(self) -> dict[str, Any]:
        return self.record.to_dict() | {"history": [entry.to_dict() for entry in self.history]}

    @classmethod
    def from_dict(cls, row: Any) -> Self:
        """Read an exported row, and refuse one whose parts disagree (LEDGER-15)."""
        record = read_consistent_record(row)
        if not isinstance(row.get("history"), list):
            raise ContractError("not_a_list", "history", row.get("history"))
        run = cls(record, [HistoryEntry.from_dict(entry) for entry in row["history"]])
        run._check_history()
        return run

    def continues(self, earlier: "WholeRun") -> bool:
        """Whether this is the same run as `earlier`, at the same moment or a later one."""
        now, then = self.record, earlier.record
        return (
            now.created_at == then.created_at
            and (then.started_at is None or _start_of(now) == _start_of(then))
            and then.sealed_at in (None, now.sealed_at)
            and self.history[: len(earlier.history)] == earlier.history
        )

    def _check_history(self) -> None:
        late = [entry.late for entry in self.history]
        if late != sorted(late) or (any(late) and not self.record.sealed):
            raise _inconsistent("history", late, "late entries only after a seal")
        for entry in self.history:
            if (detail := entry.terminal.detail) and storable(detail) != detail:
                raise _inconsistent("detail", detail, "text that a ledger can hold (LEDGER-10)")
        nothing: RunTerminal | None = None
        on_time = (entry.terminal for entry in self.history if not entry.late)
        folded = reduce(merge_run_terminal, on_time, nothing)
        if folded != self.record.terminal:
            expected = f"{quote(_brief(folded))}, which is the fold of the history"
            raise _inconsistent("terminal", _brief(self.record.terminal), expected)


def read_consistent_record(row: Any) -> RunRecord:
    """The part of LEDGER-15 that needs no history."""
    record = RunRecord.from_dict(row)
    if row.get("status") != record.status:
        expected = f"{quote(record.status)}, which follows from the terminal"
        raise _inconsistent("status", row.get("status"), expected)
    if row["sealed"] != record.sealed or (record.sealed and record.terminal is None):
        expected = "true exactly when there is a sealed_at, and then also a terminal"
        raise _inconsistent("sealed", row["sealed"], expected)
    started = record.started_at is not None
    if (record.lease_ms is not None) != started:
        raise _inconsistent("lease_ms", record.lease_ms, "a value exactly when the run has started")
    if (record.lease_expires_at is not None) != (started and not record.sealed):
        expected = "a value exactly when the run has started and is open"
        raise _inconsistent("lease_expires_at", row.get("lease_expires_at"), expected)
    return record


def _start_of(record: RunRecord) -> tuple[object, ...]:
    return record.started_at, record.key, record.lease_ms


def _brief(terminal: RunTerminal | None) -> str | None:
    if terminal is None:
        return None
    detail = "" if terminal.detail is None else f" ({terminal.detail})"
    return f"{terminal.kind}/{terminal.source}{detail}"


def _inconsistent(field: str, value: object, expected: str) -> ContractError:
    return ContractError("inconsistent_row", field, value, expected)
