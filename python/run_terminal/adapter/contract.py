"""The operations of the pure areas, each a call on the public API."""

import asyncio
from functools import reduce
from typing import Any

from .. import (
    AgentRunOutcome,
    Observation,
    RunOutcome,
    RunTerminal,
    classify_finish_reason,
    collapse,
    is_sticky,
    merge_run_terminal,
    redact,
    resolve,
    validate_decision_string,
)
from .serve import Operation

AREAS = [
    "terminal",
    "merge",
    "resolve",
    "outcome",
    "redaction",
    "finish_reason",
    "agent_outcome",
    "messages",
    "surrogates",
]

_FAMILIES = {None: Exception, "os": OSError, "cancellation": asyncio.CancelledError}


def build_exception(thrown: dict[str, Any]) -> BaseException:
    exception_type = type(thrown["type"], (_FAMILIES[thrown.get("family")],), {})
    exception: BaseException = exception_type(thrown.get("message", ""))
    if "cause" in thrown:
        exception.__cause__ = build_exception(thrown["cause"])
    return exception


def _describe(given: Any) -> object:
    terminal = RunTerminal.from_dict(given["terminal"])
    return {"status": collapse(terminal), "sticky": is_sticky(terminal)}


def _ending(terminal: RunTerminal | None) -> object:
    return {"terminal": terminal and terminal.to_dict(), "status": terminal and collapse(terminal)}


def _merge(given: Any) -> object:
    nothing: RunTerminal | None = None
    terminals = map(RunTerminal.from_dict, given["observations"])
    return _ending(reduce(merge_run_terminal, terminals, nothing))


def _resolve(given: Any) -> object:
    return _ending(
        resolve(
            Observation.from_dict(row) if "at" in row else RunTerminal.from_dict(row)
            for row in given["observations"]
        )
    )


def _all_equal(read: Operation, rows: list[object]) -> bool:
    left, right = map(read, rows)
    return left == right


def _outcome(outcome: RunOutcome) -> object:
    return outcome.to_dict() | {"succeeded": outcome.succeeded}


def _agent_outcome(outcome: AgentRunOutcome) -> object:
    return outcome.to_dict() | {
        "is_success": outcome.is_success(),
        "is_failure": outcome.is_failure(),
        "is_retryable": outcome.is_retryable(),
    }


def _create_agent_outcome(given: Any) -> object:
    factory = getattr(AgentRunOutcome, given.pop("factory"))
    text = [given.pop("text")] if "text" in given else []
    return _agent_outcome(factory(*text, **given))


OPERATIONS: dict[str, Operation] = {
    "terminal.read": lambda row: RunTerminal.from_dict(row).to_dict(),
    "terminal.create": lambda given: RunTerminal(**given).to_dict(),
    "terminal.describe": _describe,
    "terminal.equals": lambda given: _all_equal(RunTerminal.from_dict, given["terminals"]),
    "merge": _merge,
    "resolve": _resolve,
    "observation.read": lambda row: Observation.from_dict(row).to_dict(),
    "outcome.read": lambda row: _outcome(RunOutcome.from_dict(row)),
    "outcome.completed": lambda given: _outcome(RunOutcome.completed(**given)),
    "outcome.from_terminal": lambda given: _outcome(
        RunOutcome.from_terminal(RunTerminal.from_dict(given["terminal"]), given.get("output"))
    ),
    "outcome.from_exception": lambda given: _outcome(
        RunOutcome.from_exception(build_exception(given["thrown"]), given.get("output"))
    ),
    "outcome.equals": lambda given: _all_equal(RunOutcome.from_dict, given["outcomes"]),
    "redact": redact,
    "finish_reason": lambda given: classify_finish_reason(**given),
    "agent_outcome.read": lambda row: _agent_outcome(AgentRunOutcome.from_dict(row)),
    "agent_outcome.create": _create_agent_outcome,
    "decision": validate_decision_string,
}
