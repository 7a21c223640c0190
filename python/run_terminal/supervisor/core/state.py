"""What the state machine knows of a run. Times are on the supervisor's clock."""

from dataclasses import dataclass, fields
from math import inf
from operator import attrgetter
from typing import Literal

from ...contract.terminal import RunTerminal
from ...contract.usage import UNUSED, Meter
from .triggers import WorkEnded

Phase = Literal[
    "new",
    "starting",  # The ledger has been asked to start the run.
    "queued",  # Earlier runs hold the key, or its delay has not passed.
    "beginning",  # The ledger has been told that its wait is over.
    "working",
    "recording",  # A signal has won, and the ledger has a tick to store it.
    "finishing",  # A newer run has superseded it, and its tools that have begun may finish.
    "grace",  # The work has been interrupted, and has not ended yet.
    "joining",  # The work is over, but children are still open.
    "sealing",  # The ledger has been asked to seal the run, or to leave it to its next owner.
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
    supersedes: bool  # Until it turns out to have ended before its start was sent.
    must_wait: bool  # Until the runs that are ahead of it have ended.
    is_submitted: bool = False  # Then it goes on if its start turns out to have landed.

    can_move: bool = False  # Another owner could carry it on.
    tool_grace: float = 0  # For its tools, once it is superseded. Any other signal makes it 0.

    # Deadlines. One that does not apply is infinity.
    budget_at: float = inf
    begin_at: float = -inf  # The end of its delay, if it has one.
    idle_at: float = inf
    lease_at: float = inf
    phase_ends_at: float = inf
    timer_at: float = inf

    phase: Phase = "new"
    budget_holds: int = 0
    budget_left: float = inf  # Until the work begins, and while the budget is held.
    was_late: bool = False  # The timer was, so the ledger has been given more time.
    is_overdue: bool = False  # Its submitter has been told that the start got no answer.
    retry_until: float = inf

    tools: int = 0  # How many are running, also in its children.
    is_draining: bool = False
    awaits_its_tools: bool = False  # It is handed over when they have ended.
    leaves: Literal["handed over", "displaced"] | None = None  # Then its ending is not ours.

    meter: Meter = UNUSED
    token_budget: float = inf

    # The ending as this process sees it.
    terminal: RunTerminal | None = None
    is_promised: bool = False
    is_abandoned: bool = False
    own_ending: WorkEnded | None = None  # Then `terminal` came from the work, and not a signal.
    note: RunTerminal | None = None  # An error of its work's that is only put on record.
    requests: str | None = None  # As JSON, once the work has asked for input.

    # The ending as the ledger was last known to have it.
    stored: RunTerminal | None = None
    is_sealed: bool = False
    has_lapsed: bool = False  # A newer run had started when it asked for input.

    def copy(self) -> "State":
        return State(*_values_of(self))


_values_of = attrgetter(*(field.name for field in fields(State)))
