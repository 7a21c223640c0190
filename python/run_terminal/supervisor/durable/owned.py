"""All that the durable side may know of a run, and do to it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ...contract.usage import Meter
from ..core.outcome import Tally
from ..core.plan import Plan
from ..core.state import State
from ..core.triggers import Trigger


class EventLog(Protocol):
    @property
    def length(self) -> int: ...

    @property
    def is_read(self) -> bool:
        """In this process."""

    def show_only_stored(self, on_reader: Callable[[], None]) -> None: ...

    def note_stored(self, count: int) -> None: ...

    def when_longer(self, length: int, call: Callable[[], None]) -> None:
        """Call back once, from any thread."""

    def span(self, after: int, most_text: int) -> tuple[int, int]:
        """How many events it takes to reach that much JSON, and about how much they have."""

    def encoded(self, after: int, count: int) -> list[str]:
        """Each event as a JSON object, without its number."""


class LastActivity(Protocol):
    @property
    def touched_at(self) -> float | None:
        """None until the work has begun."""

    @property
    def is_paused(self) -> bool: ...


class HeldInputs(Protocol):
    @property
    def known(self) -> str:
        """An earlier run whose inputs this one has at hand, or the empty text."""


class Tallies(Protocol):
    failure: Exception | None

    @property
    def tally(self) -> Tally: ...


class OwnedRun(Protocol):
    token: int
    has_sealed_it: bool
    own_meter: Meter

    @property
    def journal(self) -> Tallies: ...

    @property
    def activity(self) -> LastActivity: ...

    @property
    def transcript(self) -> EventLog: ...

    @property
    def plan(self) -> Plan: ...

    @property
    def state(self) -> State: ...

    @property
    def is_first_of_key(self) -> bool:
        """Among this supervisor's open runs."""

    @property
    def is_stored(self) -> bool: ...

    @property
    def inputs(self) -> HeldInputs: ...

    def inherit(self, inputs: Sequence[str | None]) -> None:
        """The ledger has the run, and has passed it these, as JSON."""

    def give_up_its_seal(self, cause: Exception) -> None:
        """The ledger will not hear of the run's ending from this process."""

    def check_blocked_loop(self) -> None: ...

    def send(self, trigger: Trigger) -> bool: ...


def token_of(run: OwnedRun) -> int | None:
    """For its writes. Only a named run can have another owner."""
    return run.token if run.plan.name else None
