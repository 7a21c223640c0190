"""Each fault gets the same clear error from both SDKs, and changes nothing."""

import math
import os
import resource
import socket
import sys
import tempfile
from pathlib import Path

import pytest

from run_terminal import ContractError, LedgerError, RunTerminal, open_ledger
from tests.support.scripts import LANGUAGES
from tests.support.sql import dump, holding_the_lock, run_sql
from tests.support.writers import Writer

STOP = {"kind": "aborted", "source": "external"}


def relations_in(url):
    """The tables and indexes in the URL's own schema."""
    where = "relnamespace = current_schema()::regnamespace"
    return run_sql(url, f"SELECT relname FROM pg_class WHERE {where} ORDER BY 1")


def test_a_file_that_is_not_a_database(writer, tmp_path):
    file = tmp_path / "notes.db"
    file.write_text("my notes\n" * 100)
    error = writer.error_of("open", target=str(file))
    assert (error["code"], str(file) in error["message"]) == ("not_a_ledger", True)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "my notes\n" * 100)


def test_a_folder_that_does_not_exist(writer, tmp_path):
    assert writer.error_of("open", target=str(tmp_path / "no/runs.db"))["code"] == "unreachable"


def test_a_newer_format_is_refused_untouched(writer, target):
    def state():
        return (
            (relations_in(target), dump(target)) if "://" in target else Path(target).read_bytes()
        )

    with open_ledger(target) as ledger:
        ledger.start("a")
    run_sql(target, "UPDATE run_terminal_format SET format = 3")
    before = state()
    error = writer.error_of("open", target=target)
    assert (error["code"], "upgrade" in error["message"]) == ("newer_format", True)
    assert state() == before


@pytest.mark.parametrize(
    ("url", "codes"),
    [
        ("postgresql://app:hunter2@{address}/runs", {"unreachable"}),
        ("postgresql://app@{address}/runs?password=hunter2", {"unreachable"}),
        ("postgresql://app:x@hunter2@{address}/runs", {"invalid_target"}),
        ("postgresql://app:hunter2/x@{address}/runs", {"invalid_target"}),
        ("postgresql://app:hunter2%zz@{address}/runs", {"invalid_target", "unreachable"}),
        ("postgresql+psycopg://app:hunter2@{address}/runs", {"invalid_target"}),
    ],
)
def test_no_password_in_an_error(writer, url, codes):
    with socket.socket() as closed:  # Ours, and never listening.
        closed.bind(("127.0.0.1", 0))
        error = writer.error_of(
            "open", target=url.format(address=f"127.0.0.1:{closed.getsockname()[1]}")
        )
    assert error["code"] in codes
    assert "hunter2" not in error["message"]


@pytest.mark.parametrize(
    "text",
    [
        "host=127.0.0.1 user=app password=hunter2",
        "Server=127.0.0.1;Password=hunter2",
        "postgresql:/app:hunter2@127.0.0.1/runs",
        '"postgresql://app:hunter2@127.0.0.1/runs"',
        "jdbc:postgresql://app:hunter2@127.0.0.1/runs",
        "postgresql//app:hunter2@127.0.0.1/runs",
        "app:hunter2@127.0.0.1",
    ],
)
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_connection_string_is_not_taken_for_a_file(language, typescript, tmp_path, text):
    with Writer(language, cwd=tmp_path) as writer:
        error = writer.error_of("open", target=text)
    assert (error["code"], "hunter2" in error["message"]) == ("invalid_target", False)
    assert list(tmp_path.iterdir()) == []


def test_a_lock_held_too_long(writer, target):
    writer.call("open", target=target, lock_timeout=0.05)
    with holding_the_lock(target):
        assert writer.error_of("observe", run_id="a", terminal=STOP)["code"] == "locked"
        assert writer.error_of("start", run_id="a")["code"] == "locked"
        assert writer.call("get", run_id="a") is None
    assert writer.call("start", run_id="a")["terminal"] is None


def test_read_only(writer, target):
    assert writer.error_of("open", target=target, read_only=True)["code"] == "not_a_ledger"
    assert not (relations_in(target) if "://" in target else Path(target).exists())
    open_ledger(target).close()
    writer.call("open", target=target, read_only=True)
    assert writer.error_of("start", run_id="a")["code"] == "read_only"
    assert writer.call("runs") == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_disk_that_takes_no_more(language, typescript, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    pairs = [{"run_id": str(run), "terminal": STOP | {"detail": "x" * 4000}} for run in range(100)]
    with Writer(language, preexec_fn=limit_files) as writer:
        writer.call("open", target=str(tmp_path / "runs.db"))
        message = writer.error_of("observe_many", pairs=pairs)["message"]
        assert "disk" in message.replace(str(tmp_path), "")  # The folder is named after the test.
        assert writer.call("runs") == []


def test_a_full_database():
    with open_ledger(":memory:") as ledger:
        ledger._store._connection.execute("PRAGMA max_page_count = 30")
        with pytest.raises(LedgerError, match="the disk is full") as caught:
            ledger.observe_many((str(run), RunTerminal("ok", "idle")) for run in range(5000))
        assert (caught.value.code, ledger.runs()) == ("disk_full", [])


@pytest.mark.parametrize("column", ["kind", "source"])
def test_an_unknown_stored_word_is_an_error_and_is_kept(writer, target, column):
    writer.call("open", target=target)
    writer.call("observe", run_id="a", terminal={"kind": "ok", "source": "completion"})
    run_sql(target, f"UPDATE run_terminal_runs SET {column} = 'paused'")
    before = dump(target)
    for error in (
        writer.error_of("get", run_id="a"),
        writer.error_of("observe", run_id="a", terminal=STOP),
        writer.error_of("finish", run_id="a", terminal=STOP),
        writer.error_of("start", run_id="a"),
    ):
        assert (error["code"], '"paused"' in error["message"]) == ("corrupt", True)
    assert dump(target) == before


def test_a_limit_is_a_count(memory):
    memory.start("a")
    for limit in (-1, math.nan, 1.5, -math.inf, "1", True):
        with pytest.raises(ContractError) as caught:
            memory.runs(limit=limit)
        assert (caught.value.code, caught.value.field) == ("invalid_count", "limit")
    assert [len(memory.runs(limit=n)) for n in (0, 1.0, sys.maxsize, math.inf)] == [0, 1, 1, 1]


@pytest.mark.parametrize("given", [None, 5, {"password": "hunter2"}])
def test_a_target_that_is_not_text(writer, given):
    error = writer.error_of("open", target=given)
    assert (error["code"], "hunter2" in error["message"]) == ("invalid_target", False)


def test_a_closed_ledger(ledger):
    ledger.close()
    with pytest.raises(LedgerError, match="closed"):
        ledger.get("a")


def test_a_uri_is_not_taken_for_a_files_name(typescript, tmp_path):
    for language in LANGUAGES:
        with Writer(language, cwd=tmp_path) as writer:
            assert "plain path" in writer.error_of("open", target="file:runs.db?mode=ro")["message"]
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_was_read_only_can_be_made_writable(writer):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "runs.db")
        writer.call("open", target=str(file))
        writer.call("start", run_id="loads all that is needed")
        writer.call("open", target=":memory:")
        if os.geteuid() == 0:  # Modes do not bind root.
            for path in (folder, file):
                os.chown(path, 65534, 65534)
            writer.call("become", user=65534)
        file.chmod(0o444)
        writer.call("open", target=str(file))
        assert writer.error_of("start", run_id="a")["code"] == "read_only"
        writer.call("open", target=":memory:")
        file.chmod(0o644)
        writer.call("open", target=str(file))
        assert writer.call("start", run_id="a")["terminal"] is None


def test_an_import_that_reads_its_own_ledger_is_refused(ledger):
    ledger.start("a")
    with pytest.raises(LedgerError, match="within one of its own calls"):
        ledger.import_rows(ledger.export_rows())
    assert len(ledger.runs()) == 1
