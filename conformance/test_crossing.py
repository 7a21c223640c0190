"""What one SDK writes, the other reads. tests/ledger has the same turns on PostgreSQL."""

from random import Random

import pytest

from run_terminal.conformance.differential import GENERATORS
from run_terminal.files.schemas import explain
from tests.support.cases import BOTH_WAYS, EACH_LEDGER_CASE, assert_taking_turns_agrees


@BOTH_WAYS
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


@BOTH_WAYS
@EACH_LEDGER_CASE
def test_sdks_take_turns_on_one_file(case, first, second, adapter, tmp_path):
    assert_taking_turns_agrees(case, adapter(first), adapter(second), str(tmp_path / "runs.db"))
