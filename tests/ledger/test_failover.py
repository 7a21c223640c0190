"""Two real servers, of which the first turns read-only and keeps its connections."""

import json

import pytest

from run_terminal import Supervisor, open_ledger
from tests.support.sql import run_sql
from tests.support.waiting import until
from tools.postgres import Server


class Pair:
    def __init__(self, first, second):
        self.first, self.second = first, second
        hosts = f"{first.address},{second.address}"
        self.url = f"postgresql://tester@{hosts}/postgres?target_session_attrs=read-write"

    def fence_the_first(self):
        [(end,)] = run_sql(self.first.url, "SELECT pg_current_wal_insert_lsn()")
        run_sql(self.first.url, "CHECKPOINT")  # Only what is flushed is sent.
        until(lambda: run_sql(self.second.url, f"SELECT pg_last_wal_replay_lsn() >= '{end}'")[0][0])
        setting = "default_transaction_read_only"
        run_sql(self.first.url, f"ALTER SYSTEM SET {setting} = on", "SELECT pg_reload_conf()")
        until(lambda: run_sql(self.first.url, f"SHOW {setting}") == [("on",)])

    def fail_over(self):
        self.fence_the_first()
        self.second.promote()


@pytest.fixture
def pair(postgres_binaries):
    with Server(postgres_binaries) as first, Server(postgres_binaries, standby_of=first) as second:
        yield Pair(first, second)


def test_reads_and_writes_follow_the_primary(start_writers, pair):
    writers = start_writers(pair.url, 8)  # Each call is the first of its process, in each SDK.
    writers[0].call("start", run_id="old")
    rows = [json.loads(row) for row in writers[0].call("export")]
    pair.fence_the_first()
    for writer in writers[:2]:
        assert writer.error_of("start", run_id="early")["code"] == "unreachable"
    pair.second.promote()
    for index, writer in enumerate(writers[:4]):
        writer.call("start", run_id=str(index))
    for writer in writers[4:6]:
        assert len(writer.call("runs")) == 5
    for index, writer in enumerate(writers[6:]):
        assert writer.call("import", rows=[rows[0] | {"run_id": f"copy-{index}"}])["added"] == 1
    assert run_sql(pair.second.url, "SELECT count(*) FROM run_terminal_runs") == [(7,)]


def test_the_listener_follows_the_primary(owner_of, pair):
    connections = "SELECT 1 FROM pg_stat_activity WHERE application_name = 'owner'"
    # It never ticks, so only the listener can bring the stop.
    with owner_of(f"{pair.url}&application_name=owner", tick=600) as owner:
        owner.begin("a", key="chat")
        until(lambda: len(run_sql(pair.first.url, connections)) == 3)  # The third is the listener.
        pair.fail_over()
        with open_ledger(pair.second.url) as ledger:
            assert Supervisor(ledger, ledger_timeout=600).stop_sync(key="chat")
            assert owner.ending("a") == "cancelled"
            assert ledger.outcome("a").reason == "cancelled"
