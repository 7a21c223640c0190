"""What comes out of the state machine: things that the driver must now do."""

from dataclasses import dataclass

from ...contract.terminal import RunTerminal
from .triggers import Signal


class Effect:
    __slots__ = ()


class StoreStart(Effect):
    pass


@dataclass(slots=True)
class StoreSignal(Effect):
    terminal: RunTerminal


@dataclass(slots=True)
class StoreSeal(Effect):
    """The note is observed first. The code and the result are kept if the terminal stands."""

    terminal: RunTerminal
    note: RunTerminal | None = None
    code: str | None = None
    result: str | None = None


class StoreHandover(Effect):
    pass


class StoreBegin(Effect):
    pass


class Overdue(Effect):
    """Tell whoever has submitted the run that the ledger has not answered."""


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


class Leave(Effect):
    """In place of an answer: the run goes on, or has ended, with another owner."""


@dataclass(slots=True)
class Refuse(Effect):
    """Give the caller this error: the run never started."""

    error: Exception
