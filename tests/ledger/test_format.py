"""What is on disk: a user's own tables, and the settings of a file."""

import pytest

from run_terminal import open_ledger
from tests.support.sql import run_sql


def test_a_users_own_database_is_left_alone(writer, target):
    run_sql(target, "CREATE TABLE runs (id TEXT)", "INSERT INTO runs VALUES ('mine')")
    writer.call("open", target=target)
    writer.call("start", run_id="a")
    assert run_sql(target, "SELECT * FROM runs") == [("mine",)]
    if "://" not in target:
        assert run_sql(target, "PRAGMA journal_mode") == [("delete",)]
        assert run_sql(target, "PRAGMA user_version") == [(0,)]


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
