"""The inputs that a run is to answer: its own, and those of the runs that it superseded."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from ...ledger.model.inputs import MAX_COUNT, MAX_SIZE, too_many_inputs
from ..core.plan import Plan

_arrivals = count()


@dataclass(slots=True)
class _Backlog:
    """What the open runs of one key hold in this process."""

    count: int = 0
    size: int = 0


class Inputs:
    """Each is kept as its JSON. `ahead` are those of the key's latest open run."""

    __slots__ = ("_backlog", "_held", "_of_known", "_passed", "_run_id", "_values", "known")

    def __init__(self, plan: Plan, ahead: "Inputs | None") -> None:
        self._run_id = plan.run_id
        self._held = [] if plan.input is None else [(next(_arrivals), plan.input)]
        self._passed: list[str] = []
        self._values: list[Any] | None = None
        # The last run of the line whose work began. The ledger need not send its inputs again.
        self.known: str = ahead.known if ahead else ""
        self._of_known: Sequence[str] = ahead._of_known if ahead else ()
        self._backlog: _Backlog = ahead._backlog if ahead else _Backlog()
        if plan.input is not None:
            backlog, size = self._backlog, len(plan.input)
            is_full = backlog.count >= MAX_COUNT or backlog.size + size > MAX_SIZE
            if is_full and not (plan.resumes or plan.is_adopted):
                raise too_many_inputs(plan.key)
            backlog.count, backlog.size = backlog.count + 1, backlog.size + size

    def take_from(self, rival: "Inputs") -> None:
        """The shorter list goes into the longer, so that a burst copies each input once."""
        shorter, longer = sorted((self._held, rival._held), key=len)
        longer += shorter
        self._held, rival._held = longer, []

    def take_stored(self, texts: Sequence[str | None]) -> None:
        self._passed = []
        for text in texts:
            self._passed += self._of_known if text is None else (text,)

    def give_to_the_work(self) -> None:
        self._passed += (text for _, text in sorted(self._held))
        self.known, self._of_known = self._run_id, self._passed

    def values(self) -> list[Any]:
        if self._values is None:
            self._values = [json.loads(text) for text in self._passed]
        return self._values

    def release(self) -> None:
        """Runs share their texts, but a handle would keep each run's own copy of the values."""
        self._backlog.count -= len(self._held)
        self._backlog.size -= sum(len(text) for _, text in self._held)
        self._values = None
