"""PostgreSQL as it is deployed: with a pooler, several hosts and a bad network."""

import socket
from urllib.parse import urlsplit

import psycopg
import pytest

from run_terminal import LedgerError, Supervisor, open_ledger
from run_terminal.conformance.compare import first_difference
from tests.support.cases import CASES
from tests.support.sql import raw_connection, run_sql
from tools.pgbouncer import Pooler
from tools.proxy import Proxy

STOP = {"kind": "aborted", "source": "external"}
SESSION = """
SELECT name, setting FROM pg_settings WHERE name <> 'application_name'
UNION ALL SELECT name, statement FROM pg_prepared_statements
UNION ALL SELECT 'listening', pg_listening_channels()
UNION ALL SELECT 'lock', mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
"""


@pytest.mark.parametrize("name", ["python", "node24"])
def test_the_ledgers_cases_through_a_pooler(name, adapter, pooled_target):
    for case in (case for case in CASES if case.op == "ledger"):
        for check in case.checks:
            run_sql(pooled_target, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
            actual = adapter(name).ask("ledger", check.input | {"target": pooled_target})
            assert first_difference(check.expected, actual, case.partial) is None, case.id


def test_a_poolers_other_clients_find_their_session_untouched(
    writer, owner_of, pgbouncer_program, postgres_url, pooled_target, cli
):
    database = pooled_target.rpartition("/")[2]
    with Pooler(pgbouncer_program, postgres_url, size=1) as pooler:
        target = f"{pooler.url.rpartition('/')[0]}/{database}"
        # The seal's trigger loads PL/pgSQL, whose settings are listed only from then on.
        before = run_sql(target, "DO $$ BEGIN END $$", SESSION)
        writer.call("open", target=target)
        with owner_of(target) as owner, open_ledger(target, durable=False) as ledger:
            owner.begin("a", key="chat")
            for _ in range(10):  # Drivers prepare a statement once they have seen it a few times.
                ledger.get("a")
                writer.call("observe", run_id="b", terminal=STOP)
            assert Supervisor(ledger, ledger_timeout=600).stop_sync(key="chat")
            assert owner.ending("a") == "cancelled"
            assert cli("runs", target).returncode == 0
            assert run_sql(target, SESSION) == before
        writer.call("open", target=":memory:")


def test_durable_overrides_the_servers_default(writer, postgres_target):
    open_ledger(postgres_target).close()
    seen = (
        "ALTER TABLE run_terminal_runs ADD seen TEXT DEFAULT current_setting('synchronous_commit')"
    )
    run_sql(postgres_target, seen)
    for run_id, default, durable in (("a", "off", True), ("b", "on", False), ("c", "local", True)):
        url = f"{postgres_target}%20-csynchronous_commit%3D{default}"
        writer.call("open", target=url, durable=durable)
        writer.call("start", run_id=run_id)
    settings = run_sql(postgres_target, "SELECT seen FROM run_terminal_runs ORDER BY run_id")
    assert settings == [("on",), ("off",), ("local",)]


def test_a_url_chooses_the_same_database_and_schema_in_both(writer, pooled_target, postgres_url):
    database = pooled_target.rpartition("/")[2]
    server = urlsplit(postgres_url)
    direct = server._replace(path=f"/{database}").geturl()
    run_sql(direct, 'CREATE SCHEMA "My app"')
    hosts = f"host={server.hostname},{server.hostname}&port={server.port or 5432}"
    options = f"dbname={database}&{hosts}&schema=My%20app&supa=base-pooler.x&statement_timeout=9000"
    for run_id, url in (
        ("direct", f"{postgres_url}{'&' if server.query else '?'}{options}"),
        ("pooled", f"{pooled_target}?schema=public&pgbouncer=true"),
    ):
        writer.call("open", target=url)
        writer.call("start", run_id=run_id)
    writer.call("open", target=":memory:")
    assert run_sql(direct, 'SELECT run_id FROM "My app".run_terminal_runs') == [("direct",)]
    assert run_sql(direct, "SELECT run_id FROM public.run_terminal_runs") == [("pooled",)]


def test_an_old_libpq_is_a_clear_error(postgres_target, monkeypatch):
    monkeypatch.setattr(psycopg.pq, "version", lambda: 130020)
    monkeypatch.setattr(psycopg, "capabilities", psycopg.Capabilities())
    with pytest.raises(LedgerError, match="libpq 14") as caught:
        open_ledger(postgres_target)
    assert caught.value.code == "missing_driver"


def test_the_first_host_that_answers_is_used(writer, postgres_target):
    with socket.socket() as closed:  # Ours, and never listening.
        closed.bind(("127.0.0.1", 0))
        writer.call(
            "open", target=postgres_target.replace("@", f"@127.0.0.1:{closed.getsockname()[1]},")
        )
        assert writer.call("start", run_id="a")["terminal"] is None


def test_a_silent_connection_is_replaced(writer, postgres_target):
    open_ledger(postgres_target).close()
    with Proxy(postgres_target) as proxy:
        writer.call("open", target=f"{proxy.url}&query_timeout=2000")
        proxy.silence()
        assert "did not answer" in writer.error_of("start", run_id="a")["message"]
        assert writer.call("start", run_id="a")["terminal"] is None
        proxy.silence()
        writer.call("open", target=":memory:")  # Closing waits for no farewell.


def test_a_heartbeat_renews_the_free_runs_before_it_waits_for_a_locked_one(writer, postgres_target):
    with open_ledger(postgres_target, clock=lambda: 0) as long_ago:
        for run_id in ("free", "locked"):
            long_ago.start(run_id)
    writer.call("open", target=postgres_target, lock_timeout=0.05)
    with raw_connection(postgres_target) as other, other.transaction():
        other.execute("SELECT FROM run_terminal_runs WHERE run_id = 'locked' FOR UPDATE")
        assert writer.error_of("heartbeat", run_ids=["free", "locked"])["code"] == "locked"
    assert [run["run_id"] for run in writer.call("recover")] == ["locked"]
