"""`Turn`: one run of a key, as that key's history has it (HISTORY rules)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...contract.event import RunEvent, output_of
from ...contract.outcome import RunOutcome
from .journal import Entry, latest

MAX_ITEM = 16_000_000  # Code points of JSON, for one item that a run remembers.


class BegunCall(NamedTuple):
    id: str
    after: int  # How many items its run had remembered by then.


@dataclass(frozen=True, slots=True)
class Turn:
    run_id: str
    input: Any
    resumes: str | None
    remembered: list[Any]
    outcome: RunOutcome | None  # Once the run is sealed.
    begun: list[BegunCall]
    cut_off_text: str | None  # What a stop or a time limit left on the screen, and unremembered.
    replaced: list["Turn"]  # The runs that it took out of the history, if they led to tools.
    events: list[RunEvent]  # Only from `Supervisor.history`.


def unfinished_messages(journal: Sequence[Entry], events: Sequence[RunEvent]) -> list[int]:
    """Those that stand, and have had an event since the run last remembered something."""
    since = entry.events if (entry := latest(journal, "remembered")) else 0
    later = {each.message for each in events if each.message and each.number > since}
    return sorted(later - {each.message for each in events if each.type == "retract"})


def unremembered_text(journal: Sequence[Entry], events: Sequence[RunEvent]) -> str | None:
    since = entry.events if (entry := latest(journal, "remembered")) else 0
    return output_of((each.type, each.message, each.text) for each in events if each.number > since)
