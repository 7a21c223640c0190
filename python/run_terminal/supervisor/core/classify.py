"""Judges how the work itself ended: by what it returned, or by what it raised."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from ...contract.errors import ContractError
from ...contract.json_value import json_text
from ...contract.outcome import SHUTDOWN, RunOutcome
from ...contract.terminal import RunTerminal, check_terminal
from ...contract.thrown import (
    RunFailedError,
    code_of,
    describe,
    message_of,
    reason_of,
    retry_after_of,
    type_names,
)
from ...ledger.model.signals import stop_signal
from .signals import BUDGET_SPENT
from .triggers import WorkEnded

Classify = Callable[[BaseException], RunTerminal | RunOutcome | None]

COMPLETED = RunTerminal("ok", "completion")
_TERMINAL_OF_REASON = {
    "completed": COMPLETED,
    "hard_timeout": BUDGET_SPENT,
    "cancelled": stop_signal(),
    "aborted": SHUTDOWN,
}


class AgentWork(partial[Any]):
    """An `Agent`'s work, for which the contract lets an error's name decide the reason."""


def judge_result(result: Any) -> WorkEnded:
    if isinstance(result, RunOutcome):
        asks = (result.retry_after, json_text(result.requests) if result.requests else None)
        return WorkEnded(_terminal_of(result), result.output, result.code, None, *asks)
    if isinstance(result, RunTerminal):
        return WorkEnded(result)
    return WorkEnded(COMPLETED, result)


def judge_error(error: BaseException, classify: Classify | None, strict: bool) -> WorkEnded:
    code = code_of(error)
    if isinstance(error, KeyboardInterrupt | SystemExit):
        return WorkEnded(SHUTDOWN if isinstance(error, SystemExit) else stop_signal(), code=code)
    if is_control_flow(error):
        is_a_question = "GraphInterrupt" in type_names(error)
        return WorkEnded(COMPLETED, code="input_required" if is_a_question else None)
    try:
        if classify and (said := classify(error)):
            return _obey(said, code)
    except BaseException as hook_error:  # Even an exit must not leave the run without an ending.
        detail = f"{message_of(error)} (and classify failed: {message_of(hook_error)})"
        return WorkEnded(_failure(detail), code=code, is_unexpected=True)
    if strict or (reason := reason_of(error)) == "failed":
        return WorkEnded(
            _failure(message_of(error)),
            code=code,
            retry_after=retry_after_of(error),
            is_unexpected=not isinstance(error, RunFailedError),
        )
    return WorkEnded(_TERMINAL_OF_REASON[reason], code=code, note=_failure(describe(error)))


def masked_failure(error: BaseException) -> RunTerminal | None:
    """An error as it is recorded after a signal. The interruption itself is no failure."""
    errors = error.exceptions if isinstance(error, BaseExceptionGroup) else (error,)
    causes = (*errors, *(each.__cause__ for each in errors if each.__cause__))
    is_a_failure = all(reason_of(each) == "failed" for each in causes)
    return _failure(message_of(error)) if is_a_failure else None


def judge_refused_result(refusal: ContractError) -> WorkEnded:
    failure = _failure(f"what its work returned cannot be stored: {refusal}")
    return WorkEnded(failure, code=refusal.code, is_unexpected=True)


def is_control_flow(error: object) -> bool:
    """LangGraph raises these to pause or leave a node. They must reach the graph around the run."""
    return "GraphBubbleUp" in type_names(error) and "GraphDrained" not in type_names(error)


def _obey(said: RunTerminal | RunOutcome, code: str) -> WorkEnded:
    if inspect.iscoroutine(said):
        said.close()
        raise TypeError("it is async: write a plain function")
    ending = judge_result(said if isinstance(said, RunOutcome) else check_terminal(said))
    if ending.terminal.kind == "ok":
        return ending
    return WorkEnded(ending.terminal, code=ending.code or code, retry_after=ending.retry_after)


def _terminal_of(outcome: RunOutcome) -> RunTerminal:
    return outcome.terminal or _TERMINAL_OF_REASON.get(outcome.reason) or _failure(outcome.error)


def _failure(detail: str | None) -> RunTerminal:
    return RunTerminal("failed", "provider", detail)
