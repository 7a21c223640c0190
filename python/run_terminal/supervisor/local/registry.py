"""A supervisor's open runs: by id, and by key in their order of arrival."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator
from itertools import takewhile
from typing import Generic, TypeVar

from ..core.plan import Plan

Run = TypeVar("Run")


class Registry(Generic[Run]):
    def __init__(self) -> None:
        self.runs: dict[str, Run] = {}
        # A plain dict is slow to find its first entry once many have been deleted.
        self._lines: dict[str | None, OrderedDict[str, Run]] = {}
        self._rivals: dict[str | None, OrderedDict[str, Run]] = {}  # Still to be superseded.

    def of_key(self, key: str | None) -> Collection[Run]:
        return self._lines[key].values() if key in self._lines else ()

    def first_of_key(self, key: str | None) -> Run | None:
        return next(iter(self.of_key(key)), None)

    def last_of_key(self, key: str | None) -> Run | None:
        return next(reversed(self._lines[key].values())) if key in self._lines else None

    def take_rivals(self, plan: Plan) -> Iterator[Run]:
        """The runs ahead of it that no other has superseded, so that each is told only once."""
        rivals = self._rivals.get(plan.key) or OrderedDict()
        while plan.run_id in rivals and next(iter(rivals)) != plan.run_id:
            yield rivals.popitem(last=False)[1]

    def take_waiting(self, plan: Plan, is_waiting: Callable[[Run], bool]) -> list[Run]:
        """Those of its rivals whose work has not begun."""
        rivals = self._rivals.get(plan.key) or OrderedDict()
        ahead = takewhile(lambda each: each != plan.run_id, rivals if plan.run_id in rivals else ())
        return [rivals.pop(each) for each in list(ahead) if is_waiting(rivals[each])]

    def add(self, plan: Plan, run: Run) -> None:
        self.runs[plan.run_id] = run
        if plan.key is not None:
            self._lines.setdefault(plan.key, OrderedDict())[plan.run_id] = run
            rivals = self._rivals.setdefault(plan.key, OrderedDict())
            if not plan.resumes:
                rivals[plan.run_id] = run

    def remove(self, plan: Plan) -> None:
        del self.runs[plan.run_id]
        if plan.key is not None:
            del self._lines[plan.key][plan.run_id]
            self._rivals[plan.key].pop(plan.run_id, None)
            if not self._lines[plan.key]:
                del self._lines[plan.key], self._rivals[plan.key]
