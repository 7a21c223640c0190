"""Python and Node processes, released at the same moment on one ledger."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial, reduce
from itertools import product

import pytest

from run_terminal import RunTerminal, merge_run_terminal, open_ledger
from run_terminal.conformance.stores import throwaway_ledger
from run_terminal.contract.terminal import KINDS, SOURCES
from tests.support.sql import raw_connection, run_sql
from tests.support.waiting import until
from tests.support.writers import all_at_once

SIGNALS = [
    {"kind": "aborted", "source": "external"},
    {"kind": "failed", "source": "provider"},
    {"kind": "timeout", "source": "idle"},
    {"kind": "ok", "source": "completion"},
]


def race(writers, ledger, runs):
    """Each writer looks at a run, and then all four signal it. Counts what went wrong."""
    for run in range(runs):
        run_id = {"run_id": f"run-{run}"}
        all_at_once(writers, "get", lambda _, run_id=run_id: run_id)
        signals = [run_id | {"terminal": SIGNALS[(run + index) % 4]} for index in range(4)]
        all_at_once(writers, "observe", signals.__getitem__)
    records = ledger.runs()
    histories = [[entry.terminal for entry in ledger.history(run.run_id)] for run in records]
    return {
        "lost stops": runs - sum(run.status == "cancelled" for run in records),
        "lost observations": 4 * runs - sum(len(set(history)) for history in histories),
        "not the fold": sum(
            run.terminal != reduce(merge_run_terminal, history)
            for run, history in zip(records, histories, strict=True)
        ),
    }


@pytest.mark.slow
def test_four_aligned_processes_lose_nothing(start_writers, target, ledger):
    faults = race(start_writers(target, 4), ledger, 2000)
    assert faults == {"lost stops": 0, "lost observations": 0, "not the fold": 0}


@pytest.mark.slow
def test_the_same_race_catches_read_merge_write(start_writers, target, ledger):
    faults = race(start_writers(target, 4, ["python"], "naive_writer"), ledger, 200)
    assert faults["lost stops"] > 0
    assert faults["not the fold"] > 0


@pytest.mark.slow
def test_eight_processes_open_a_new_ledger_at_once(start_writers, server_url):
    writers = start_writers(":memory:", 8)
    for _ in range(15):
        with throwaway_ledger(server_url) as target:
            all_at_once(writers, "open", lambda _, target=target: {"target": target})
            all_at_once(writers, "start", lambda index: {"run_id": str(index)})
            assert len(writers[0].call("runs")) == 8
            all_at_once(writers, "open", lambda _: {"target": ":memory:"})


@pytest.mark.slow
def test_racing_starts_on_one_key_leave_one_run_alive(start_writers, target, ledger):
    writers = start_writers(target, 4)
    for key in map(str, range(150)):
        all_at_once(
            writers, "start", lambda index, key=key: {"run_id": f"{key}-{index}", "key": key}
        )
        assert sorted(str(run.status) for run in ledger.runs(key=key)) == [
            "None",
            *["cancelled"] * 3,
        ]


@pytest.mark.slow
def test_racing_recoveries_return_each_dead_run_once(start_writers, target, ledger):
    writers = start_writers(target, 4)
    with open_ledger(target, durable=False, clock=lambda: 0) as long_ago:
        for batch in range(20):
            dead = sorted(long_ago.start(f"dead-{batch}-{run}").run_id for run in range(20))
            ledger.start(f"live-{batch}", lease=3600)
            answers = all_at_once(writers, "recover", lambda _: {})
            assert sorted(run["run_id"] for answer in answers for run in answer) == dead
    assert len(ledger.runs(status="running")) == 20


def test_a_lease_that_is_being_renewed_is_left_alone(start_writers, postgres_url):
    """Only PostgreSQL has a gap between a reaper's scan and its write."""
    with throwaway_ledger(postgres_url) as target, open_ledger(target, clock=lambda: 0) as long_ago:
        long_ago.start("a")
        reapers = start_writers(target, 2)
        with raw_connection(target) as owner, owner.transaction():
            owner.execute("UPDATE run_terminal_leases SET expires_at = 32503680000000")
            assert [reaper.call("recover") for reaper in reapers] == [[], []]
        assert [reaper.call("recover") for reaper in reapers] == [[], []]


@contextmanager
def committed_once_it_is_waited_for(target, sql, call):
    """Another connection's write is under way as `call` begins."""
    waiting = "SELECT 1 FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"
    with ThreadPoolExecutor() as pool, raw_connection(target) as other:
        with other.transaction():
            other.execute(sql)
            result = pool.submit(call)
            until(lambda: result.done() or run_sql(target, waiting % other.info.backend_pid))
        yield result.result()


def test_a_heartbeat_waits_for_a_lease_that_a_waiter_is_marking(postgres_target):
    with open_ledger(postgres_target, clock=lambda: 0) as long_ago:
        before = long_ago.start("a").lease_expires_at
    with open_ledger(postgres_target) as ledger:
        mark, beat = (
            "UPDATE run_terminal_leases SET is_awaited = 1",
            partial(ledger.heartbeat, ["a"]),
        )
        with committed_once_it_is_waited_for(postgres_target, mark, beat):
            assert ledger.get("a").lease_expires_at > before


def test_an_erasure_strands_no_delivery_that_a_claim_is_setting_aside(postgres_target):
    aside = """UPDATE run_terminal_deliveries
        SET aside = CASE run_id WHEN 'b' THEN 'last' ELSE 'behind' END"""
    with open_ledger(postgres_target) as ledger:
        for run_id in "ab":
            ledger.start(run_id, "chat", supersede=False, deliver=True, tags={"user": run_id})
            ledger.finish(run_id, RunTerminal("ok", "completion"))
        erase = partial(ledger.erase, tags={"user": "b"})
        with committed_once_it_is_waited_for(postgres_target, aside, erase):
            assert [delivery.run_id for delivery in ledger.claim_deliveries()] == ["a"]


def test_opposed_batches_do_not_deadlock(start_writers, target, ledger):
    writers = start_writers(target, 4)
    # UTF-16 and code points order the last two differently, so the SDKs must agree on which to use.
    run_ids = [*map(str, range(40)), "\uff5e", "😀"]
    pairs = [{"run_id": run_id, "terminal": SIGNALS[1]} for run_id in run_ids]
    for _ in range(25):
        all_at_once(writers, "observe_many", lambda i: {"pairs": pairs[:: 1 if i < 2 else -1]})
        all_at_once(writers, "observe_many", lambda _: {"pairs": pairs[-2:] * 3})
    assert [len(ledger.history(run_id)) for run_id in run_ids] == [100] * 40 + [400] * 2


def test_one_ledger_object_across_threads(ledger):
    def work(thread):
        for turn in range(50):
            ledger.start(f"{thread}-{turn}", key="chat")
            ledger.observe("shared", RunTerminal("failed", "provider"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert len(ledger.history("shared")) == 400
    assert len(ledger.runs(status="running")) == 1


def test_the_sql_merges_all_pairs_as_the_contract_does(ledger):
    pairs = [
        (RunTerminal(*current, "current"), RunTerminal(*observed, "observed"))
        for current, observed in product(product(KINDS, SOURCES), repeat=2)
    ]
    ledger.observe_many((str(index), pair[0]) for index, pair in enumerate(pairs))
    stored = [ledger.observe(str(index), pair[1]).terminal for index, pair in enumerate(pairs)]
    assert stored == [merge_run_terminal(*pair) for pair in pairs]
