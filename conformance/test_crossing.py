"""What one SDK writes, the other reads."""

import json
from itertools import cycle
from random import Random

import pytest

from run_terminal.conformance.cases import load_cases
from run_terminal.conformance.compare import first_difference
from run_terminal.conformance.differential import GENERATORS
from run_terminal.files.schemas import explain

BOTH_WAYS = pytest.mark.parametrize(
    ("first", "second"), [("python", "node24"), ("node24", "python")]
)
LEDGER_CASES = [case for case in load_cases() if case.area == "ledger"]


@BOTH_WAYS
@pytest.mark.parametrize("schema", ["terminal", "observation", "outcome", "agent-outcome"])
def test_rows_cross(schema, first, second, adapter):
    op = f"{schema.replace('-', '_')}.read"
    random, generate = Random(1), GENERATORS[op][2]
    answers = [adapter(first).ask(op, generate(random)) for _ in range(300)]
    written = [answer["result"] for answer in answers if "result" in answer]
    assert len(written) >= 10
    for row in written:
        assert explain(schema, row) == []
        assert adapter(second).ask(op, row) == {"result": row}


@pytest.mark.parametrize("case", LEDGER_CASES, ids=lambda case: case.id)
def test_sdks_take_turns_on_one_ledger(case, adapter, server_url, target):
    # Across the two stores, each SDK takes each step.
    first, second = ("node24", "python") if server_url else ("python", "node24")

    def take_step(name, step):
        return adapter(name).ask("ledger", {"target": target, "steps": [step]})["result"][0]

    (check,) = case.checks
    answers = [take_step(*turn) for turn in zip(cycle([first, second]), check.input["steps"])]
    assert first_difference(check.expected, {"result": answers}, case.partial) is None

    lines, others = (
        take_step(name, {"at": 0, "do": "export"})["result"] for name in (first, second)
    )
    assert lines == others
    assert [fault for line in lines for fault in explain("ledger-row", json.loads(line))] == []
