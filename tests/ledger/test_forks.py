"""A ledger that was opened before a fork serves both processes, each on its own connections."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support.scripts import script_command
from tests.support.sql import run_sql

HERE = Path(__file__).parent


@pytest.fixture
def preloaded(target, tmp_path):
    """Gives a function that gets a path from four gunicorn workers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "gunicorn", "--preload", "--workers=4"]
        command += [f"--bind=fd://{listener.fileno()}", f"--pythonpath={HERE}", "preloaded_app:app"]
        environment = os.environ | {"LEDGER": target, "HOME": str(tmp_path)}
        environment["XDG_RUNTIME_DIR"] = str(tmp_path)  # For its control socket.

        def get(path):
            with closing(HTTPConnection(*listener.getsockname(), timeout=60)) as connection:
                connection.request("GET", f"/{path}")
                return json.load(connection.getresponse())

        options = {"env": environment, "cwd": tmp_path, "pass_fds": [listener.fileno()]}
        with subprocess.Popen(command, **options) as server:
            yield get
            server.terminate()


def fork(how, target):
    command = script_command("python", HERE / "forker", how, target)
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def stored(target):
    return {run_id for (run_id,) in run_sql(target, "SELECT run_id FROM run_terminal_runs")}


@pytest.mark.slow
def test_gunicorns_workers_get_their_own_rows(preloaded, target):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(preloaded, range(16)))
    assert answers == [[f"{name}-{number}" for number in range(20)] for name in range(16)]
    assert stored(target) == {"master"}.union(*answers)


def test_a_child_leaves_its_parents_session_alone(postgres_target):
    name = f"forker-{os.getpid()}"
    sessions = f"SELECT pid FROM pg_stat_activity WHERE application_name = '{name}'"
    command = script_command("python", HERE / "forker", "child_ends", postgres_target)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"PGAPPNAME": name}, **pipes) as parent:
        assert parent.stdout.readline() == "opened\n"
        [before] = run_sql(postgres_target, sessions)
        print(file=parent.stdin, flush=True)
        assert parent.stdout.readline() == "child\n"
        assert before in run_sql(postgres_target, sessions)
        parent.communicate("\n")


def test_a_child_outlives_its_parents_ledger(target):
    fork("parent_ends", target)
    assert stored(target) == {"before", "child", "after"}


def test_a_fork_while_another_thread_writes(target):
    fork("while_threads_write", target)
    assert stored(target) >= {f"child-{number}" for number in range(5)}


@pytest.mark.parametrize("target", ["sqlite", "postgres"], indirect=True)
def test_a_child_watches_for_itself(target):
    assert fork("while_watching", target) == "cancelled\ncancelled\n"


def test_a_fork_within_a_transaction_does_not_harm_it(target):
    said = fork("within_a_call", target)
    assert ("in use when this process was forked" in said) == ("://" not in target)
    assert stored(target) == {"before", "imported"}


def test_a_child_gets_a_copy_of_a_ledger_in_memory():
    fork("while_threads_write", ":memory:")
