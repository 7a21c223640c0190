"""Seeded properties: four judges accept the same rows, and `resolve` ignores order."""

import json
import subprocess
from datetime import UTC
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from run_terminal import (
    AgentRunOutcome,
    ContractError,
    Observation,
    RunOutcome,
    RunRecord,
    RunTerminal,
    resolve,
)
from run_terminal.contract.agent_outcome import STATUSES
from run_terminal.contract.outcome import REASONS
from run_terminal.contract.terminal import KINDS, SOURCES
from run_terminal.files.schemas import validator
from tests.support.scripts import script_command

seeded = settings(
    derandomize=True,
    max_examples=300,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

texts = st.text("a\0\n😀\ud83d", max_size=3)
junk = st.sampled_from([None, True, 0, 1.0, -1.5, "", "Ok", "ok\n", "x" * 513, [], ["ok"], {}])
good_times = st.datetimes(timezones=st.just(UTC)).map(
    lambda at: at.isoformat().replace("+00:00", "Z")
)
odd_times = st.tuples(
    st.sampled_from(["0000", "0001", "1900", "2000", "2024", "2026", "9999"]),
    st.sampled_from(["-01-01", "-02-29", "-04-31", "-12-31", "-13-01"]),
    st.sampled_from(["T23:59:59", "T00:00:00.123456789", "T24:00:00", "T10:60:00", "T10:00:60"]),
    st.sampled_from(["Z", "+23:59", "-00:00", "+24:00", "+01:60", "", "Z\n"]),
).map("".join)
terminals = st.fixed_dictionaries(
    {"kind": st.sampled_from(KINDS), "source": st.sampled_from(SOURCES)}, optional={"detail": texts}
)


@st.composite
def perhaps_spoiled(draw, rows):
    row = draw(rows)
    key = draw(st.sampled_from([*row, "extra"]))
    without = {name: value for name, value in row.items() if name != key}
    return draw(st.sampled_from([row, without, row | {key: draw(junk)}, draw(junk)]))


def rows(required, **optional):
    return perhaps_spoiled(st.fixed_dictionaries(required, optional=optional))


ROWS = {
    "terminal": (RunTerminal, perhaps_spoiled(terminals)),
    "observation": (
        Observation,
        rows({"kind": st.just("ok"), "source": st.just("idle"), "at": good_times | odd_times}),
    ),
    "outcome": (
        RunOutcome,
        rows(
            {"reason": st.sampled_from(REASONS)},
            output=texts,
            error=texts,
            terminal=perhaps_spoiled(terminals),
        ),
    ),
    "agent-outcome": (
        AgentRunOutcome,
        rows({"status": st.sampled_from(STATUSES)}, run_id=texts, elapsed_s=junk, context=junk),
    ),
    "ledger-row": (
        RunRecord,
        rows(
            {
                "run_id": texts,
                "sealed": st.booleans(),
                "created_at": good_times,
                "updated_at": good_times,
            },
            key=texts,
            terminal=terminals,
            status=st.sampled_from(STATUSES),
            sealed_at=good_times,
            lease_ms=st.sampled_from([0, 1, 2.0, 2.5, 10**12]),
        ),
    ),
}


@pytest.fixture(scope="module")
def node_verdicts(typescript):
    command = script_command("node", Path(__file__).parent / "judge_rows")
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as node:

        def ask(schema, row):
            print(json.dumps([schema, row]), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield ask


@pytest.mark.parametrize("schema", ROWS)
def test_both_validators_and_both_readers_accept_the_same_rows(schema, node_verdicts):
    reader, strategy = ROWS[schema]
    seen = set()

    @seeded
    @given(strategy)
    def check(row):
        try:
            is_read = bool(reader.from_dict(row))
        except ContractError:
            is_read = False
        assert [validator(schema).is_valid(row), *node_verdicts(schema, row)] == [is_read] * 3
        seen.add(is_read)

    check()
    assert seen == {True, False}


observations = st.builds(
    Observation,
    terminals.map(RunTerminal.from_dict),
    st.none() | st.datetimes(timezones=st.just(UTC)),
)


@seeded
@given(st.lists(observations, max_size=6), st.randoms())
def test_resolve_depends_only_on_the_set(items, random):
    shuffled = random.sample(items * 2, len(items) * 2)
    assert resolve(shuffled) == resolve(iter(items))
