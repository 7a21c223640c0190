"""The planted faults fit the source, and `make faults` counts only a wrong answer as a catch."""

import pytest

from run_terminal.conformance.spec import rules
from tests.support.cases import CASES
from tools.faults import Fault, load_faults, try_sources


@pytest.mark.parametrize("fault", load_faults(), ids=lambda fault: fault.name)
def test_a_fault_fits_both_sdks_and_names_a_rule(fault):
    suffixes = {path.suffix for path in fault.sources()}
    assert ".sql" in suffixes or suffixes == {".py", ".ts"}
    assert fault.rule in rules()


@pytest.mark.parametrize("old", ["no such text", "WHERE"])
def test_an_edit_must_fit_in_exactly_one_place(old):
    with pytest.raises(ValueError, match="once in"):
        Fault("", "stale", [["signals.sql", old, ""]]).sources()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sql", "fate"),
    [("TRUE", "caught"), ("(run.kind IS NULL)", "survived"), ("run.slip IS NULL", "broken")],
)
def test_fates(sql, fate, typescript):
    fault = Fault("", "trial", [["signals.sql", "  run.kind IS NULL\n", f"  {sql}\n"]])
    cases = [case for case in CASES if case.id.startswith("ledger/merging/")]
    assert [each.split()[0] for each in try_sources(fault.sources(), cases).values()] == [fate] * 2
