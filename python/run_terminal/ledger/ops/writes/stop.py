"""Signals one run, or the open runs of a key, and tells whether that decided any ending."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ....contract.terminal import RunTerminal
from ...model.record import RunRecord
from ...model.signals import as_stored
from ...stores.store import Answers, Step
from ..rows import read_each, to_record
from .signal import Member, in_rounds, to_member
from .write import Answer, Records, Write, Written


@dataclass(slots=True)
class StopWrite(Write):
    run_id: str | None
    key: str | None
    terminal: RunTerminal
    age_ms: int | None = None  # Only for a repeat: the time since it was asked for.
    is_in_doubt: bool = False  # An earlier try may have landed.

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
        yield from in_rounds("repeated_signals", repeats) + in_rounds("listed_signals", firsts)
        if by_key:
            yield "signal(stops_of_keys)", {"stops": by_key}
        yield "stop_targets", targets
        if any(each.is_in_doubt for each in writes):
            yield "sealed_since_stops", {"stops": by_key}

    @classmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, _: Records) -> Iterator[Answer]:
        before = read_each(to_record, answers["before_stops"])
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
            if each.is_in_doubt:  # What the earlier try did counts too, even in an ended run.
                rows = (row for row in answers["sealed_since_stops"] if row["run_key"] == each.key)
                found = [*records, *read_each(to_record, rows).values()]
                took_effect = stored in map(_terminal, found)
            else:
                has_it = (run for run in records if run.terminal == stored and not run.sealed)
                took_effect = any(_terminal(before.get(run.run_id)) != stored for run in has_it)
            yield Written(records, took_effect=took_effect)


def _terminal(found: object) -> RunTerminal | None:
    return found.terminal if isinstance(found, RunRecord) else None
