"""What is on disk: a user's own tables, and the settings of a file."""

import json

import pytest

from run_terminal import RunTerminal, Tokens, Usage, open_ledger
from tests.support.sql import run_sql


def test_a_users_own_database_is_left_alone(writer, target):
    run_sql(target, "CREATE TABLE runs (id TEXT)", "INSERT INTO runs VALUES ('mine')")
    writer.call("open", target=target)
    writer.call("start", run_id="a")
    assert run_sql(target, "SELECT * FROM runs") == [("mine",)]
    if "://" not in target:
        assert run_sql(target, "PRAGMA journal_mode") == [("delete",)]
        assert run_sql(target, "PRAGMA user_version") == [(0,)]


def test_the_views_can_be_read_from_another_schema(postgres_target):
    with open_ledger(postgres_target) as ledger:
        ledger.start("open")
        for run_id, parent in (("stopped", "open"), ("child", "stopped")):
            ledger.start(run_id, parent=parent)
        for run_id, tokens in (("child", 2), ("stopped", 7)):
            ledger.finish(
                run_id, RunTerminal("aborted", "external"), usage=Usage({"m": Tokens(tokens)})
            )
    [(schema,)] = run_sql(postgres_target, "SELECT current_schema")
    query = f"SELECT own_usage, usage_below, lost_an_owner FROM {schema}.run_terminal_records"
    rows = run_sql(postgres_target, "SET search_path = pg_catalog", f"{query} ORDER BY run_id")
    assert rows == run_sql(postgres_target, f"{query} ORDER BY run_id")
    assert [own and json.loads(own)["input_tokens"] for own, *_ in rows] == [2, None, 5]


@pytest.mark.parametrize(("wal", "mode"), [(True, "wal"), (False, "delete")])
def test_the_journal_mode_is_chosen_once(writer, tmp_path, wal, mode):
    path = tmp_path / "odd ?#% name.db"
    open_ledger(path, wal=wal).close()
    writer.call("open", target=str(path))
    assert run_sql(path, "PRAGMA journal_mode") == [(mode,)]


@pytest.mark.parametrize(
    ("options", "settings"),
    [({}, [(2,), (1,)]), ({"wal": False}, [(3,), (1,)]), ({"durable": False}, [(1,), (0,)])],
)
def test_writes_are_durable_by_default(tmp_path, options, settings):
    with open_ledger(tmp_path / "runs.db", **options) as ledger:
        run = ledger._store._connection.execute
        assert [
            run(f"PRAGMA {name}").fetchone() for name in ("synchronous", "fullfsync")
        ] == settings
