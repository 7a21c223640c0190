"""What fixtures cannot say about Python's values."""

import asyncio
import copy
import dataclasses
import pickle
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from run_terminal import (
    PROVIDER_BLOCK_REASONS,
    AgentRunOutcome,
    ContractError,
    Observation,
    RunOutcome,
    RunTerminal,
    TerminationReason,
    classify_finish_reason,
    merge_run_terminal,
    redact,
    validate_decision_string,
)

STOP = RunTerminal("aborted", "external", "user /stop")
VALUES = [STOP, Observation(STOP, datetime(2026, 3, 1, tzinfo=UTC)), RunOutcome.from_terminal(STOP)]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_values_are_frozen_hashable_and_copyable(value):
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(value, dataclasses.fields(value)[0].name, None)
    assert {value, copy.deepcopy(value), pickle.loads(pickle.dumps(value))} == {value}


def test_a_terminal_is_an_ordinary_dataclass():
    assert repr(STOP) == "RunTerminal(kind='aborted', source='external', detail='user /stop')"
    assert dataclasses.asdict(STOP) == STOP.to_dict()
    with pytest.raises(ValueError, match="kind: expected one of"):
        dataclasses.replace(STOP, kind="done")


def test_merge_returns_one_of_its_arguments():
    equal = RunTerminal.from_dict(STOP.to_dict())
    assert merge_run_terminal(None, equal) is equal
    assert merge_run_terminal(STOP, equal) is STOP


def test_a_naive_time_is_refused():
    with pytest.raises(ContractError, match="at: expected a time with an offset"):
        Observation(STOP, datetime(2026, 3, 1))


def test_an_error_crosses_processes_and_hides_its_secret():
    error = pickle.loads(pickle.dumps(ContractError("not_text", "detail", "token=hunter2")))
    assert (error.code, error.field) == ("not_text", "detail")
    assert "hunter2" not in f"{error} {error!r}"


class UnprintableError(Exception):
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    ("exception", "reason"),
    [
        (asyncio.CancelledError(), "cancelled"),
        (KeyboardInterrupt(), "cancelled"),
        (TimeoutError(), "failed"),
        (ConnectionAbortedError(), "failed"),
        (InterruptedError(), "failed"),
        (UnprintableError(), "failed"),
    ],
)
def test_pythons_own_exceptions(exception, reason):
    assert RunOutcome.from_exception(exception).reason == reason


def test_agent_outcome_behaves_as_programs_for_praisonai_expect():
    outcome = AgentRunOutcome.failure("broke", "tool", 1.5, "scout", "r1", {"n": 1})
    outcome.status = "timeout"
    assert outcome == AgentRunOutcome(
        "timeout", None, "broke", "tool", 1.5, "scout", "r1", {"n": 1}
    )
    with pytest.raises(TypeError):
        validate_decision_string(1)


def test_a_termination_reason_is_its_word_and_prints_as_its_name():
    assert list(TerminationReason) == [
        *("goal", "tool_completion", "promise", "no_tool_calls", "max_iterations", "timeout"),
        *("budget_exhausted", "doom_loop", "needs_help", "interrupted", "cancelled", "error"),
    ]
    assert str(TerminationReason("goal")) == "TerminationReason.GOAL_MET"
    assert all(each.name == each.upper() for each in list(TerminationReason)[1:])


def test_the_block_reasons_are_what_finish_reasons_are_classified_as():
    finishes = ("content_filter", "refusal", "length")
    assert tuple(map(classify_finish_reason, finishes)) == PROVIDER_BLOCK_REASONS


def test_redaction_copes_with_hostile_text():
    """Not timed: a pattern that is quadratic would take hours on these."""
    for piece in ("://a:", "token ", "eyJ-", "sk-", "1", "bearer  ", 'key="\\', " ", "token=\\"):
        assert redact("password" + piece * 200_000 + "\n. pwd=x").endswith("\n. pwd=[REDACTED]")


def test_importing_the_contract_loads_nothing_heavy():
    script = "import sys; from run_terminal import RunTerminal; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "run_terminal.contract.merge" in loaded
    assert not loaded & {"asyncio", "sqlite3", "jsonschema", "yaml", "click", "psycopg", "openai"}
