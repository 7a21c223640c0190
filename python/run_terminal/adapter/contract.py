"""The operations of the pure areas, each a call on the public API."""

import asyncio
import operator
from contextlib import suppress
from datetime import datetime
from functools import reduce
from importlib import import_module
from typing import Any

from .. import (
    AgentRunOutcome,
    ContractError,
    Observation,
    RunEvent,
    RunOutcome,
    RunTerminal,
    classify_finish_reason,
    collapse,
    is_sticky,
    merge_run_terminal,
    project,
    redact,
    resolve,
    validate_decision_string,
)
from .replies import guard, read_reply
from .serve import Operation
from .sse import encode, plan_post, show_history
from .thrown import build_exception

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
    "sdk",
    "replies",
    "secrets",
    "protocols",
    "guards",
    "sse",
]

_PLAIN_KEYS = ("reason", "output", "error", "terminal")
NO_ENDING: dict[str, object] = dict.fromkeys(
    (*_PLAIN_KEYS, "run_id", "code", "retryable", "abandoned", "exception")
)


def describe_ending(outcome: RunOutcome) -> dict[str, object]:
    raised = outcome.exception
    is_cancellation = isinstance(raised, asyncio.CancelledError)
    return outcome.to_dict() | {
        "run_id": outcome.run_id,
        "code": outcome.code,
        "retryable": outcome.retryable,
        "abandoned": outcome.abandoned,
        "exception": raised and ("cancellation" if is_cancellation else type(raised).__name__),
    }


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
    row = outcome.to_dict()
    return {key: row[key] for key in _PLAIN_KEYS} | {"succeeded": outcome.succeeded}


def _whole_outcome(outcome: RunOutcome) -> object:
    return outcome.to_dict() | {"retryable": outcome.retryable}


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


def _evaluate(given: Any) -> Any:
    """Build an expression of the `sdk` operation. Any other value reaches the SDK as it is."""
    match given:
        case list():
            return [_evaluate(item) for item in given]
        case {"new": name, **fields}:
            return _export(name)(**_evaluate(fields))
        case {"call": name, "with": arguments}:
            return (operator.eq if name == "equals" else _export(name))(*_evaluate(arguments))
        case {"set": field, "of": owner, "to": value}:
            owner = _evaluate(owner)
            with suppress(AttributeError):
                setattr(owner, field, value)
            return owner
        case {"is_extensible": owner}:
            return hasattr(_evaluate(owner), "__dict__")
        case {"members_of": name}:
            return {member.name: member.value for member in _export(name)}
        case {"number": text}:
            return float(text)
        case {"time": text}:
            return datetime.fromisoformat(text)
        case {"thrown": thrown}:
            exception = build_exception(thrown)
            if given.get("oddity") == "unreadable":  # The others exist only in JavaScript.
                exception.args = (type("Unreadable", (), {"__str__": None})(),)
            return exception
        case {"refusal_of": expression, "look_for": texts}:
            return _refusal(expression, texts)
        case dict():
            return {key: _evaluate(value) for key, value in given.items()}
    return given


def _export(name: str) -> Any:
    return operator.attrgetter(name)(import_module("..", __package__))


def _refusal(expression: object, texts: list[str]) -> object:
    try:
        return _evaluate(expression)
    except ContractError as raised:
        error = type(raised)(*raised.args)  # As pickle makes it again in another process.
    parts = {part: getattr(error, part) for part in ("code", "field", "value", "expected")}
    logged = [text for text in texts if text in repr(error)]
    return parts | {"name": type(error).__name__, "logged": logged}


def _sdk(given: Any) -> object:
    value = _evaluate(given)
    return value.to_dict() if hasattr(value, "to_dict") else value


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
    "ending.read": lambda row: _whole_outcome(RunOutcome.from_dict(row)),
    "ending.from_exception": lambda given: _whole_outcome(
        RunOutcome.from_exception(build_exception(given["thrown"]))
    ),
    "event.read": lambda row: RunEvent.from_dict(row).to_dict(),
    "reply": read_reply,
    "guard": guard,
    "project": lambda given: project(RunOutcome.from_dict(given.pop("outcome")), **given),
    "sse": encode,
    "screen.messages": show_history,
    "screen.post": plan_post,
    "redact": redact,
    "finish_reason": lambda given: classify_finish_reason(**given),
    "agent_outcome.read": lambda row: _agent_outcome(AgentRunOutcome.from_dict(row)),
    "agent_outcome.create": _create_agent_outcome,
    "decision": validate_decision_string,
    "sdk": _sdk,
}
