"""Signals one run, or the open runs of a key, and tells whether that decided any ending."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ....contract.terminal import RunTerminal
from ...model.record import RunRecord
from ...model.signals import as_stored
from ...stores.store import Answers, Row, Step
from ..leases import seal_expired
from ..rows import read_each, to_record
from .signal import Member, in_rounds, to_member
from .write import Answer, Standings, Write, Written


@dataclass(slots=True)
class StopWrite(Write):
    run_id: str | None
    key: str | None
    terminal: RunTerminal
    age_ms: int | None = None  # Only for a repeat: the time since it was asked for.
    is_in_doubt: bool = False  # An earlier try may have landed.
    recovers: bool = False  # Also runs without a name, which a supervisor leaves to its recovery.

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        firsts, repeats, by_key = list[Member](), list[Member](), list[Member]()
        for each in writes:
            members = by_key if each.key else firsts if each.age_ms is None else repeats
            given = {"run_key": each.key, "age_ms": each.age_ms}
            members.append(to_member(each.run_id or "", each.terminal, **given))
        run_ids = [member["run_id"] for member in firsts + repeats]
        targets = {"run_ids": run_ids, "keys": [member["run_key"] for member in by_key]}
        yield "before_stops", targets
        yield from in_rounds("repeat_signals", repeats) + in_rounds("send_signals", firsts)
        if by_key:
            yield "stop_keys", {"stops": by_key}
        yield "stop_targets", targets
        only = "" if all(each.recovers for each in writes) else " if_named"
        if run_ids:  # A stopped run that has no owner is sealed at once.
            yield seal_expired(f"if_listed{only}", **targets)
        if by_key:
            yield seal_expired(f"if_of_keys{only}", **targets)
        if any(each.is_in_doubt for each in writes):
            yield "sealed_since_stops", {"stops": by_key}

    @classmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, _: Standings) -> Iterator[Answer]:
        before = {row["run_id"]: row for row in answers["before_stops"]}
        after = read_each(to_record, answers["stop_targets"])
        open_of_key: dict[str | None, list[RunRecord]] = {}
        for run_id in sorted(after):
            if isinstance(record := after[run_id], RunRecord) and not record.sealed:
                open_of_key.setdefault(record.key, []).append(record)
        for each in writes:
            if each.run_id is None:
                records = open_of_key.get(each.key, [])
            elif isinstance(record := after[each.run_id], RunRecord):
                records = [record]
            else:
                yield record
                continue
            stored = as_stored(each.terminal)
            has_it = [run for run in records if run.terminal == stored]
            if each.is_in_doubt:  # What the earlier try did counts too, even in an ended run.
                rows = (row for row in answers["sealed_since_stops"] if row["run_key"] == each.key)
                took_effect = bool(has_it) or any(_has(row, stored) for row in rows)
            else:
                had_it = (
                    _has(before.get(run.run_id, {}), stored) for run in has_it if not run.sealed
                )
                took_effect = not all(had_it)
            yield Written(stopped=records, took_effect=took_effect)


def _has(row: Row, terminal: RunTerminal) -> bool:
    return terminal.to_dict().items() <= row.items()
