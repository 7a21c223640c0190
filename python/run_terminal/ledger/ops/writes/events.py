"""Adds events to an open run's stored log, unless that would leave a gap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ...model.event_pages import into_rows
from ...stores.store import Answers, Step
from .write import Answer, Standings, Write, Written


@dataclass(slots=True)
class EventsWrite(Write):
    run_id: str
    after: int
    encoded: list[str]  # Each event as JSON, without its number.
    token: int | None = None  # That of a named run's owner. With another's, it does nothing.

    key = None

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        rows, follows = [], dict[str, int]()  # A run's later writes follow its first.
        for each in writes:
            first = {"follows": follows.setdefault(each.run_id, each.after), "token": each.token}
            rows += [row | first for row in into_rows(each.run_id, each.after, each.encoded)]
        runs = [{"run_id": each.run_id, "token": each.token} for each in writes]
        yield "append_events", {"rows": rows, "runs": runs}
        yield "tell_readers", {"run_ids": list(follows)}

    @classmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, _: Standings) -> Iterator[Answer]:
        stored = {row["run_id"]: row["stored"] for row in answers["append_events"]}
        for each in writes:
            yield Written(took_effect=stored.get(each.run_id, -1) >= each.after + len(each.encoded))
