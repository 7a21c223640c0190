"""A supervisor's open runs: by id, and by key in their order of arrival."""

from collections import OrderedDict
from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .driver import Driver


class Table:
    def __init__(self) -> None:
        self.runs: dict[str, Driver] = {}
        # A plain dict is slow to find its first entry once many have been deleted.
        self._lines: dict[str | None, OrderedDict[str, Driver]] = {}

    def of_key(self, key: str | None) -> "Collection[Driver]":
        return self._lines[key].values() if key in self._lines else ()

    def first_of_key(self, key: str | None) -> "Driver | None":
        return next(iter(self.of_key(key)), None)

    def add(self, run: "Driver") -> None:
        self.runs[run.run_id] = run
        if run.key is not None:
            self._lines.setdefault(run.key, OrderedDict())[run.run_id] = run

    def remove(self, run: "Driver") -> None:
        del self.runs[run.run_id]
        if run.key is not None:
            del self._lines[run.key][run.run_id]
            if not self._lines[run.key]:
                del self._lines[run.key]
