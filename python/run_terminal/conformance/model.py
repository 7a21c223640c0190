"""A case, and the three ways in which one is put to an adapter."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

FIRST_INSTANT = 1_767_225_600_000  # 2026-01-01T00:00:00Z, from which a ledger case counts time
TIMELINE_OPS = ("supervisor", "live", "events", "turns", "operators", "chats")
AS_THE_REFERENCE = "as_the_reference"  # The rows that are due are those of a ledger that it made.

# Statements. A mapping has a different one for each store, or names a `format` of the tables.
Sql = Sequence[str | dict[str, Any]]


@dataclass(frozen=True)
class Check:
    """One request's input, and the answer that is due: `{"result": …}` or `{"error": …}`."""

    input: Any
    expected: dict[str, Any]
    growth: float = 0  # How many times larger than the check before it, in a case with `sizes`.


@dataclass(frozen=True)
class StepsMove:
    """One request for ledger steps. The runner commits `behind` only after it has been sent."""

    by: Literal["port", "reference"]
    check: Check
    behind: Sql
    is_killed: bool
    may_refuse: str | None  # A code with which the port may refuse it all, which ends the case.


@dataclass(frozen=True)
class SqlMove:
    """The runner's own transaction, and the rows that are due from its last statement."""

    statements: Sql
    expected: Any


@dataclass(frozen=True)
class Case:
    """It has independent `checks`, or `moves` on one ledger, or the name of a `race`."""

    id: str
    area: str
    path: Path
    description: str
    rules: tuple[str, ...]
    op: str
    partial: bool
    checks: tuple[Check, ...]
    moves: tuple[StepsMove | SqlMove, ...] = ()
    race: str | None = None
    before: Sql = ()  # What the runner puts into each ledger of a race.
    needs: tuple[str, ...] = ()  # Areas besides its own.
