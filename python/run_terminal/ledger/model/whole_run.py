"""A run together with its history, output and events: what is exported, validated and imported."""

from dataclasses import dataclass, field
from functools import reduce
from math import inf
from typing import Any, Self

from ...contract.checks import check_boolean, check_count, check_optional_id, check_optional_text
from ...contract.errors import ContractError
from ...contract.json_value import check_stored, read_json, same_json
from ...contract.merge import merge_run_terminal
from ...contract.request import Request, stored_requests
from ...contract.terminal import RunTerminal
from ...contract.text import MAX_OUTPUT, quote, storable
from ...contract.usage import size_of
from .event_pages import EventRow, are_consecutive, check_event_row
from .fields import MAX_LEASE_MS, UNTIL_PRUNED_MS
from .journal import Entry, read_journal
from .record import HistoryEntry, RunRecord

# An import never moves a delivery back, since it would then be sent again.
_STAGES = (None, "owed", "parked", "passed", "discarded", "delivered")


@dataclass(frozen=True, slots=True)
class WholeRun:
    record: RunRecord
    history: list[HistoryEntry]
    turn: int | None = None  # Only with a delivery, an input or a journal, whose order it keeps.
    output: str | None = None
    output_cut: bool = False
    output_json: bool = False
    keep_events_ms: int | None = None
    event_count: int = 0
    events: list[EventRow] = field(default_factory=list)
    input: object = None
    passed_to: str | None = None
    requests: tuple[Request, ...] = ()
    progress: object = None
    output_missing: bool = False
    closed_by: str | None = None  # A run that has resumed or overtaken it, and may be pruned.
    journal: list[Entry] = field(default_factory=list)
    has_own_usage: bool = False  # Else its row has only a total, which includes its children's.

    def to_dict(self) -> dict[str, Any]:
        extras: dict[str, object] = {"turn": self.turn, "output": self.output}
        unless_empty = ("output_cut", "output_json", "keep_events_ms", "event_count", "events")
        extras |= {name: getattr(self, name) or None for name in unless_empty}
        extras |= {"input": self.input, "passed_to": self.passed_to}
        extras |= {"requests": list(self.requests) or None, "progress": self.progress}
        extras |= {"output_missing": self.output_missing or None, "closed_by": self.closed_by}
        extras |= {"journal": [each.to_dict() for each in self.journal] or None}
        extras |= {"own_usage": self.record.own_usage.to_dict() if self.has_own_usage else None}
        return (
            self.record.to_dict()
            | {name: value for name, value in extras.items() if value is not None}
            | {"history": [entry.to_dict() for entry in self.history]}
        )

    @classmethod
    def from_dict(cls, row: Any) -> Self:
        """Read an exported row, and refuse one whose parts disagree (LEDGER-15)."""
        record = read_consistent_record(row)
        given = {name: value for name, value in row.items() if value is not None}
        for name, listed in (("history", row.get("history")), ("events", given.get("events", []))):
            if not isinstance(listed, list):
                raise ContractError("not_a_list", name, listed)
        keep = given.get("keep_events_ms")
        run = cls(
            record,
            [HistoryEntry.from_dict(entry) for entry in row["history"]],
            None if row.get("turn") is None else check_count("turn", row["turn"], 0, 2**53 - 1),
            check_optional_text("output", row.get("output")),
            check_boolean("output_cut", given.get("output_cut", False)),
            check_boolean("output_json", given.get("output_json", False)),
            keep
            if keep in (None, UNTIL_PRUNED_MS)
            else check_count("keep_events_ms", keep, 1, MAX_LEASE_MS),
            check_count("event_count", given.get("event_count", 0), 0),
            [
                check_event_row(f"events[{at}]", each)
                for at, each in enumerate(given.get("events", []))
            ],
            check_stored("input", row.get("input")),
            check_optional_id("passed_to", row.get("passed_to")),
            stored_requests(given.get("requests", ())),
            check_stored("progress", row.get("progress")),
            check_boolean("output_missing", given.get("output_missing", False)),
            check_optional_id("closed_by", row.get("closed_by")),
            read_journal(given.get("journal", [])),
            "own_usage" in given,
        )
        run._check_history()
        run._check_output()
        run._check_events()
        return run

    def continues(self, earlier: "WholeRun") -> bool:
        """Whether this is the same run as `earlier`, at the same moment or a later one."""
        now, then = self.record, earlier.record
        if now.erased_at:  # An older export must not bring its texts back.
            return now.created_at == then.created_at and then.key in (None, now.key)
        return (
            now.created_at == then.created_at
            and not then.erased_at
            and (then.started_at is None or _start_of(now) == _start_of(then))
            and then.sealed_at in (None, now.sealed_at)
            and self.history[: len(earlier.history)] == earlier.history
            and then.code in (None, now.code)
            and then.retry_after in (None, now.retry_after)
            and self._has_used_as_much_as(earlier)
            and earlier.output in (None, self.output)
            and self.output_json >= earlier.output_json
            and earlier.event_count in (0, self.event_count)
            and self._has_or_had(earlier.events)
            and then.parent in (None, now.parent)
            and (then.tags in ({}, now.tags) or _has_been_tagged_since(then, now))
            and then.resumes in (None, now.resumes)
            and (earlier.input is None or same_json(earlier.input, self.input))
            and earlier.passed_to in (None, self.passed_to)
            and (earlier.closed_by is None or self.closed_by is not None)
            and (not earlier.requests or same_json(earlier.requests, self.requests))
            and then.replaced_by in (None, now.replaced_by)
            and same_json(self.journal[: len(earlier.journal)], earlier.journal)
            and _STAGES.index(then.delivery) <= _STAGES.index(now.delivery)
        )

    def _has_used_as_much_as(self, earlier: "WholeRun") -> bool:
        """A call under way is unmeasured only until it ends, so that count decides last."""

        def progress(run: WholeRun) -> tuple[object, ...]:
            usage, own = run.record.usage, run.record.own_usage
            used = own if are_own else max(usage, own, key=size_of)
            age = inf if run.record.sealed else len(run.journal) + len(run.events)
            return size_of(used), age, used.unmeasured

        are_own = self.has_own_usage and earlier.has_own_usage
        return progress(earlier) <= progress(self)

    def _has_or_had(self, events: list[EventRow]) -> bool:
        if self.keep_events_ms is None:
            return self.event_count >= len(events)
        return same_json(self.events[: len(events)], events)

    def _check_events(self) -> None:
        if self.events and not (self.keep_events_ms and are_consecutive(self.events, 0)):
            expected = "events that are numbered from 1, without the end, and keep_events_ms"
            raise _inconsistent("events", self.events, expected)
        if self.event_count and not (self.record.sealed and self.event_count >= len(self.events)):
            expected = "a count only in a sealed run, and no less than that of its events"
            raise _inconsistent("event_count", self.event_count, expected)

    def _check_output(self) -> None:
        if self.output_json:
            read_json("output", self.output)
        if self.output_missing and not (self.record.sealed and self.output is None):
            raise _inconsistent("output_missing", True, "true only in a sealed run with no output")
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
    if record.abandoned and not record.sealed:
        raise _inconsistent("abandoned", True, "true only in a sealed run")
    if record.retry_after is not None and not record.sealed:
        raise _inconsistent("retry_after_ms", row["retry_after_ms"], "a value only in a sealed run")
    if record.delivery and not (started and (record.sealed or record.delivery == "owed")):
        expected = "a delivery only in a started run, which stays owed until that is sealed"
        raise _inconsistent("delivery", record.delivery, expected)
    if (error := record.delivery_error) and storable(error) != error:
        raise _inconsistent("delivery_error", error, "text that a ledger can hold (LEDGER-10)")
    if record.owner and not started:
        raise _inconsistent("owner", record.owner, "an owner only in a run that has started")
    is_owned = record.owner and not record.sealed
    if record.phase and not (is_owned and (record.phase == "ending") == bool(record.terminal)):
        expected = "a phase only in an open run with an owner, and `ending` only with a terminal"
        raise _inconsistent("phase", record.phase, expected)
    if record.last_active_at and not is_owned:
        expected = "a value only in an open run with an owner"
        raise _inconsistent("last_active_at", row["last_active_at"], expected)
    return record


def _has_been_tagged_since(then: RunRecord, now: RunRecord) -> bool:
    names, later = then.tags.keys(), now.tags.keys()
    return not then.sealed and (names <= later if now.sealed else names < later)


def _start_of(record: RunRecord) -> tuple[object, ...]:
    return record.started_at, record.key, record.lease_ms


def _brief(terminal: RunTerminal | None) -> str | None:
    if terminal is None:
        return None
    detail = "" if terminal.detail is None else f" ({terminal.detail})"
    return f"{terminal.kind}/{terminal.source}{detail}"


def _inconsistent(field: str, value: object, expected: str) -> ContractError:
    return ContractError("inconsistent_row", field, value, expected)
