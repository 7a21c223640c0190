"""Says why each signal of a run won, lost or came late."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..contract.merge import merge_run_terminal
from ..contract.outcome import SHUTDOWN
from ..contract.resolve import Observation
from ..contract.terminal import RunTerminal, collapse, is_sticky
from ..ledger.model.record import HistoryEntry


@dataclass(frozen=True, slots=True)
class Step:
    observation: Observation
    verdict: str
    rule: str
    why: str
    sentence: str  # The same at more length, for someone who does not know the rules.

    def to_dict(self) -> dict[str, Any]:
        return self.observation.to_dict() | {
            "verdict": self.verdict,
            "rule": self.rule,
            "why": self.why,
        }

    def cells(self) -> list[object]:
        terminal, at = self.observation.terminal, self.observation.to_dict()["at"]
        return [at, label(terminal), self.verdict, f"{self.why} ({self.rule})", terminal.detail]


OWNER_LOST = RunTerminal("timeout", "idle", "owner lost")
_HAPPENINGS = {
    "ok/completion": "The work finished",
    "failed/provider": "The work or its provider failed",
    "timeout/provider": "The provider timed out",
    "timeout/idle": "The run was silent for too long",
    "timeout/run_budget": "The budget ran out",
    "aborted/external": "Someone stopped the run",
    "aborted/superseded": "A newer turn arrived",
}

HEADER = ("AT", "SIGNAL", "VERDICT", "WHY", "DETAIL")


def label(terminal: RunTerminal) -> str:
    return f"{terminal.kind}/{terminal.source}"


def explain_fold(observations: Iterable[Observation]) -> Iterator[Step]:
    current = None
    for observation in observations:
        observed = observation.terminal
        if isinstance(observation, HistoryEntry) and observation.late:
            sentence = "It came after the run was sealed, so it changed nothing."
            yield Step(observation, "late", "LEDGER-3", "the run was already sealed", sentence)
            continue
        merged = merge_run_terminal(current, observed)
        if current is None:
            sentence = f"It was the first signal, so it set the status to {collapse(observed)}."
            yield Step(observation, "won", "MERGE-1", "the first signal", sentence)
        else:
            why = _why_it_lost if merged is current else _why_it_won
            yield Step(observation, *why(current, observed))
        current = merged


def explain_signals(history: Iterable[HistoryEntry]) -> list[Step]:
    """Each signal once. A seal repeats the terminal that its run has, which is no news."""
    steps: dict[RunTerminal, Step] = {}
    for step in explain_fold(history):
        terminal = step.observation.terminal
        if terminal not in steps or step.verdict == "won":
            steps[terminal] = step
    return list(steps.values())


def describe(terminal: RunTerminal) -> str:
    """What happened, in a few words."""
    if terminal == SHUTDOWN:
        return "The worker shut down"
    if terminal == OWNER_LOST:
        return "The lease of its owner ran out"
    return _HAPPENINGS.get(label(terminal)) or f"A signal of {label(terminal)} came"


def _why_it_won(current: RunTerminal, observed: RunTerminal) -> tuple[str, str, str, str]:
    status = collapse(observed)
    took_over = f"It took over from {label(current)} and set the status to {status}, because"
    if observed.kind != current.kind:
        why = f"{observed.kind} is stronger than {current.kind}"
        return "won", "MERGE-3", why, f"{took_over} {why}."
    sentence = f"{took_over} it is sticky, which means deliberate, and that one is not."
    return "won", "MERGE-4", f"sticky, and {label(current)} is not", sentence


def _why_it_lost(current: RunTerminal, observed: RunTerminal) -> tuple[str, str, str, str]:
    rule, earlier = "MERGE-2" if is_sticky(current) else "MERGE-5", label(current)
    stayed = f"The status stayed {collapse(current)}."
    if observed == current:
        return "same", rule, "repeats the ending", "It only repeats the ending that the run had."
    if is_sticky(current):
        sentence = f"It lost to {earlier}, which came first and is sticky. {stayed}"
        return "lost", rule, f"{earlier} is sticky", sentence
    sentence = f"It lost to {earlier}, which came first and is as strong or stronger. {stayed}"
    return "lost", rule, f"{earlier} is as strong or stronger", sentence
