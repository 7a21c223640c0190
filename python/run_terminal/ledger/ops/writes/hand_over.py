"""Leaves a run to its next owner. One that has had a signal meanwhile is sealed instead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ...stores.store import Answers, Step
from ..leases import seal_expired
from .write import Answer, Standings, Write, read_back


@dataclass(slots=True)
class HandOverWrite(Write):
    run_id: str
    token: int

    key = None
    is_read_back = True

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        yield "hand_over", {"owned": [{"run_id": w.run_id, "token": w.token} for w in writes]}
        yield seal_expired("if_listed", run_ids=[each.run_id for each in writes])

    @classmethod
    def answer(cls, writes: Sequence[Self], _: Answers, runs: Standings) -> Iterator[Answer]:
        return read_back(writes, runs)
