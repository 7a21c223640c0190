"""A run together with its history and its output: what is exported, validated and imported."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

from ...contract.checks import check_boolean, check_count, check_optional_text
from ...contract.errors import ContractError
from ...contract.merge import merge_run_terminal
from ...contract.terminal import RunTerminal
from ...contract.text import MAX_OUTPUT, quote, storable
from .record import HistoryEntry, RunRecord

# An import never moves a delivery back, since it would then be sent again.
_STAGES = (None, "owed", "parked", "discarded", "delivered")


@dataclass(frozen=True, slots=True)
class WholeRun:
    record: RunRecord
    history: list[HistoryEntry]
    turn: int | None = None  # Only with a delivery, whose order it keeps.
    output: str | None = None
    output_cut: bool = False

    def to_dict(self) -> dict[str, Any]:
        extras = {"turn": self.turn, "output": self.output, "output_cut": self.output_cut or None}
        return (
            self.record.to_dict()
            | {name: value for name, value in extras.items() if value is not None}
            | {"history": [entry.to_dict() for entry in self.history]}
        )

    @classmethod
    def from_dict(cls, row: Any) -> Self:
        """Read an exported row, and refuse one whose parts disagree (LEDGER-15)."""
        record = read_consistent_record(row)
        if not isinstance(row.get("history"), list):
            raise ContractError("not_a_list", "history", row.get("history"))
        run = cls(
            record,
            [HistoryEntry.from_dict(entry) for entry in row["history"]],
            None if row.get("turn") is None else check_count("turn", row["turn"], 0, 2**53 - 1),
            check_optional_text("output", row.get("output")),
            row.get("output_cut") is not None and check_boolean("output_cut", row["output_cut"]),
        )
        run._check_history()
        run._check_output()
        return run

    def continues(self, earlier: "WholeRun") -> bool:
        """Whether this is the same run as `earlier`, at the same moment or a later one."""
        now, then = self.record, earlier.record
        return (
            now.created_at == then.created_at
            and (then.started_at is None or _start_of(now) == _start_of(then))
            and then.sealed_at in (None, now.sealed_at)
            and self.history[: len(earlier.history)] == earlier.history
            and then.code in (None, now.code)
            and earlier.output in (None, self.output)
            and then.parent in (None, now.parent)
            and then.tags in ({}, now.tags)
            and _STAGES.index(then.delivery) <= _STAGES.index(now.delivery)
        )

    def _check_output(self) -> None:
        if self.output is None:
            if self.output_cut:
                raise _inconsistent("output_cut", True, "true only with an output")
        elif not self.record.sealed or storable(self.output, MAX_OUTPUT) != self.output:
            raise _inconsistent("output", self.output, "text that a sealed run can hold (MEMORY-4)")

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
    if record.code and not record.sealed:
        raise _inconsistent("code", record.code, "a code only in a sealed run")
    if record.delivery and not (started and (record.sealed or record.delivery == "owed")):
        expected = "a delivery only in a started run, which stays owed until that is sealed"
        raise _inconsistent("delivery", record.delivery, expected)
    if (error := record.delivery_error) and storable(error) != error:
        raise _inconsistent("delivery_error", error, "text that a ledger can hold (LEDGER-10)")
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
