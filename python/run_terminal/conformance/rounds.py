"""One round of a race, which gives every process the same few runs or keys in an order of its own.

Only the ledger's locks decide who comes first, so a check accepts every order, and nothing else.
"""

import json
import time
from collections.abc import Callable
from random import Random
from typing import Any

from .client import Adapter
from .compare import Difference, first_difference
from .locks import Step, excuse_a_long_wait, send_steps
from .model import FIRST_INSTANT

RACERS = range(4)
_ITEMS = range(8)


class Broken(Exception):
    """Its arguments are what it is about, and the difference."""


def require(about: object, what: str, expected: Any, actual: Any) -> None:
    if first_difference(expected, actual, partial=False):
        raise Broken(about, Difference(what, expected, actual))


class Round:
    def __init__(self, racers: list[Adapter], target: str, number: int) -> None:
        self.names = [f"{number}-{item}" for item in _ITEMS]
        self._racers = racers
        self._target = target
        self._random = Random(number)

    def shuffled(self) -> list[str]:
        return self._random.sample(self.names, len(self.names))

    def race(self, steps_of: Callable[[int], list[Step]], refusal: str = "") -> list[Step]:
        """Each racer's steps, with their `result`. A step that met the `refusal` is left out."""
        return self._take({racer: steps_of(racer) for racer in RACERS}, refusal)

    def by_reference(self, steps: list[Step]) -> list[Step]:
        return self._take({RACERS[-1]: steps})

    def stored(self) -> dict[str, Any]:
        """The exported row of each run, by id."""
        (export,) = self.by_reference([{"do": "export"}])
        return {row["run_id"]: row for row in map(json.loads, export["result"])}

    def _take(self, steps: dict[int, list[Step]], refusal: str = "") -> list[Step]:
        sent = {racer: [{"at": FIRST_INSTANT} | step for step in steps[racer]] for racer in steps}
        began = time.monotonic()
        waits = [send_steps(self._racers[racer], self._target, sent[racer]) for racer in sent]
        answers = [receive() for receive in waits]
        took, taken = time.monotonic() - began, []
        for racer, given in zip(sent, answers, strict=True):
            require(sent[racer], "the answers", [...] * len(sent[racer]), given)
            for step, answer in zip(sent[racer], given, strict=True):
                if first_difference({"error": {"code": refusal}}, answer, partial=True):
                    excuse_a_long_wait([answer], took)
                    require(step, f"the answer of process {racer + 1}", {"result": ...}, answer)
                    taken.append(step | answer)
        return taken


def field_of(run: Any, name: str) -> Any:
    return run.get(name) if isinstance(run, dict) else run
