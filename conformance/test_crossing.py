"""What one SDK writes, the other reads."""

import json
from itertools import cycle
from random import Random

import pytest

from run_terminal.conformance.compare import first_difference
from run_terminal.conformance.differential import GENERATORS
from run_terminal.files.schemas import explain
from tests.support.cases import CASES

LEDGER_CASES = [case for case in CASES if case.area == "ledger" and len(case.checks) == 1]
pytestmark = pytest.mark.parametrize(
    ("first", "second"), [("python", "node24"), ("node24", "python")]
)


@pytest.mark.parametrize("schema", ["terminal", "observation", "outcome", "agent-outcome"])
def test_rows_cross(schema, first, second, adapter):
    op = f"{schema.replace('-', '_')}.read"
    random, generate = Random(1), next(each.generate for each in GENERATORS if each.op == op)
    answers = [adapter(first).ask(op, generate(random)) for _ in range(300)]
    written = [answer["result"] for answer in answers if "result" in answer]
    assert len(written) >= 10
    for row in written:
        assert explain(schema, row) == []
        assert adapter(second).ask(op, row) == {"result": row}


@pytest.mark.slow
@pytest.mark.parametrize("case", LEDGER_CASES, ids=lambda case: case.id)
def test_sdks_take_turns_on_one_ledger(case, first, second, adapter, target):
    """The two adapters take a ledger case's steps in turn, and then export the same bytes."""

    def take_step(sdk, step):
        return sdk.ask("ledger", {"target": target, "steps": [step]})["result"][0]

    (check,), both = case.checks, (adapter(first), adapter(second))
    answers = [take_step(*turn) for turn in zip(cycle(both), check.input["steps"])]
    assert first_difference(check.expected, {"result": answers}, case.partial) is None

    lines, others = (take_step(each, {"at": 0, "do": "export"})["result"] for each in both)
    assert lines == others
    assert [fault for line in lines for fault in explain("ledger-row", json.loads(line))] == []
