"""The words of the state machine: the events that go in, and the effects that come out."""

from dataclasses import dataclass

from ..contract.terminal import RunTerminal


class Event:
    __slots__ = ()


@dataclass(slots=True)
class Signal(Event):
    """A terminal from outside the work. `is_promised` if someone may be told that it stands."""

    terminal: RunTerminal
    is_promised: bool = False


@dataclass(slots=True)
class Start(Event):
    """The run was asked for. One that is turned away comes with its `signal`."""

    signal: Signal | None = None


@dataclass(slots=True)
class Stop(Event):
    """A promised signal whose own write is already on its way to the ledger."""

    terminal: RunTerminal


class StopRefused(Event):
    """The ledger had another ending, and whoever sent the stop is told so."""


@dataclass(slots=True)
class Learned(Event):
    """The ledger has this terminal for the run."""

    terminal: RunTerminal
    is_sealed: bool = False


@dataclass(slots=True)
class Leased(Event):
    """The ledger started the run, or renewed its lease."""

    until: float


class Recorded(Event):
    """The write of a signal has landed, or has failed."""


class Finished(Event):
    """The ledger sealed the run."""


@dataclass(slots=True)
class WriteFailed(Event):
    """The start or the finish failed. `may_pass` if a later try may succeed."""

    error: Exception
    may_pass: bool


class KeyFreed(Event):
    """The runs that were ahead of this one have ended."""


@dataclass(slots=True)
class WorkEnded(Event):
    """`note` goes into the history if this terminal becomes the run's."""

    terminal: RunTerminal
    note: RunTerminal | None = None


class Interrupted(Event):
    """The interruption has reached the work, which a busy event loop may have delayed."""


class BudgetHeld(Event):
    """The first pause that holds the budget has begun."""


class BudgetReleased(Event):
    """The last such pause has ended."""


class ChildStarted(Event):
    pass


@dataclass(slots=True)
class ChildEnded(Event):
    was_abandoned: bool = False


@dataclass(slots=True)
class TimerFired(Event):
    """It brings two readings that change too often to be events of their own."""

    work_active_at: float
    ledger_answered_at: float


class Effect:
    __slots__ = ()


class Claim(Effect):
    """Start the run in the ledger."""


@dataclass(slots=True)
class Record(Effect):
    """Observe a signal in the ledger."""

    terminal: RunTerminal


@dataclass(slots=True)
class Finish(Effect):
    """Observe the note, if there is one, and then finish the run in the ledger."""

    terminal: RunTerminal
    note: RunTerminal | None


class Supersede(Effect):
    """Signal the runs that are ahead of this one."""


class Begin(Effect):
    """Call the work."""


class Mute(Effect):
    """Take no more output."""


@dataclass(slots=True)
class Interrupt(Effect):
    terminal: RunTerminal


@dataclass(slots=True)
class SignalChildren(Effect):
    signal: Signal


class SetTimer(Effect):
    """Move the run's one timer to the state's `timer_at`. Infinity clears it."""


@dataclass(slots=True)
class Warn(Effect):
    text: str


@dataclass(slots=True)
class Answer(Effect):
    """Give the caller the outcome. `unrecorded` says why the ledger did not confirm it."""

    unrecorded: Exception | None = None


@dataclass(slots=True)
class Refuse(Effect):
    """Give the caller this error: the run never started."""

    error: Exception


Write = Claim | Record | Finish
