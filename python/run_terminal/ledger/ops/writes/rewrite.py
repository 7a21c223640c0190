"""Puts events that are stored in many small rows into a few full ones (STORE-14)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ...model.event_pages import into_rows
from ...stores.store import Answers, Step
from .write import Answer, Standings, Write, Written


@dataclass(slots=True)
class RewriteWrite(Write):
    run_id: str
    after: int
    encoded: list[str]  # Events that the log has already.
    token: int | None  # That of the run's owner. With another's, it does nothing.

    key = None

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        for each in writes:
            span = {"seen": each.after, "last": each.after + len(each.encoded)}
            rows = list(into_rows(each.run_id, each.after, each.encoded))
            yield (
                "rewrite_events",
                {"run_id": each.run_id, "token": each.token, "rows": rows, **span},
            )

    @classmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, _: Standings) -> Iterator[Answer]:
        return (Written() for _ in writes)
