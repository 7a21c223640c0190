"""The two servers of docs/recipes.md, as real processes on one ledger."""

import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support.markdown import blocks_of
from tools.node import CURRENT, ROOT

pytestmark = pytest.mark.slow

PAGE = ROOT / "docs/recipes.md"
SERVERS = {
    "python": [sys.executable, "-m", "uvicorn", "app:app"],
    "node": [CURRENT.program, "server.mts"],
}
each_server = pytest.mark.parametrize("name", SERVERS)


@pytest.fixture(autouse=True)
def recipe_files(readers_folder):
    for block in blocks_of(PAGE):
        if block.file:
            Path(block.file).write_text(block.code, encoding="utf-8")


@contextmanager
def serving(name, drain_seconds=0):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {"PORT": str(port), "UVICORN_PORT": str(port), "DRAIN_SECONDS": str(drain_seconds)}
    with subprocess.Popen(SERVERS[name], env=os.environ | settings) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None
                time.sleep(0.02)
            yield server, port
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def post(port, path, body=""):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", path, body)
        return json.load(connection.getresponse())


def events_in(stream):
    """Gives each piece's id and text, and then "end" and the outcome."""
    while lines := list(iter(lambda: stream.readline().decode().strip(), "")):
        fields = dict(line.split(": ", 1) for line in lines)
        event = json.loads(fields["data"])
        if event["type"] != "data":
            yield ("end", event["outcome"]) if "outcome" in event else (fields["id"], event["text"])


@contextmanager
def reading(port, started, headers=None):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", f"/runs/{started['run_id']}", headers=headers or {})
        with connection.getresponse() as response:
            assert response.headers.get_content_type() == "text/event-stream"
            yield events_in(response)


def outcome_of(port, started):
    with reading(port, started) as events:
        return dict(events)["end"]


def assert_exits_cleanly(server):
    assert server.wait(60) in (0, -signal.SIGTERM)  # Uvicorn raises the signal again at its end.


@each_server
@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl: apt-get install curl")
def test_the_commands_to_try(name, provider):
    (script,) = (block.code for block in blocks_of(PAGE) if block.language == "sh")
    assert script.count("curl ") == script.count("//127.0.0.1:8000/")
    with serving(name) as (_, port):
        printed = subprocess.check_output(["sh", "-c", script.replace(":8000/", f":{port}/")])
    *pieces, (last, outcome) = events_in(io.BytesIO(printed))
    assert (pieces, last, outcome["output"]) == ([("2", "Hel"), ("3", "lo")], "end", "Hello")
    assert provider.requests[0]["messages"] == [{"role": "user", "content": "Greet me"}]


@each_server
def test_a_client_that_reconnects_to_the_other_server_gets_each_piece_once(name, provider):
    with serving(name) as (_, owner), serving(*SERVERS.keys() - {name}) as (_, port):
        started = post(owner, "/chats/7", "wait")
        with reading(port, started) as events:
            assert next(events) == ("2", "Hel")
        for _ in ("during the run", "after its end"):
            with reading(port, started, {"Last-Event-ID": "2"}) as events:
                provider.go_on.release()
                piece, (last, outcome) = events
            assert (piece, last, outcome["output"]) == (("3", "lo"), "end", "Hello")
    assert len(provider.requests) == 1


@each_server
def test_on_sigterm_a_short_run_finishes(name, provider):
    with serving(name, drain_seconds=600) as (server, port):
        with reading(port, post(port, "/chats/7", "wait")) as events:
            next(events)
            server.terminate()
            while outcome_of(port, post(port, "/chats/8", "Hi"))["reason"] != "aborted":
                pass  # The drain has not begun yet.
            provider.go_on.release()
            assert dict(events)["end"]["reason"] == "completed"
        assert_exits_cleanly(server)


@each_server
def test_on_sigterm_a_long_run_is_aborted(name):
    with serving(name, drain_seconds=0.1) as (server, port):
        with reading(port, post(port, "/chats/7", "stall")) as events:
            next(events)
            server.terminate()
            outcome = dict(events)["end"]
        assert (outcome["reason"], outcome["output"]) == ("aborted", "Hel")
        assert_exits_cleanly(server)


def test_each_server_stops_the_others_run():
    with serving("python") as (_, python), serving("node") as (_, node):
        for owner, other in ((python, node), (node, python)):
            with reading(owner, post(owner, "/chats/7", "stall")) as events:
                next(events)
                assert post(other, "/chats/7/stop") == {"stopped": True}
                outcome = dict(events)["end"]
            assert (outcome["reason"], outcome["terminal"]["detail"]) == ("cancelled", "user /stop")
            assert post(other, "/chats/7/stop") == {"stopped": False}
