"""Takes back the start with a given token, if that has landed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ...stores.store import Step
from .write import Answer, Write, Written


@dataclass(slots=True)
class WithdrawalWrite(Write):
    run_id: str
    key: str | None
    token: int

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        starts = [{"run_id": each.run_id, "token": each.token} for each in writes]
        yield "withdraw", {"starts": starts}

    @classmethod
    def answer(cls, writes: Sequence[Self], *_: object) -> Iterator[Answer]:
        return (Written([]) for _ in writes)
