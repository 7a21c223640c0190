"""What is on disk: a user's own tables, and ledgers from released formats."""

import json
import shutil
from pathlib import Path

import pytest

from run_terminal import open_ledger
from run_terminal.conformance.stores import throwaway_ledger
from tests.support.sql import run_sql

RELEASED = sorted((Path(__file__).parent / "released").glob("format-*.db"))
STOP = {"kind": "aborted", "source": "external"}


def assert_whole_and_writable(writer, target, export):
    writer.call("open", target=str(target))
    assert writer.call("export") == export.read_text(encoding="utf-8").splitlines()
    assert writer.call("finish", run_id="running", terminal=STOP)["status"] == "cancelled"


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.stem)
def test_a_released_sqlite_ledger_opens(writer, file, tmp_path):
    assert_whole_and_writable(writer, shutil.copy(file, tmp_path), file.with_suffix(".jsonl"))


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.stem)
def test_a_released_postgres_ledger_opens(writer, file, postgres_url):
    with throwaway_ledger(postgres_url) as target:
        run_sql(target, file.with_suffix(".sql").read_text(encoding="utf-8"))
        assert_whole_and_writable(writer, target, file.with_suffix(".jsonl"))


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.stem)
def test_a_released_ledger_is_read_without_a_migration(file, tmp_path):
    export = file.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    with open_ledger(copy := shutil.copy(file, tmp_path), read_only=True) as ledger:
        assert list(ledger.export_rows()) == list(map(json.loads, export))
        assert len(ledger.runs()) == sum(each["runs"] for each in ledger.summary("code"))
        assert (ledger.inputs("running"), ledger.outcome("running")) == ([], None)
    assert Path(copy).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.stem)
def test_a_released_export_imports(file, target, cli):
    export = file.with_suffix(".jsonl")
    assert cli("import", target, export).returncode == 0
    assert cli("export", target).stdout == export.read_text(encoding="utf-8")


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


def test_a_released_log_is_read_whole_also_where_its_rows_overlap(tmp_path):
    [file] = (each for each in RELEASED if each.stem == "format-1-revision-2")
    with open_ledger(shutil.copy(file, tmp_path), clock=lambda: 1772357600000) as ledger:
        assert [event.number for event in ledger.events("talking")] == [1, 2, 3, 4]
        assert ledger.events("dead-with-events")[-1].outcome.output == "You owe\ufffd 25 😀"
        [end] = ledger.events("expired")
        assert (end.number, end.outcome.output) == (3, "You owe 1")
        assert ledger.outcome("with-json").output == {"total": [25, "é"]}
