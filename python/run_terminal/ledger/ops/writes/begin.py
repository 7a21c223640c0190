"""Ends a run's wait, so that it is no longer collected, and gives what has passed to it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ...errors import LedgerError
from ...stores.store import Answers, Step
from ..rows import inputs_by_successor
from .write import Answer, Standings, Write, Written


@dataclass(slots=True)
class BeginWrite(Write):
    run_id: str
    known: str = ""  # An earlier run whose inputs the caller has, and need not be sent.
    token: int | None = None  # That of a named run's owner. With another's, it does nothing.

    key = None
    is_read_back = True

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        yield "begin", {"runs": [{"run_id": each.run_id, "token": each.token} for each in writes]}
        yield passed_inputs((each.run_id, each.known) for each in writes)

    @classmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, runs: Standings) -> Iterator[Answer]:
        inputs = inputs_by_successor(answers["passed_inputs"])
        for each in writes:
            if isinstance(run := runs.get(each.run_id), LedgerError):
                yield run
            else:
                yield Written(run, inputs=inputs.get(each.run_id, ()))


def passed_inputs(runs: Iterable[tuple[str, str]]) -> Step:
    members = [{"run_id": run_id, "known": known} for run_id, known in runs]
    return "passed_inputs", {"successors": "runs_about_to_work", "runs": members}
