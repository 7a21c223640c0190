"""Plays a case in which the port, the reference and the runner's own SQL share one ledger.

What one of them does is a move. A case's file lists the moves under the key `turns`.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..ledger.errors import LedgerError
from .client import Adapter
from .compare import first_difference
from .locks import excuse_a_long_wait, send_steps
from .model import AS_THE_REFERENCE, FIRST_INSTANT, Case, SqlMove, StepsMove
from .stores import own_transaction, throwaway_ledger
from .verdict import Verdict

# A port that is slower than this finds the lock gone: it may pass wrongly, but cannot fail wrongly.
_LOCK_HELD_FOR = 0.25


def judge_moves(port: Adapter, case: Case, postgres_url: str | None) -> Verdict:
    with throwaway_ledger(postgres_url) as target:
        for number, move in enumerate(case.moves, 1):
            if isinstance(move, SqlMove):
                by, given, expected = "runner", move.statements, _due(move, port, postgres_url)
            else:
                by, given, expected = move.by, move.check.input, move.check.expected
            failure = Verdict(case, "failed", input=given, place=f"move {number}, by the {by}")
            try:
                actual = {"result": _take(move, port, target)}
            except LedgerError as error:
                return replace(failure, note=f"the runner's SQL failed on this ledger: {error}")
            if isinstance(move, StepsMove) and _is_a_fair_refusal(move, actual):
                break
            if difference := first_difference(expected, actual, case.partial):
                return replace(failure, difference=difference, answer=actual)
    return Verdict(case, "passed")


def _due(move: SqlMove, port: Adapter, postgres_url: str | None) -> dict[str, Any]:
    if move.expected != AS_THE_REFERENCE:
        return {"result": move.expected}
    with throwaway_ledger(postgres_url) as target:
        send_steps(port.reference(), target, [{"do": "runs", "at": FIRST_INSTANT}])()
        with own_transaction(target, move.statements) as rows:
            return {"result": rows}


def _is_a_fair_refusal(move: StepsMove, actual: Any) -> bool:
    refusals = [{"error": {"code": move.may_refuse}}] * len(move.check.input["steps"])
    return bool(move.may_refuse) and not first_difference({"result": refusals}, actual, True)


def _take(move: StepsMove | SqlMove, port: Adapter, target: str) -> Any:
    if isinstance(move, SqlMove):
        with own_transaction(target, move.statements) as rows:
            return rows
    adapter = port if move.by == "port" else port.reference()
    take_steps = _behind_a_lock if move.behind else _freely
    answers = take_steps(move, adapter, target)
    if move.is_killed:
        adapter.kill()
    return answers


def _freely(move: StepsMove, adapter: Adapter, target: str) -> Any:
    return send_steps(adapter, target, move.check.input["steps"])()


def _behind_a_lock(move: StepsMove, adapter: Adapter, target: str) -> Any:
    receive: Callable[[], Any] | None = None
    try:
        with own_transaction(target, move.behind):
            began = time.monotonic()
            receive = send_steps(adapter, target, move.check.input["steps"])
            time.sleep(_LOCK_HELD_FOR)
        held_for = time.monotonic() - began
    finally:
        answers = None if receive is None else receive()  # Also if the commit failed.
    excuse_a_long_wait(answers, held_for)
    return answers
