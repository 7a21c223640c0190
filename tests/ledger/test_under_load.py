"""Supervisors in real processes: group commit, wake-ups, and leases that nothing starves."""

from contextlib import contextmanager

import pytest

from run_terminal import RunTerminal, open_ledger
from tests.support.sql import holding_the_lock, raw_connection, run_sql
from tests.support.waiting import until
from tools.proxy import Proxy

STOP, COMPLETED = RunTerminal("aborted", "external"), RunTerminal("ok", "completion")
NO_TICK = {"lease": 30_000, "tick": 10_000}


@contextmanager
def locking_the_row(target, run_id):
    with raw_connection(target) as other, other.transaction():
        other.execute("SELECT FROM run_terminal_runs WHERE run_id = %s FOR UPDATE", [run_id])
        yield


def await_renewal(ledger, run_id):
    before = ledger.get(run_id).lease_expires_at
    until(lambda: ledger.get(run_id).lease_expires_at != before)


def await_listener(target):
    until(lambda: run_sql(target, "SELECT 1 FROM pg_stat_activity WHERE query LIKE 'LISTEN%'"))


@pytest.fixture
def server_ledger(postgres_target):
    with open_ledger(postgres_target) as ledger:
        yield ledger


def test_a_lone_run_makes_two_round_trips(owner_of, pooled_target):
    """Through a pooler, where no listener adds trips of its own once it has given up."""
    with Proxy(pooled_target) as proxy, owner_of(proxy.url, **NO_TICK) as owner:
        counts = []
        while counts[-3:] != [2, 2, 2]:
            before, run_id = proxy.round_trips, str(len(counts))
            owner.begin(run_id, key="chat")
            owner.complete(run_id)
            counts.append(proxy.round_trips - before)
            assert len(counts) < 200, counts


def test_waiting_starts_share_their_transactions(owner_of, postgres_target, server_ledger):
    with owner_of(postgres_target) as owner:
        with holding_the_lock(postgres_target):
            for number in range(300):
                owner.order("run", str(number), key=str(number))
            owner.order("run", "299")  # Refused on the spot, when the others are all waiting.
            assert owner.ending("299") == "already_started"
        for number in range(300):
            owner.await_event("began", str(number))
    [(transactions,)] = run_sql(
        postgres_target, "SELECT count(DISTINCT CAST(xmin AS TEXT)) FROM run_terminal_runs"
    )
    assert transactions <= 5  # Three are full, and the first starts may have set out alone.


@pytest.mark.parametrize("target", ["sqlite", "postgres"], indirect=True)
def test_news_needs_no_tick(owner_of, target, ledger):
    ledger.start("other", key="queue", lease=3600, deliver=True)
    with owner_of(target, **NO_TICK) as owner:
        owner.order("deliver")
        owner.order("wait", "other")
        owner.order("run", "queued", key="queue", if_busy="queue")
        for run_id in ("first", "stopped", "superseded"):
            owner.begin(run_id, key=run_id)
        ledger.observe("first", STOP)
        assert owner.ending("first") == "cancelled"  # By now it is surely listening.
        ledger.stop("stopped")
        assert owner.ending("stopped") == "cancelled"
        ledger.start("newer", key="superseded")
        assert owner.ending("superseded") == "cancelled"
        assert ("began", "queued") not in owner.events
        ledger.finish("other", COMPLETED, output="Hi")
        assert owner.await_event("waited", "other") == "Hi"
        owner.await_event("sent", "other")
        owner.await_event("began", "queued")


def test_a_listener_that_was_cut_off_catches_up(owner_of, postgres_target, server_ledger):
    with Proxy(postgres_target) as proxy, owner_of(proxy.url, **NO_TICK) as owner:
        owner.begin("a")
        await_listener(postgres_target)
        proxy.drop()
        server_ledger.observe("a", STOP)
        assert owner.ending("a") == "cancelled"


def test_a_locked_row_costs_only_its_own_run(owner_of, postgres_target, server_ledger):
    with owner_of(postgres_target, lease=4.5) as owner:
        for run_id in ("locked", "ending", "free"):
            owner.begin(run_id)
        with locking_the_row(postgres_target, "locked"), locking_the_row(postgres_target, "ending"):
            owner.order("observe", "locked")  # This holds up the ledger's own connection.
            owner.order("return", "ending")
            for number in range(20):
                owner.order("run", str(number))
            for number in range(20):
                owner.await_event("began", str(number))
                assert owner.complete(str(number)) == "completed"
            await_renewal(server_ledger, "free")
            assert owner.complete("free") == "completed"
        assert owner.ending("ending") == "completed"


def test_a_row_that_stays_locked_fails_its_own_write(owner_of, postgres_target, server_ledger):
    server_ledger.start("held", key="chat", lease=3600)
    with (
        owner_of(postgres_target, lock_timeout=0.3) as owner,
        locking_the_row(postgres_target, "held"),
    ):
        owner.order("run", "a", key="chat")
        assert owner.ending("a") == "locked"


def test_a_write_that_the_database_refuses_fails_alone(owner_of, postgres_target, server_ledger):
    run_sql(postgres_target, "ALTER TABLE run_terminal_runs ADD CHECK (run_id <> '7')")
    with owner_of(postgres_target) as owner:
        with holding_the_lock(postgres_target):
            for number in range(20):
                owner.order("run", str(number))
        assert owner.ending("7") == "store_error"
        for number in {*range(20)} - {7}:
            owner.await_event("began", str(number))


def test_a_silent_connection_is_replaced_within_the_lease(owner_of, postgres_target, server_ledger):
    with Proxy(postgres_target) as proxy, owner_of(proxy.url, lease=9) as owner:
        owner.begin("a")
        proxy.silence()
        await_renewal(server_ledger, "a")
        assert owner.complete("a") == "completed"


def test_close_returns_while_a_call_gets_no_answer(owner_of, postgres_target):
    with Proxy(postgres_target) as proxy, owner_of(proxy.url) as owner:
        proxy.silence()
        owner.order("observe", "a")
        proxy.swallowed.wait()
        owner.order("close")
        owner.await_event("closed", "")
        assert owner.ending("a") == "unreachable"


def test_long_jobs_cover_every_page(writer, target):
    with open_ledger(target, clock=lambda: 0) as long_ago:
        row = long_ago.start("0000").to_dict() | {"history": []}
        long_ago.import_rows(row | {"run_id": f"{number:04}"} for number in range(2100))
    run_ids = [f"{number:04}" for number in range(2100)]
    writer.call("open", target=target)
    assert [run["run_id"] for run in writer.call("recover")] == run_ids
    assert [run["run_id"] for run in writer.call("runs")] == run_ids
    assert [run["run_id"] for run in writer.call("runs", limit=2050)] == run_ids[50:]
    assert writer.call("prune", before="2999-01-01T00:00:00Z") == 2100
