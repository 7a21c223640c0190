"""Judges how the work itself ended: by what it returned, or by what it raised."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..contract.outcome import SHUTDOWN, RunOutcome
from ..contract.terminal import RunTerminal, check_terminal
from ..contract.thrown import code_of, describe, message_of, reason_of, type_names
from ..ledger.signals import stop_signal
from .signals import BUDGET_SPENT

Classify = Callable[[BaseException], RunTerminal | RunOutcome | None]

COMPLETED = RunTerminal("ok", "completion")
_TERMINAL_OF_REASON = {
    "completed": COMPLETED,
    "hard_timeout": BUDGET_SPENT,
    "cancelled": stop_signal(),
    "aborted": SHUTDOWN,
}


@dataclass(slots=True)
class Verdict:
    terminal: RunTerminal
    output: str | None = None
    code: str | None = None
    note: RunTerminal | None = None  # The error, where only its name made it no failure.


def judge_result(result: Any) -> Verdict:
    if isinstance(result, RunOutcome):
        return Verdict(_terminal_of(result), result.output, result.code)
    if isinstance(result, RunTerminal):
        return Verdict(result)
    return Verdict(COMPLETED, result)


def judge_error(error: BaseException, classify: Classify | None, strict: bool) -> Verdict:
    code = code_of(error)
    if isinstance(error, KeyboardInterrupt | SystemExit):
        return Verdict(SHUTDOWN if isinstance(error, SystemExit) else stop_signal(), code=code)
    if is_control_flow(error):
        is_a_question = "GraphInterrupt" in type_names(error)
        return Verdict(COMPLETED, code="input_required" if is_a_question else None)
    try:
        if classify and (said := classify(error)):
            return _obey(said, code)
    except BaseException as hook_error:  # Even an exit must not leave the run without an ending.
        detail = f"{message_of(error)} (and classify failed: {message_of(hook_error)})"
        return Verdict(_failure(detail), code=code)
    if strict or (reason := reason_of(error)) == "failed":
        return Verdict(_failure(message_of(error)), code=code)
    return Verdict(_TERMINAL_OF_REASON[reason], code=code, note=_failure(describe(error)))


def is_control_flow(error: object) -> bool:
    """LangGraph raises these to pause or leave a node. They must reach the graph around the run."""
    return "GraphBubbleUp" in type_names(error) and "GraphDrained" not in type_names(error)


def _obey(said: RunTerminal | RunOutcome, code: str) -> Verdict:
    if inspect.iscoroutine(said):
        said.close()
        raise TypeError("it is async: write a plain function")
    verdict = judge_result(said if isinstance(said, RunOutcome) else check_terminal(said))
    if verdict.terminal.kind == "ok":
        return verdict
    return Verdict(verdict.terminal, code=verdict.code or code)


def _terminal_of(outcome: RunOutcome) -> RunTerminal:
    return outcome.terminal or _TERMINAL_OF_REASON.get(outcome.reason) or _failure(outcome.error)


def _failure(detail: str | None) -> RunTerminal:
    return RunTerminal("failed", "provider", detail)
