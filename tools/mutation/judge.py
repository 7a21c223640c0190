"""Puts a module's cases to one adapter after another, each time the likeliest first."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from run_terminal.conformance.compare import first_difference
from run_terminal.conformance.model import TIMELINE_OPS, Case

from .adapter import Adapter, StuckError
from .mutant import Fate, Spots

_REACHED = b'{"id": 0, "op": "reached", "input": null}\n'
_LOADING = b""  # In place of a request.


class Judge:
    def __init__(self, cases: list[Case]) -> None:
        self._cases = sorted(cases, key=_cost)
        self._exchanges = {case.id: list(_exchanges(case)) for case in cases}
        self._reached: dict[bytes, Spots] = {}

    def survey(self, become: Callable[[], object]) -> None:
        """Asks the original which spots it reaches as it loads, and for each request."""
        requests = [request for case in self._cases for request, _ in self._exchanges[case.id]]
        with Adapter(become) as adapter:
            for request in dict.fromkeys([_LOADING, *requests]):
                adapter.ask(request)
                self._reached[request] = frozenset(json.loads(adapter.ask(_REACHED))["result"])

    def verdict(
        self, become: Callable[[], object], spots: Spots = frozenset()
    ) -> tuple[Fate, str | None]:
        """The adapter's fate, and the case that decided it. With no spots it gets all requests."""
        if spots and spots & self._reached[_LOADING]:  # What is made then can matter anywhere.
            spots = frozenset()
        with Adapter(become) as adapter:
            try:
                if not adapter.read():
                    return "did not load", None
            except StuckError:
                return "did not load", None
            for case in self._cases:
                if fate := self._failure(adapter, case, spots):
                    # The next mutant is of the same line, or of one nearby.
                    self._cases.sort(key=lambda each: each is not case)
                    return fate, case.id
        return "survived", None

    def _failure(self, adapter: Adapter, case: Case, spots: Spots) -> Fate | None:
        for request, expected in self._exchanges[case.id]:
            if spots and spots.isdisjoint(self._reached[request]):
                continue
            try:
                answer = json.loads(adapter.ask(request) or "{}")
            except StuckError:
                return "timed out"
            answer.pop("id", None)
            if first_difference(expected, answer, case.partial):
                return "killed"
        return None


def _cost(case: Case) -> tuple[bool, bool, int]:
    return case.op in TIMELINE_OPS, case.op == "ledger", len(case.checks)


def _exchanges(case: Case) -> Iterator[tuple[bytes, dict[str, Any]]]:
    for check in case.checks:
        if check.growth:  # A large input is there to be timed, and would pass for a hang.
            continue
        given = check.input | {"target": ":memory:"} if case.op == "ledger" else check.input
        yield f"{json.dumps({'id': 0, 'op': case.op, 'input': given})}\n".encode(), check.expected
