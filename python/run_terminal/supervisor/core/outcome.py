"""Decides a run's outcome, from its own terminal and from what the ledger turned out to have."""

import json
from collections.abc import Callable

from ...contract.json_value import is_json_result
from ...contract.merge import merge_run_terminal
from ...contract.outcome import RunOutcome, reason_and_error
from ...contract.terminal import RunTerminal, is_sticky
from ...ledger.model.signals import as_stored
from .plan import Plan
from .signals import OUTPUT_LIMIT, TOKEN_BUDGET
from .state import State

Tally = tuple[int, list[str] | None]  # How many tools have begun, and which have no result.


def outcome_of(
    run: State,
    plan: Plan,
    emitted: Callable[[], str | None],
    raised: BaseException | None,
    age: float,
    tools: Tally = (0, None),
) -> RunOutcome:
    assert run.terminal
    terminal, (code, output) = _ending(run, run.terminal), code_and_result(run)
    stands = terminal is run.terminal or terminal == as_stored(run.terminal)
    if output is None or not (stands or terminal.kind == "ok"):
        output = emitted()
    reason, error = reason_and_error(terminal)
    code = code if stands else None
    return RunOutcome(
        *(reason, output, error, terminal, plan.run_id, code, run.is_abandoned),
        exception=raised,
        output_json=is_json_result(output),
        usage=run.meter.usage,
        retry_after=retry_after_of(run) if stands else None,
        requests=json.loads(asked) if stands and (asked := requests_of(run)) else (),
        key=plan.key,
        tags=plan.tags,
        duration_ms=round(age * 1000),
        tools_begun=tools[0],
        unfinished_tools=tools[1],
    )


def code_and_result(run: State) -> tuple[str | None, str | None]:
    """Those that go with the run's terminal, if that stands."""
    if run.terminal is OUTPUT_LIMIT:
        return "output_limit", None
    if run.terminal is TOKEN_BUDGET:
        return "token_budget", None
    if not (own := run.own_ending):
        return None, None
    if run.has_lapsed:
        return "input_lapsed", own.result
    is_waiting = run.requests is not None and own.terminal.kind == "ok"
    return "input_required" if is_waiting else own.code, own.result


def retry_after_of(run: State) -> float | None:
    return run.own_ending.retry_after if run.own_ending else None


def requests_of(run: State) -> str | None:
    if not (run.own_ending and code_and_result(run)[0] == "input_required"):
        return None
    requests = run.own_ending.requests or run.requests
    return None if requests == "[]" else requests


def _ending(run: State, terminal: RunTerminal) -> RunTerminal:
    if run.stored and run.is_sealed:
        return terminal if run.is_promised and not is_sticky(run.stored) else run.stored
    return merge_run_terminal(run.stored, terminal)
