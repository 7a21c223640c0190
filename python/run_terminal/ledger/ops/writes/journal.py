"""Adds to the journal of an open run, if the writer still owns it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ....contract.json_value import json_text
from ...model.journal import NewEntry
from ...stores.store import Answers, Step
from .write import Answer, Standings, Write, read_back


@dataclass(slots=True)
class JournalWrite(Write):
    run_id: str
    token: int
    entries: Sequence[NewEntry]
    tools_begun: int
    unfinished_tools: list[str] | None

    key = None
    is_read_back = True

    @classmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        yield append_journal([(each.run_id, each.token, each.entries) for each in writes])
        latest = {(each.run_id, each.token): each for each in writes}
        yield "keep_tallies", {"tallies": [each._tally() for each in latest.values()]}

    @classmethod
    def answer(cls, writes: Sequence[Self], _: Answers, runs: Standings) -> Iterator[Answer]:
        return read_back(writes, runs)

    def _tally(self) -> dict[str, object]:
        unfinished = self.unfinished_tools
        return {
            "run_id": self.run_id,
            "token": self.token,
            "tools_begun": self.tools_begun or None,
            "unfinished_tools": None if unfinished is None else json_text(unfinished),
        }


def append_journal(of_runs: Sequence[tuple[str, int, Sequence[NewEntry]]]) -> Step:
    members = [
        each._asdict() | {"run_id": run_id, "token": token}
        for run_id, token, entries in of_runs
        for each in entries
    ]
    return "append_journal", {"entries": members}
