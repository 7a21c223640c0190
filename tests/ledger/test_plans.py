"""The work that a statement does must not depend on the plan that PostgreSQL happens to choose."""

from run_terminal import RunTerminal, open_ledger
from run_terminal.conformance.stores import throwaway_ledger
from run_terminal.ledger.statements import statements_of
from tests.support.sql import run_sql


def nodes(plan):
    yield plan
    for child in plan.get("Plans", ()):
        yield from nodes(child)


def test_a_page_of_an_export_reads_only_its_own_history(postgres_url):
    page = statements_of("page_of_whole", ("postgres",))[0].sql.replace("$1", "'run-4000'")
    with throwaway_ledger(postgres_url) as target, open_ledger(target) as ledger:
        ledger.observe_many((f"run-{run:04}", RunTerminal("ok", "idle")) for run in range(5000))
        only_merge_joins = ("SET enable_nestloop = off", "SET enable_hashjoin = off")
        explain = f"EXPLAIN (ANALYZE, FORMAT JSON) {page}"
        [([report],)] = run_sql(target, *only_merge_joins, "SET enable_seqscan = off", explain)
    (scan,) = (node for node in nodes(report["Plan"]) if node.get("Alias") == "history")
    assert scan["Actual Rows"] + scan.get("Rows Removed by Filter", 0) == 500
