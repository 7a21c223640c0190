"""What the state machine knows of a run. Times are on the supervisor's clock."""

from dataclasses import dataclass, fields
from math import inf
from operator import attrgetter
from typing import Literal

from ..contract.terminal import RunTerminal

Phase = Literal[
    "new",
    "claiming",  # The ledger has been asked to start the run.
    "queued",  # Earlier runs hold the key.
    "working",
    "recording",  # A signal has won, and the ledger has a tick to store it.
    "grace",  # The work has been interrupted, and has not ended yet.
    "joining",  # The work is over, but children are still open.
    "sealing",  # The ledger has been asked to finish the run.
    "done",
]


@dataclass(frozen=True, slots=True)
class LedgerTiming:
    lease: float
    tick: float
    timeout: float

    @property
    def longest_silence(self) -> float:
        """After this, a connection is replaced, while there is still time to try another."""
        return max(min(self.lease / 4, self.timeout / 2), 0.5)


@dataclass(slots=True, unsafe_hash=True)
class State:
    """`step` changes only its own copy, so a state that it has returned never changes."""

    # What the run was given.
    idle_timeout: float
    grace: float
    ledger: LedgerTiming | None
    supersedes: bool
    must_wait: bool

    # Deadlines. One that does not apply is infinity.
    budget_at: float
    idle_at: float = inf
    lease_at: float = inf
    phase_ends_at: float = inf
    timer_at: float = inf

    phase: Phase = "new"
    budget_left: float = inf  # While a pause holds it.
    is_lease_in_doubt: bool = False
    retry_until: float = inf
    children: int = 0

    # The ending as this process sees it.
    terminal: RunTerminal | None = None
    note: RunTerminal | None = None
    is_own_ending: bool = False
    is_promised: bool = False
    is_abandoned: bool = False

    # The ending as the ledger was last known to have it.
    stored: RunTerminal | None = None
    is_sealed: bool = False

    def copy(self) -> "State":
        return State(*_values_of(self))


_values_of = attrgetter(*(field.name for field in fields(State)))
