"""A supervisor's open runs: by id, and by key in their order of arrival."""

from collections import OrderedDict
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .driver import Driver


class Table:
    def __init__(self) -> None:
        self.runs: dict[str, Driver] = {}
        # A plain dict is slow to find its first entry once many have been deleted.
        self._lines: dict[str | None, OrderedDict[str, Driver]] = {}
        self._rivals: dict[str | None, OrderedDict[str, Driver]] = {}  # Not superseded yet.

    def of_key(self, key: str | None) -> "Collection[Driver]":
        return self._lines[key].values() if key in self._lines else ()

    def first_of_key(self, key: str | None) -> "Driver | None":
        return next(iter(self.of_key(key)), None)

    def take_rivals(self, run: "Driver") -> "Iterator[Driver]":
        """The runs ahead of it that no other has superseded, so that each is told only once."""
        rivals = self._rivals.get(run.key) or OrderedDict()
        while run.run_id in rivals and next(iter(rivals)) != run.run_id:
            yield rivals.popitem(last=False)[1]

    def add(self, run: "Driver") -> None:
        self.runs[run.run_id] = run
        if run.key is not None:
            for lines in (self._lines, self._rivals):
                lines.setdefault(run.key, OrderedDict())[run.run_id] = run

    def remove(self, run: "Driver") -> None:
        del self.runs[run.run_id]
        if run.key is not None:
            del self._lines[run.key][run.run_id]
            self._rivals[run.key].pop(run.run_id, None)
            if not self._lines[run.key]:
                del self._lines[run.key], self._rivals[run.key]
