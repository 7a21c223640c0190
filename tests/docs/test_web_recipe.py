"""The two servers of docs/recipes.md, as real processes on one ledger."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from tests.support.markdown import blocks_of
from tools.node import CURRENT, ROOT


@contextmanager
def serving(*command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = dict.fromkeys(("PORT", "UVICORN_PORT"), str(port))
    with subprocess.Popen(command, env=os.environ | settings) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None
                time.sleep(0.02)
            yield port
        finally:
            server.terminate()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def post(port, path, body=""):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", path, body)
        return json.load(connection.getresponse())


def test_each_server_stops_the_others_run(readers_folder, provider):
    for block in blocks_of(ROOT / "docs/recipes.md"):
        if block.file:
            Path(block.file).write_text(block.code, encoding="utf-8")
    with (
        ThreadPoolExecutor() as pool,
        serving(sys.executable, "-m", "uvicorn", "app:app") as python,
        serving(CURRENT.program, "server.mts") as node,
    ):
        for owner, other in ((python, node), (node, python)):
            assert post(owner, "/chats/7", "Hi")["output"] == "Hello"
            provider.requests.clear()
            stalled = pool.submit(post, owner, "/chats/7", "stall")
            while not (provider.requests or stalled.done()):
                time.sleep(0.02)
            assert post(other, "/chats/7/stop") == {"stopped": True}
            outcome = stalled.result()
            assert (outcome["reason"], outcome["terminal"]["detail"]) == ("cancelled", "user /stop")
            assert post(other, "/chats/7/stop") == {"stopped": False}
