"""The suite's crossing cases on PostgreSQL, where a connection for each step makes them slow."""

from run_terminal.conformance.stores import throwaway_ledger
from tests.support.cases import BOTH_WAYS, EACH_LEDGER_CASE, assert_taking_turns_agrees


@BOTH_WAYS
@EACH_LEDGER_CASE
def test_sdks_take_turns_on_one_server(case, first, second, adapter, postgres_url):
    with throwaway_ledger(postgres_url) as target:
        assert_taking_turns_agrees(case, adapter(first), adapter(second), target)
