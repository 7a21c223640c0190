"""Stores what a run has used so far, if the writer still owns it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ....contract.usage import Usage
from ...stores.store import Step, to_json
from ..rows import usage_columns
from .write import Answer, Write, Written


@dataclass(slots=True)
class UsageWrite(Write):
    run_id: str
    token: int
    usage: Usage
    own_usage: Usage

    key = None

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        latest = {(each.run_id, each.token): each for each in writes}
        yield "report_usage", {"reports": [each._member() for each in latest.values()]}

    @classmethod
    def answer(cls, writes: Sequence[Self], *_: object) -> Iterator[Answer]:
        return (Written() for _ in writes)

    def _member(self) -> dict[str, object]:
        run = {"run_id": self.run_id, "token": self.token}
        return run | usage_columns(self.usage) | {"own_usage": to_json(self.own_usage.to_dict())}
