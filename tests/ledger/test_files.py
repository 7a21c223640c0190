"""A SQLite file is found by its path, and no write is acknowledged once it has left that path."""

from pathlib import Path

import pytest

from run_terminal import LedgerError, Supervisor, open_ledger


def replace(file):
    open_ledger(other := file.with_name("other.db")).close()
    other.replace(file)


MISHAPS = {
    "deleted": Path.unlink,
    "replaced": replace,
    "moved": lambda file: file.parent.rename(file.parent.with_name("elsewhere")),
    "wal": lambda file: Path(f"{file}-wal").unlink(),
    "shm": lambda file: Path(f"{file}-shm").unlink(),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_file_that_goes_under_a_live_process(writer, tmp_path, mishap):
    file = tmp_path / "data/runs.db"
    file.parent.mkdir()
    writer.call("open", target=str(file))
    writer.call("start", run_id="before")
    MISHAPS[mishap](file)
    for step in ("start", "get"):
        error = writer.error_of(step, run_id="after")
        assert error["code"] == "unreachable"
        assert "deleted, moved or replaced" in error["message"]


def test_a_file_that_goes_during_a_write(tmp_path):
    def rows():
        file.unlink()
        yield from ()

    with open_ledger(file := tmp_path / "runs.db") as ledger, pytest.raises(LedgerError) as caught:
        ledger.import_rows(rows())
    assert (caught.value.code, caught.value.is_in_doubt) == ("unreachable", True)


def test_a_supervisor_does_not_take_up_the_replacement(tmp_path):
    with open_ledger(file := tmp_path / "runs.db", wal=False) as ledger:
        replace(file)
        with pytest.raises(LedgerError, match="replaced"):
            Supervisor(ledger).run_sync(lambda run: "never")


def test_a_path_is_never_read_as_a_uri(writer, tmp_path):
    """Two slashes begin a UNC path, and in a URI they begin a host."""
    name = "a\\b ?mode=ro#%41é.db"
    writer.call("open", target=f"/{tmp_path}/{name}")
    writer.call("start", run_id="a")
    assert (tmp_path / name).exists()
