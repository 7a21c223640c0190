"""Starts the two workers on one SQLite ledger, for chat.py and demo.py."""

import json
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path

HERE = Path(__file__).parent
posts: queue.Queue[tuple[str, dict[str, str]]] = queue.Queue()  # Stands in for a chat platform.


class Worker:
    def __init__(self, name: str, *command: str | Path) -> None:
        self.name, self.command = name, command
        self.start()

    def start(self) -> None:
        pipe = subprocess.PIPE
        # In a session of its own, so that Ctrl-C does not reach it before it can drain.
        process = subprocess.Popen(self.command, stdin=pipe, stdout=pipe, start_new_session=True)
        self.port, self.process = int(process.stdout.readline()), process
        threading.Thread(target=self._read_posts, args=[process], daemon=True).start()

    @property
    def is_up(self) -> bool:
        return self.process.poll() is None

    def request(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] = {}
    ) -> HTTPResponse:
        connection = HTTPConnection("127.0.0.1", self.port)
        usual = {"Content-Type": "application/json", "Connection": "close"}
        connection.request(method, path, body or None, {**usual, **headers})
        return connection.getresponse()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _read_posts(self, process: subprocess.Popen[bytes]) -> None:
        with process:
            for line in process.stdout:
                posts.put((self.name, json.loads(line)))


@contextmanager
def two_workers(node_program: str) -> Iterator[tuple[Path, Worker, Worker]]:
    with tempfile.TemporaryDirectory() as folder:
        ledger = Path(folder) / "runs.db"
        python = Worker("Python", sys.executable, HERE / "worker.py", ledger)
        node = Worker("Node", node_program, "--no-warnings", HERE / "worker.mjs", ledger)
        try:
            yield ledger, python, node
        finally:
            for worker in (python, node):
                worker.process.stdin.close()
            for worker in (python, node):
                worker.process.wait()
