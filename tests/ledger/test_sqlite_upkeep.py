"""What the SQLite stores do to their files, seen from outside: checkpoints, and erasing."""

import fcntl
import os
import select
import shutil
import signal
import struct
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import pytest

from run_terminal import open_ledger
from tests.support.sql import raw_connection, run_sql
from tests.support.writers import Writer
from tools.node import ROOT

LIMIT = 4 << 20
WRITE_LOCK, CHECKPOINT_LOCK = 120, 121  # Bytes of the -shm file.
FLOCK = struct.Struct("hhqqi4x")
FAILURE = {"kind": "failed", "source": "provider"}
numbers = count()


@pytest.fixture
def file(tmp_path):
    open_ledger(file := tmp_path / "runs.db").close()
    return file


@pytest.fixture(params=["python", "node:sqlite", "better-sqlite3"])
def start_writer(request, typescript, tmp_path, file):
    language, script = "python" if request.param == "python" else "node", "writer"
    if request.param == "better-sqlite3":  # A copy of the package, with that driver in its reach.
        package = tmp_path / "package"
        shutil.copytree(ROOT / "typescript/dist", package / "typescript/dist")
        shutil.copy(ROOT / "package.json", package)
        (package / "node_modules").symlink_to(ROOT / "tests/ledger/app/node_modules")
        (script := package / "tests/support/writer").parent.mkdir(parents=True)
        shutil.copy(ROOT / "tests/support/writer.mjs", script.parent)
    with ExitStack() as stack:

        def start(**options):
            writer = stack.enter_context(Writer(language, script))
            writer.call("open", target=str(file), **options)
            return writer

        yield start


def send_a_batch(writer):
    """It adds about 400 KB."""
    terminal = FAILURE | {"detail": "word " * 800}
    pairs = [{"run_id": f"run {next(numbers)}", "terminal": terminal} for _ in range(50)]
    writer.send("observe_many", pairs=pairs)


def wal_sizes(writer, file, batches):
    sizes = []
    for _ in range(batches):
        send_a_batch(writer)
        writer.result()
        sizes.append(Path(f"{file}-wal").stat().st_size)
    return sizes


def holder_of(shm, byte):
    asked = FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, byte, 1, 0)
    kind, *_, process_id = FLOCK.unpack(fcntl.fcntl(shm, fcntl.F_GETLK, asked))
    return None if kind == fcntl.F_UNLCK else process_id


@pytest.mark.skipif(sys.platform != "linux", reason="It reads locks as Linux lays them out.")
def test_whoever_checkpoints_holds_the_write_lock(start_writer, file):
    """Two writers contend, and each is frozen whenever it is seen in a checkpoint."""
    writers = {each.process.stdout: each for each in (start_writer(), start_writer())}
    caught = []
    with Path(f"{file}-shm").open("rb") as shm:
        for writer in writers.values():
            send_a_batch(writer)
        while len(caught) < 20:
            if suspect := holder_of(shm, CHECKPOINT_LOCK):
                os.kill(suspect, signal.SIGSTOP)
                os.waitpid(suspect, os.WUNTRACED)
                if holder_of(shm, CHECKPOINT_LOCK) == suspect:
                    caught.append(holder_of(shm, WRITE_LOCK) == suspect)
                os.kill(suspect, signal.SIGCONT)
            for pipe in select.select(writers, [], [], 0.002)[0]:
                writers[pipe].result()
                send_a_batch(writers[pipe])
    assert all(caught)


def test_a_reader_holds_up_no_write_and_the_wal_shrinks_after_it(start_writer, file):
    writer = start_writer(lock_timeout=0.001)
    assert max(wal_sizes(writer, file, 40)) < 1.5 * LIMIT
    with raw_connection(file) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM run_terminal_runs").fetchall()
        assert wal_sizes(writer, file, 30)[-1] > 2 * LIMIT
    assert wal_sizes(writer, file, 2)[-1] <= LIMIT
    kept = "SELECT *, (SELECT count(*) FROM run_terminal_runs) FROM pragma_integrity_check"
    assert run_sql(file, kept) == [("ok", 72 * 50)]


@pytest.mark.skipif(sys.platform != "linux", reason="It sets a limit of another process.")
def test_a_checkpoint_that_fails_does_not_fail_its_commit(start_writer, file):
    import resource

    writer = start_writer()
    wal_sizes(writer, file, 60)
    room = file.stat().st_size  # The database cannot grow, and the WAL can.
    resource.prlimit(writer.process.pid, resource.RLIMIT_FSIZE, (room, room))
    assert wal_sizes(writer, file, 25)[-1] > 2 * LIMIT
    assert run_sql(file, "SELECT count(*) FROM run_terminal_runs") == [(85 * 50,)]


def add_runs(writer):
    """Two users' runs, on the same pages. Some of the texts overflow a page."""
    for number in range(60):
        key, text = ("ann", "SECRET ") if number % 2 else ("bob", "public ")
        text, run_id = text * (1 + number**2 % 500), f"run {number * 37 % 60}"
        writer.call("start", run_id=run_id, key=key, input=text, deliver=True)
        writer.call("finish", run_id=run_id, terminal=FAILURE | {"detail": text}, output=text)


def files_with(text, file):
    return [each.name for each in file.parent.glob("runs.db*") if text in each.read_bytes()]


@pytest.mark.parametrize("journal", ["wal", "persist"])
def test_erasing_leaves_no_copy_in_the_files(start_writer, file, journal):
    run_sql(file, f"PRAGMA journal_mode = {journal}")
    eraser, bystander = start_writer(), start_writer()
    add_runs(bystander)
    run_sql(  # An earlier writer's updates and prunes leave copies in free space.
        file,
        f"PRAGMA journal_mode = {journal}",
        "PRAGMA secure_delete = OFF",
        "UPDATE run_terminal_runs SET detail = detail || 'and more'",
        "DELETE FROM run_terminal_outputs WHERE run_id < 'run 3'",
    )
    assert files_with(b"SECRET", file)
    assert eraser.call("erase", key="ann") == 30
    assert files_with(b"SECRET", file) == []
    assert bystander.call("inputs", run_id="run 0") == ["public "]
    assert run_sql(file, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("wal_is_empty", [False, True])
def test_erasing_fails_until_a_reader_has_let_go(start_writer, file, wal_is_empty):
    writer = start_writer(lock_timeout=0.05)
    add_runs(writer)
    if wal_is_empty:  # Then the reader holds the database itself, and no place in the WAL.
        run_sql(file, "PRAGMA wal_checkpoint(TRUNCATE)")
    with raw_connection(file) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM run_terminal_runs").fetchall()
        error = writer.error_of("erase", key="ann")
    assert error["code"] == "locked" and "still in the files" in error["message"]
    assert files_with(b"SECRET", file)
    writer.call("erase", key="ann")
    assert files_with(b"SECRET", file) == []


def test_erasing_leaves_an_apps_own_tables_as_they_were(start_writer, file):
    """A bare VACUUM renumbers the rows of a table that has no key."""
    table = '"my ""notes"""'
    run_sql(
        file,
        f"CREATE TABLE {table} (note)",
        f"INSERT INTO {table} (rowid, note) VALUES (7, 'a'), (70, 'b')",
        "PRAGMA user_version = 12",
    )
    schema = "SELECT name, sql, user_version FROM sqlite_master, pragma_user_version ORDER BY 1"
    before = run_sql(file, schema)
    start_writer().call("erase", key="ann")
    assert run_sql(file, f"SELECT rowid, note FROM {table}") == [(7, "a"), (70, "b")]
    assert run_sql(file, schema) == before
