"""What goes into the state machine: things that have happened to a run."""

from dataclasses import dataclass

from ...contract.terminal import RunTerminal
from ...contract.usage import Report


class Trigger:
    __slots__ = ()


@dataclass(slots=True)
class Signal(Trigger):
    """A terminal from outside the work. `is_promised` if someone may be told that it stands."""

    terminal: RunTerminal
    is_promised: bool = False


@dataclass(slots=True)
class Start(Trigger):
    """The run was asked for. One that is turned away comes with its `signal`."""

    signal: Signal | None = None


@dataclass(slots=True)
class Adopted(Trigger):
    """In place of `Start`: the ledger has given this supervisor a run that had no owner."""

    until: float


@dataclass(slots=True)
class Drain(Trigger):
    """The supervisor is shutting down. It `is_final` once the time to finish is over."""

    is_final: bool


class Displaced(Trigger):
    """The ledger has another owner for the run, or none."""


@dataclass(slots=True)
class ToolWanted(Trigger):
    """It counts as running if it may begin. Nothing that is remembered tells of an untold one."""

    is_told: bool = True
    is_nested: bool = False  # It is a part of a tool that is running.


class ToolEnded(Trigger):
    pass


@dataclass(slots=True)
class Stop(Trigger):
    """A promised signal whose own write is already on its way to the ledger."""

    terminal: RunTerminal


class StopRefused(Trigger):
    """The ledger had another ending, and whoever sent the stop is told so."""


@dataclass(slots=True)
class Learned(Trigger):
    """The ledger has this terminal for the run."""

    terminal: RunTerminal
    is_sealed: bool = False
    has_lapsed: bool = False


class StartSent(Trigger):
    """Its start is being sent to the ledger, and will say what the state then says."""


@dataclass(slots=True)
class Leased(Trigger):
    """The ledger started the run, or renewed its lease."""

    until: float


class Recorded(Trigger):
    """The write of a signal has landed, or has failed."""


class Sealed(Trigger):
    """The ledger sealed the run."""


@dataclass(slots=True)
class WriteFailed(Trigger):
    """The start or the seal failed. `may_pass` if a later try may succeed."""

    error: Exception
    may_pass: bool


class HeldUp(Trigger):
    """Its start has found a run ahead of it that cannot be superseded."""


class KeyFreed(Trigger):
    """The runs that were ahead of this one have ended."""


class Cleared(Trigger):
    """The ledger knows that the run's wait is over, and had no signal for it."""


@dataclass(slots=True, unsafe_hash=True)
class WorkEnded(Trigger):
    """The work's own ending, all of which counts only if no signal came before it."""

    terminal: RunTerminal
    result: str | None = None
    code: str | None = None
    note: RunTerminal | None = None  # Its error, where only the name made that no failure.
    retry_after: float | None = None
    requests: str | None = None  # Those of an outcome that it returned, as JSON.
    is_unexpected: bool = False  # A failure that the work neither declared nor had classified.
    masked: RunTerminal | None = None  # What is put on record if a signal did come before it.


@dataclass(slots=True)
class InputRequested(Trigger):
    """The work says that a person must answer."""

    requests: str = "[]"  # All of them so far, as JSON.


@dataclass(slots=True)
class TokensUsed(Trigger):
    """By the work, or by a run below it."""

    report: Report


class Interrupted(Trigger):
    """The interruption has reached the work, which a busy event loop may have delayed."""


class BudgetHeld(Trigger):
    """A pause that holds the budget has begun."""


class BudgetReleased(Trigger):
    """Such a pause has ended."""


@dataclass(slots=True)
class ChildEnded(Trigger):
    was_abandoned: bool = False


@dataclass(slots=True)
class TimerFired(Trigger):
    """It brings two readings that change too often to be triggers of their own."""

    work_active_at: float
    ledger_answered_at: float
