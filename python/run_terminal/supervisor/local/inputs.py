"""The inputs that a run is to answer: its own, and those of the runs that it superseded."""

import json
from collections.abc import Sequence
from itertools import count
from typing import Any

_arrivals = count()


class Inputs:
    """Each is kept as its JSON, beside a number that orders it."""

    __slots__ = ("_held", "_of_the_work")

    def __init__(self, own: str | None) -> None:
        self._held = [] if own is None else [(next(_arrivals), own)]
        self._of_the_work: Sequence[tuple[int, str]] = ()

    def take_from(self, rival: "Inputs") -> None:
        """The shorter list goes into the longer, so that a burst copies each input once."""
        shorter, longer = sorted((self._held, rival._held), key=len)
        longer += shorter
        self._held, rival._held = longer, []

    def take_stored(self, texts: Sequence[str]) -> None:
        self._held += enumerate(texts, -len(texts))

    def give_to_the_work(self) -> None:
        self._of_the_work = sorted(self._held)

    def values(self) -> list[Any]:
        return [json.loads(text) for _, text in self._of_the_work]
