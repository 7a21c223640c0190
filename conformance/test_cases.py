"""Every case, on every implementation. Those with a ledger run on both stores.

Node 18 and PostgreSQL are slow, so a plain run plays each case once for each SDK.
"""

import pytest

from run_terminal.conformance.judge import judge
from run_terminal.conformance.targets import stores_of
from tests.support.cases import CASES

RUNS = [
    pytest.param(name, case, store, id=f"{name}-{case.id}" + (f"-{store}" if store else ""))
    for name in ("python", "node18", "node24")
    for case in CASES
    for store in (("sqlite", "postgres") if stores_of(case, None) else (None,))
]


@pytest.mark.parametrize(("name", "case", "store"), RUNS)
def test_case(name, case, store, adapter, request, record_property):
    record_property("parity", (f"{case.area} {store or ''}".strip(), name))
    url = request.getfixturevalue("postgres_url") if store == "postgres" else None
    verdict = judge(adapter(name), case, url)
    if name == "node18" and verdict.note == "the adapter has no sqlite driver":
        pytest.skip("Node 18 has no node:sqlite: `make sqlite-driver` compiles better-sqlite3")
    if verdict.status != "passed":
        pytest.fail(verdict.explain(), pytrace=False)
