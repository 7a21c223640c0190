"""Says why each signal of a run won, lost or came late."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..contract.merge import merge_run_terminal
from ..contract.resolve import Observation
from ..contract.terminal import RunTerminal, is_sticky
from ..ledger.model.record import HistoryEntry


@dataclass(frozen=True, slots=True)
class Step:
    observation: Observation
    verdict: str
    rule: str
    why: str

    def to_dict(self) -> dict[str, Any]:
        return self.observation.to_dict() | {
            "verdict": self.verdict,
            "rule": self.rule,
            "why": self.why,
        }

    def cells(self) -> list[object]:
        terminal, at = self.observation.terminal, self.observation.to_dict()["at"]
        return [at, label(terminal), self.verdict, f"{self.why} ({self.rule})", terminal.detail]


HEADER = ("AT", "SIGNAL", "VERDICT", "WHY", "DETAIL")


def label(terminal: RunTerminal) -> str:
    return f"{terminal.kind}/{terminal.source}"


def explain_fold(observations: Iterable[Observation]) -> Iterator[Step]:
    current = None
    for observation in observations:
        observed = observation.terminal
        if isinstance(observation, HistoryEntry) and observation.late:
            yield Step(observation, "late", "LEDGER-3", "the run was already sealed")
            continue
        merged = merge_run_terminal(current, observed)
        yield Step(observation, *_reason(current, observed, won=merged is not current))
        current = merged


def _reason(current: RunTerminal | None, observed: RunTerminal, won: bool) -> tuple[str, str, str]:
    if current is None:
        return "won", "MERGE-1", "the first signal"
    if won and observed.kind != current.kind:
        return "won", "MERGE-3", f"{observed.kind} is stronger than {current.kind}"
    if won:
        return "won", "MERGE-4", f"sticky, and {label(current)} is not"
    rule = "MERGE-2" if is_sticky(current) else "MERGE-5"
    if observed == current:
        return "same", rule, "repeats the ending"
    return (
        "lost",
        rule,
        f"{label(current)} is {'sticky' if is_sticky(current) else 'as strong or stronger'}",
    )
