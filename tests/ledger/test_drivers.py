"""Which copy of SQLite a ledger uses: two in one process do not see each other's locks."""

import json
import shutil
import sqlite3
import subprocess

import pytest

from run_terminal import LedgerError, open_ledger
from tests.support.sql import run_sql
from tools.node import CURRENT, ROOT

APP = ROOT / "tests/ledger/app"
OLD_DRIVER = """class extends require("node:sqlite").DatabaseSync {
  constructor(...given) { super(...given); this.function("sqlite_version", () => "3.9.2"); } }"""


@pytest.fixture
def node(typescript, tmp_path):
    """Runs Node 24 in a project that has installed this package and better-sqlite3."""
    package = tmp_path / "node_modules/run-terminal"
    shutil.copytree(ROOT / "typescript/dist", package / "typescript/dist")
    shutil.copy(ROOT / "package.json", package)
    (package.parent / "better-sqlite3").symlink_to(APP / "node_modules/better-sqlite3")
    shutil.copy(APP / "shares_the_file.mjs", tmp_path)
    return lambda *arguments: subprocess.run(
        [CURRENT.program, *arguments], cwd=tmp_path, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    "how",
    [
        "better-sqlite3",
        "better-sqlite3 late",
        "better-sqlite3 both driver",
        "node:sqlite",
        "node:sqlite both driver",
    ],
)
def test_an_app_keeps_its_own_tables_in_the_file(node, tmp_path, how):
    done = node("shares_the_file.mjs", *how.split())
    assert done.stdout == "locked\n", done.stderr
    kept = """SELECT *, (SELECT count(*) FROM orders), (SELECT count(*) FROM run_terminal_runs)
        FROM pragma_integrity_check"""
    assert run_sql(tmp_path / "app.db", kept) == [("ok", 21, 20)]


@pytest.mark.parametrize(
    "loading",
    [
        'require("better-sqlite3"); require("node:sqlite")',
        'require("./elsewhere/better-sqlite3")',  # Out of the ledger's reach.
    ],
)
def test_no_file_is_opened_while_the_apps_driver_is_in_doubt(node, tmp_path, loading):
    if "elsewhere" in loading:
        (tmp_path / "elsewhere").mkdir()
        (tmp_path / "node_modules/better-sqlite3").rename(tmp_path / "elsewhere/better-sqlite3")
    opening = """for (const target of [":memory:", "app.db"]) {
        await require("run-terminal/ledger").openLedger(target).then(
            () => console.log("opened"), (error) => console.log(error.code, error.message)); }"""
    in_memory, on_disk = node(
        "-e", f"{loading}; (async () => {{ {opening} }})()"
    ).stdout.splitlines()
    assert in_memory == "opened"
    assert on_disk.startswith("missing_driver") and "Pass `driver`" in on_disk
    assert not (tmp_path / "app.db").exists()


@pytest.mark.slow
def test_the_ledger_conforms_on_better_sqlite3(node, cli):
    adapter = "node_modules/run-terminal/typescript/dist/esm/adapter/main.js"
    areas = [f"--area={area}" for area in ("ledger", "deliveries", "storage")]
    done = cli("conform", "--json", *areas, "--", CURRENT.program, adapter)
    assert json.loads(done.stdout)["counts"]["all"].keys() == {"passed"}


@pytest.mark.parametrize(
    ("driver", "advice"),
    [
        ('"better-sqlite3"', "must be the class"),
        ('new (require("better-sqlite3"))()', "must be the class"),
        (OLD_DRIVER, "needs SQLite 3.25.0 or later, and the driver has 3.9.2"),
    ],
    ids=["name", "connection", "old"],
)
def test_a_driver_that_will_not_do(node, driver, advice):
    opening = f'require("run-terminal/ledger").openLedger("a.db", {{ driver: {driver} }})'
    said = node("-e", f"{opening}.catch((e) => console.log(e.code, e.message))").stdout
    assert said.startswith("missing_driver") and advice in said


def test_a_python_whose_sqlite_is_too_old(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 24, 0))
    with pytest.raises(LedgerError, match=r"needs SQLite 3\.25\.0 or later") as caught:
        open_ledger(tmp_path / "runs.db")
    assert (caught.value.code, list(tmp_path.iterdir())) == ("missing_driver", [])
