"""Ends a run's wait, so that it is no longer collected, and gives what has passed to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ...errors import LedgerError
from ...stores.store import Answers, Step
from ..rows import inputs_by_heir
from .write import Answer, Records, Write, Written

PASSED = "passed_to(about_to_work)"


@dataclass(slots=True)
class BeginWrite(Write):
    run_id: str
    known: str = ""  # An earlier run whose inputs the caller has, and need not be sent.

    key = None
    is_read_back = True

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        yield "mark_begun", {"run_ids": [each.run_id for each in writes]}
        yield PASSED, {"heirs": [{"run_id": each.run_id, "known": each.known} for each in writes]}

    @classmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, records: Records) -> Iterator[Answer]:
        inputs = inputs_by_heir(answers[PASSED])
        for each in writes:
            if isinstance(record := records.get(each.run_id), LedgerError):
                yield record
            else:
                yield Written([record] if record else [], inputs=inputs.get(each.run_id, ()))
