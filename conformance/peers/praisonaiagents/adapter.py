"""Connects the published `praisonaiagents` to the conformance runner.

Every answer is the package's own. Nothing is checked or masked on its behalf: an exception is
reported under its type's name, also when it says that a method does not exist.
"""

import os

# Before the import, which may read them.
os.environ["PRAISONAI_TELEMETRY_DISABLED"] = "true"
os.environ["DO_NOT_TRACK"] = "1"

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import reduce
from importlib.metadata import version
from typing import Any

from praisonaiagents import (
    AgentRunOutcome,
    RunOutcome,
    RunTerminal,
    collapse,
    is_sticky,
    merge_run_terminal,
)
from praisonaiagents.agent.run_outcome import classify_finish_reason
from praisonaiagents.run_outcome import validate_decision_string

from run_terminal.adapter.contract import build_exception

# Not `redaction`: its redactors serve chat messages and traces, and none is applied to outcomes.
AREAS = ["terminal", "merge", "outcome", "finish_reason", "agent_outcome", "surrogates"]


def _describe(given: Any) -> object:
    terminal = RunTerminal.from_dict(given["terminal"])
    return {"status": collapse(terminal), "sticky": is_sticky(terminal)}


def _merge(given: Any) -> object:
    terminal = reduce(merge_run_terminal, map(RunTerminal.from_dict, given["observations"]), None)
    return {"terminal": terminal.to_dict(), "status": collapse(terminal)}


def _equal(left: object, right: object) -> bool:
    return left == right


def _outcome(outcome: RunOutcome) -> object:
    # It has no `to_dict` and never a terminal, which the protocol writes as null.
    return {"terminal": None, **asdict(outcome), "succeeded": outcome.succeeded}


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


OPERATIONS: dict[str, Callable[[Any], object]] = {
    "terminal.read": lambda row: RunTerminal.from_dict(row).to_dict(),
    "terminal.create": lambda given: RunTerminal(**given).to_dict(),
    "terminal.describe": _describe,
    "terminal.equals": lambda given: _equal(*map(RunTerminal.from_dict, given["terminals"])),
    "merge": _merge,
    "outcome.read": lambda row: _outcome(RunOutcome.from_dict(row)),
    "outcome.completed": lambda given: _outcome(RunOutcome.completed(**given)),
    "outcome.from_terminal": lambda given: _outcome(
        RunOutcome.from_terminal(RunTerminal.from_dict(given["terminal"]), given.get("output"))
    ),
    "outcome.from_exception": lambda given: _outcome(
        RunOutcome.from_exception(build_exception(given["thrown"]), given.get("output"))
    ),
    "outcome.equals": lambda given: _equal(*(RunOutcome(**row) for row in given["outcomes"])),
    "finish_reason": lambda given: classify_finish_reason(given["reason"], given.get("refusal")),
    "agent_outcome.read": lambda row: _agent_outcome(AgentRunOutcome.from_dict(row)),
    "agent_outcome.create": _create_agent_outcome,
    "decision": validate_decision_string,
}


def _answer(op: str, given: object) -> dict[str, object]:
    if op not in OPERATIONS:
        return {"error": {"code": "no_such_api", "message": f"nothing corresponds to {op}"}}
    try:
        return {"result": OPERATIONS[op](given)}
    except Exception as error:
        return {"error": {"code": type(error).__name__, "message": str(error)}}


def main() -> None:
    name = f"praisonaiagents {version('praisonaiagents')}"
    print(json.dumps({"protocol": 1, "name": name, "areas": AREAS}), flush=True)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        answer = _answer(request["op"], request["input"])
        print(json.dumps({"id": request["id"], **answer}), flush=True)


if __name__ == "__main__":
    main()
