"""All that happened to a run, in order, and a key's runs as the conversation that they were."""

from datetime import datetime
from typing import Any, NamedTuple

from ..contract.event import RunEvent
from ..contract.outcome import RunOutcome
from ..contract.times import parse_time
from ..ledger.errors import deleted
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from .events import Passage, passages
from .explain import Step, explain_signals
from .open_runs import explain_trouble
from .tools import ToolUse, tools_of


class OwnerChange(NamedTuple):
    at: datetime
    previous: str | None
    owner: str
    was_handed_over: bool


class Story(NamedTuple):
    record: RunRecord
    outcome: RunOutcome | None
    input: Any  # Its own, without those that passed to it.
    before: str | None
    after: str | None
    superseded_by: str | None
    signals: list[Step]
    owners: list[OwnerChange]
    tools: list[ToolUse]
    events: list[RunEvent]
    trouble: str | None

    @property
    def passages(self) -> list[Passage]:
        return passages(self.events)


def story_of(ledger: Ledger, record: RunRecord) -> Story:
    run_id = record.run_id
    if not (trail := ledger.trail(run_id)):
        raise deleted(run_id)
    outcome = ledger.outcome(run_id)
    events = [each for each in ledger.events(run_id) if each.type != "end"]
    return Story(
        record,
        outcome,
        trail["input"],
        trail["before"],
        trail["after"],
        trail["superseded_by"],
        explain_signals(ledger.history(run_id)),
        [_to_change(each) for each in trail["owners"]],
        tools_of(record, trail, events, outcome.requests if outcome else ()),
        events,
        explain_trouble(ledger, record),
    )


def conversation(ledger: Ledger, key: str, last: int = 20, up_to: str | None = None) -> list[Story]:
    """Oldest first, and ending with the run `up_to`, or else with the key's latest."""
    stories: list[Story] = []
    run_id = up_to or _latest(ledger, key)
    while run_id and len(stories) < last and (record := ledger.get(run_id)) and record.key == key:
        stories.append(story_of(ledger, record))
        run_id = stories[-1].before
    return stories[::-1]


def explain_change(change: OwnerChange) -> str:
    previous = change.previous or "Its owner"
    if change.was_handed_over:
        return f"{previous} shut down, and {change.owner} carried the run on."
    return f"{previous} stopped renewing its lease, and {change.owner} took the run over."


def _latest(ledger: Ledger, key: str) -> str | None:
    """A list goes by the time of creation, which several turns may share."""
    run_id = next((each.run_id for each in ledger.runs(key=key, limit=1)), None)
    while run_id and (trail := ledger.trail(run_id)) and trail["after"]:
        run_id = trail["after"]
    return run_id


def _to_change(row: dict[str, Any]) -> OwnerChange:
    at = parse_time("at", row["at"])
    return OwnerChange(at, row["from"], row["to"], row["type"] == "handed_over")
