"""Both supervisors in real processes, on real stores and the real clock."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from run_terminal import Supervisor, open_ledger
from tests.support.scripts import LANGUAGES, script_command
from tests.support.sql import holding_the_lock, run_sql
from tools.postgres import Server

HERE = Path(__file__).parent
pytestmark = [pytest.mark.parametrize("language", LANGUAGES), pytest.mark.usefixtures("typescript")]


@contextmanager
def owner(language, target, *another_run, ledger_timeout=600):
    command = script_command(language, HERE / "owner", target, ledger_timeout, *another_run)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline() == "began\n"
        yield process


def let_return(process, text):
    process.stdin.write(text)
    process.stdin.close()


def ending(process):
    return json.loads(process.stdout.readline())


@pytest.mark.slow
@pytest.mark.parametrize("ledger_arguments", [[], [":memory:"]], ids=["alone", "with-a-ledger"])
def test_10000_runs_leave_nothing_and_the_process_exits(language, ledger_arguments):
    done = subprocess.run(
        script_command(language, HERE / "soak", *ledger_arguments), capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    reasons, left = json.loads(done.stdout)
    assert reasons == {"completed": 4000, "failed": 2000, "hard_timeout": 1000, "cancelled": 3000}
    assert left == dict.fromkeys(left, 0)


def test_a_stop_from_another_process(language, target, ledger):
    with owner(language, target) as process:
        assert Supervisor(ledger, ledger_timeout=600).stop_sync(key="chat")
        assert ending(process) == ["cancelled", "Hel", None]
    assert ledger.get("a").sealed


def test_a_newer_turn_in_another_process(language, target, ledger):
    with owner(language, target) as process:
        assert (
            Supervisor(ledger, ledger_timeout=600).run_sync(lambda run: "Hi", key="chat").succeeded
        )
        assert ending(process) == ["cancelled", "Hel", None]


def test_an_unreadable_row_hides_no_other_runs_stop(language, target, ledger):
    with owner(language, target, "odd") as process:
        run_sql(target, "UPDATE run_terminal_runs SET kind = 'paused' WHERE run_id = 'odd'")
        ledger.stop("chat")
        ended = ending(process)
        process.kill()
    assert ended == ["cancelled", "Hel", None]


def test_a_killed_owner_is_recovered(language, target, ledger):
    with owner(language, target) as process:
        process.kill()
    assert ledger.recover() == []
    with open_ledger(target, clock=lambda: 2**45) as much_later:
        assert [run.terminal.detail for run in much_later.recover()] == ["owner lost"]


def test_a_lock_that_outlasts_the_retries(language, target, ledger):
    with owner(language, target, ledger_timeout=2) as process, holding_the_lock(target):
        let_return(process, "Hello")
        assert ending(process) == ["completed", "Hello", "unrecorded"]


def test_a_server_restart_during_a_run(language, postgres_binaries):
    with Server(postgres_binaries) as server, owner(language, server.url) as process:
        server.stop()
        let_return(process, "Hello")
        server.start()
        assert ending(process) == ["completed", "Hello", None]
        with open_ledger(server.url) as ledger:
            assert (ledger.get("a").status, ledger.get("a").sealed) == ("success", True)
