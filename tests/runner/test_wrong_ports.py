"""Each mistake that a porter might make fails a case that `conform` runs by default."""

import sys
from pathlib import Path

import pytest

from run_terminal.conformance.client import Adapter
from run_terminal.conformance.judge import judge
from tests.support.cases import CASES

pytestmark = pytest.mark.slow

CASE = {case.id: case for case in CASES}
ON_BOTH_STORES = [
    ("merge-not-atomic", "storage/locks/a-stop-under-way"),
    ("merge-not-atomic", "storage/races/signals-for-one-run"),
    ("start-not-atomic", "storage/locks/a-start-under-way"),
    ("start-not-atomic", "storage/races/starts-of-one-key"),
    ("start-not-atomic", "storage/races/starts-of-one-run"),
    ("recovery-not-atomic", "storage/locks/a-renewal-under-way"),
    ("recovery-not-atomic", "storage/races/recoveries"),
    ("racing-creation", "storage/races/a-new-ledger"),
    ("no-waiting", "storage/locks/a-stop-under-way"),
    ("written-at-close", "storage/commits/the-store-refuses-a-write"),
    ("half-a-batch", "storage/commits/the-store-refuses-a-write"),
    ("written-at-exit", "storage/commits/killed-after-an-answer"),
    ("other-tables", "storage/crossing/the-reference-reads-the-port"),
    ("other-tables", "storage/crossing/the-port-reads-the-reference"),
    ("microseconds", "storage/crossing/the-reference-reads-the-port"),
    ("microseconds", "storage/crossing/the-port-reads-the-reference"),
    ("details-as-bytes", "storage/crossing/the-reference-reads-the-port"),
    ("sealed-by-off-by-one", "storage/crossing/taking-turns"),
    ("format-unchecked", "storage/opening/a-newer-format"),
    ("format-unchecked", "storage/migration/an-older-ledger"),
    ("no-indexes", "storage/opening/every-table"),
    ("no-cascade", "storage/opening/rows-go-with-their-run"),
    ("trigger-ignores-deliveries", "storage/crossing/the-ports-trigger"),
    ("wrong-view", "storage/crossing/the-ports-views"),
    ("lease-without-its-key", "storage/crossing/the-reference-supersedes-the-ports-run"),
    ("stalled-by-a-bad-row", "storage/damage/a-heartbeat"),
    ("stalled-by-a-bad-row", "storage/damage/a-recovery"),
]
ON_SQLITE = [
    ("in-memory", "storage/opening/opened-again"),
    ("wiped-at-open", "storage/opening/opened-again"),
    ("wiped-at-open", "storage/opening/in-the-hosts-database"),
    ("owed-answers-pruned", "storage/crossing/what-other-areas-still-need"),
    ("turns-pruned", "storage/crossing/what-other-areas-still-need"),
    ("approvals-superseded", "storage/crossing/an-approved-run-is-spared"),
    ("erasure-ignored", "storage/crossing/an-erased-run-gains-no-text"),
    ("export-of-one-page", "ledger/many-runs/export-and-prune"),
    ("prune-of-one-page", "ledger/many-runs/export-and-prune"),
    ("recovery-of-one-page", "ledger/many-runs/stop-renew-and-recover"),
]
MEMORY, DELIVERIES, MIGRATION = "storage/memory", "storage/deliveries", "storage/migration"
# These depend on how a store locks.
WHOLE_PORT_ON_BOTH_STORES = [
    ("claim-not-atomic", f"{DELIVERIES}/racing-for-claims"),
    ("claim-not-atomic", f"{DELIVERIES}/a-claim-under-way"),
    ("turn-not-atomic", f"{DELIVERIES}/racing-for-turns"),
    ("turn-not-atomic", f"{DELIVERIES}/a-turn-under-way"),
    ("migration-not-atomic", f"{MIGRATION}/racing-to-migrate"),
    ("migration-not-atomic", f"{MIGRATION}/a-migration-under-way"),
]
WHOLE_PORT_ON_SQLITE = [
    ("no-migration", f"{MIGRATION}/an-older-ledger"),
    ("inputs-not-migrated", f"{MIGRATION}/an-older-ledger"),
    *(
        (f"{table}-not-migrated", f"{MIGRATION}/what-moves-to-other-tables")
        for table in ("leases", "deliveries", "passes", "requests", "progress")
    ),
    ("migration-under-a-lease", f"{MIGRATION}/a-live-lease"),
    ("no-indexes", f"{MIGRATION}/every-table"),
    ("no-cascade", f"{MEMORY}/the-reference-finds-what-the-port-started"),
    ("tags-dated-by-the-start", f"{MEMORY}/the-reference-finds-what-the-port-started"),
    ("imported-tags-not-listed", f"{MEMORY}/the-reference-finds-what-the-port-imported"),
    ("imported-turns-lost", f"{DELIVERIES}/the-reference-delivers-what-the-port-imported"),
    ("export-escapes-too-much", f"{MEMORY}/the-port-finds-what-the-reference-started"),
    ("left-aside", f"{DELIVERIES}/deliveries-that-were-set-aside"),
    ("token-from-a-counter", f"{DELIVERIES}/a-token-never-repeats"),
    ("token-from-the-attempt", f"{DELIVERIES}/a-token-never-repeats"),
    ("token-outlives-parking", "deliveries/settling/too-late-once-parked"),
    ("cut-before-redaction", "deliveries/settling/a-secret-at-the-cut"),
    ("listed-by-the-seal", "memory/order/started-and-sealed-in-opposite-orders"),
    ("waiting-from-the-seal", "deliveries/order/started-and-sealed-in-opposite-orders"),
    *(
        (mistake, case_id)
        for mistake in ("utf-16-order", "locale-order")
        for case_id in (
            "ledger/order/ids-by-code-point",
            "memory/order/groups-by-code-point",
            "deliveries/order/ties-by-code-point",
            f"{MEMORY}/the-port-finds-what-the-reference-started",
        )
    ),
]


def port(script, mistake, timeout=120):
    return Adapter([sys.executable, str(Path(__file__).with_name(script)), mistake], timeout)


def assert_is_caught(adapter, case_id, url=None):
    """A stalled process can miss a lock or a race, and pass. It does not do so five times."""
    with adapter:
        verdicts = (judge(adapter, CASE[case_id], url) for _ in range(5))
        verdict = next((each for each in verdicts if each.status in ("failed", "error")), None)
    assert verdict, "the mistake passed"
    assert verdict.status == "failed", verdict.explain()
    return verdict


def test_the_small_port_passes_when_it_makes_no_mistake(server_url):
    areas = ("storage/",) if server_url else ("storage/", "ledger/many-runs/")
    with port("small_port.py", "none") as adapter:
        verdicts = [judge(adapter, case, server_url) for case in CASES if case.id.startswith(areas)]
    assert len(verdicts) > 15
    # It lists only `ledger`, so nothing of another area is asked of it.
    due = ["unsupported" if each.case.needs else "passed" for each in verdicts]
    assert [
        v.explain() for v, status in zip(verdicts, due, strict=True) if v.status != status
    ] == []


def test_the_whole_port_passes_when_it_makes_no_mistake(server_url):
    named = {case_id for _, case_id in WHOLE_PORT_ON_SQLITE}
    cases = [
        case
        for case in CASES
        if case.id in named or case.id.startswith((MEMORY, DELIVERIES, MIGRATION))
    ]
    with port("whole_port.py", "none") as adapter:
        verdicts = [judge(adapter, case, server_url) for case in cases]
    assert [verdict.explain() for verdict in verdicts if verdict.status != "passed"] == []


@pytest.mark.parametrize(("mistake", "case_id"), WHOLE_PORT_ON_BOTH_STORES)
def test_a_mistake_in_the_locks_of_the_whole_port(mistake, case_id, server_url):
    assert_is_caught(port("whole_port.py", mistake), case_id, server_url)


@pytest.mark.parametrize(("mistake", "case_id"), WHOLE_PORT_ON_SQLITE)
def test_a_mistake_in_the_whole_port(mistake, case_id):
    assert_is_caught(port("whole_port.py", mistake), case_id)


@pytest.mark.parametrize(
    ("mistake", "case_id"),
    [
        ("no-cascade", f"{MEMORY}/the-reference-finds-what-the-port-started"),
        ("no-collation", f"{MIGRATION}/every-table"),
    ],
)
def test_a_mistake_in_a_servers_tables(mistake, case_id, postgres_url):
    assert_is_caught(port("whole_port.py", mistake), case_id, postgres_url)


def test_a_supervisor_that_is_wrong_only_on_a_server(postgres_url):
    case = CASE["supervisor/with-a-ledger/leases-are-renewed"]
    with port("altered_sdk.py", "no-renewal-on-a-server") as adapter:
        statuses = [judge(adapter, case, url).status for url in (None, postgres_url)]
    assert statuses == ["passed", "failed"]


@pytest.mark.parametrize(("mistake", "case_id"), ON_BOTH_STORES)
def test_a_mistake_in_storage(mistake, case_id, server_url):
    assert_is_caught(port("small_port.py", mistake), case_id, server_url)


@pytest.mark.parametrize(("mistake", "case_id"), ON_SQLITE)
def test_a_mistake_in_a_file(mistake, case_id):
    assert_is_caught(port("small_port.py", mistake), case_id)


@pytest.mark.parametrize(
    ("mistake", "case_id"),
    [
        ("hasty-drain", "live_runs/draining/a-drain-waits-for-the-last-run"),
        ("heartbeat-for-each-run", "supervisor/heartbeats/one-call-for-all"),
        ("stalled-by-a-bad-row", "load/damage/an-unreadable-row-among-healthy-ones"),
        ("one-waiter-for-a-run", "shared_runs/others-in-line/two-waiters-for-one-run"),
        ("no-turn-is-no-place", "shared_runs/others-in-line/behind-an-older-release"),
        ("only-the-run-just-ahead", "shared_runs/others-in-line/sealed-in-the-opposite-order"),
        ("wall-clock", "wall_clock/jumps/forwards"),
        ("wall-clock", "wall_clock/jumps/backwards"),
    ],
)
def test_a_mistake_in_the_supervisor(mistake, case_id):
    assert assert_is_caught(port("altered_sdk.py", mistake), case_id).difference


def test_a_call_that_gave_up_after_a_long_wait_is_not_held_against_the_port(tmp_path):
    """This adapter stalls once, as a slow machine might, and then fails with `locked`."""
    adapter = port("altered_sdk.py", f"stalls-once:{tmp_path / 'stalled'}")
    with adapter:
        verdict = judge(adapter, CASE["storage/races/recoveries"])
    assert (verdict.status, (tmp_path / "stalled").exists()) == ("passed", True)


def test_quadratic_redaction():
    adapter = port("altered_sdk.py", "quadratic-redaction", timeout=6)
    verdict = assert_is_caught(adapter, "redaction/large/near-misses")
    assert "though an input 2,500 times smaller took" in verdict.note
