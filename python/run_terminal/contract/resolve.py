"""One ending from a set of observations, whatever order they come in (RESOLVE rules)."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from typing import Any

from .checks import check_object
from .merge import merge_run_terminal
from .terminal import STRENGTH, RunTerminal, check_terminal, is_sticky
from .times import check_time, format_time, parse_time, to_milliseconds

_SOURCE_ORDER = ("external", "superseded", "run_budget", "provider", "idle", "completion")


@dataclass(frozen=True, slots=True)
class Observation:
    """A terminal, and when it was seen: an aware `datetime`, or `None` if nobody noted it."""

    terminal: RunTerminal
    at: datetime | None = None

    def __post_init__(self) -> None:
        check_terminal(self.terminal)
        if self.at is not None:
            check_time("at", self.at)

    def to_dict(self) -> dict[str, Any]:
        return {**self.terminal.to_dict(), "at": self.at and format_time(self.at)}

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> "Observation":
        at = check_object("observation", data).get("at")
        terminal = RunTerminal.from_dict(data)
        return Observation(terminal, None if at is None else parse_time("at", at))


def resolve(observations: Iterable[RunTerminal | Observation]) -> RunTerminal | None:
    """Sort the observations, then merge them. Gives `None` when there are none."""
    stamped = (
        item if isinstance(item, Observation) else Observation(item) for item in observations
    )
    terminals = [observation.terminal for observation in sorted(stamped, key=sort_key)]
    return reduce(merge_run_terminal, terminals) if terminals else None


def sort_key(observation: Observation) -> tuple[object, ...]:
    terminal, at = observation.terminal, observation.at
    return (
        math.inf if at is None else to_milliseconds(at),
        not is_sticky(terminal),
        -STRENGTH[terminal.kind],
        _SOURCE_ORDER.index(terminal.source),
        terminal.detail is None,
        terminal.detail,
    )
