"""Serves the chat page, and stands in for a load balancer in front of the two workers.

`make chat` runs it. By hand: python chat.py [NODE], with Node 22.16 or later.
"""

import json
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from processes import HERE, Worker, two_workers

RESTART_SECONDS = 5
POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
FILES = {
    "/": ("index.html", "text/html"),
    "/chat.css": ("chat.css", "text/css"),
    "/chat.mjs": ("chat.mjs", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}


class Balancer(ThreadingHTTPServer):
    def __init__(self, view: str, *workers: Worker) -> None:
        self.view = view
        self.workers = workers
        self.serving = workers[-1]
        self.is_closing = threading.Event()
        self.keepers = [threading.Thread(target=self.keep_up, args=[each]) for each in workers]
        super().__init__(("127.0.0.1", 0), Handler)
        for keeper in self.keepers:
            keeper.start()

    def switch(self) -> None:
        others = (each for each in self.workers if each is not self.serving and each.is_up)
        self.serving = next(others, self.serving)

    def pick(self) -> Worker:
        if not self.serving.is_up:
            self.switch()
        return self.serving

    def kill(self, name: str) -> None:
        for worker in self.workers:
            if worker.name == name:
                worker.kill()

    def keep_up(self, worker: Worker) -> None:
        """Restarts it a while after its death, whatever the cause was."""
        while not self.is_closing.wait(0.2):
            if not worker.is_up and not self.is_closing.wait(RESTART_SECONDS):
                with suppress(ValueError):  # It died again before it had named its port.
                    worker.start()

    def server_close(self) -> None:
        super().server_close()
        self.is_closing.set()
        for keeper in filter(threading.Thread.is_alive, self.keepers):
            keeper.join()

    def states(self) -> list[dict[str, object]]:
        serving = self.pick()
        return [
            {"name": each.name, "pid": each.is_up and each.process.pid, "serves": each is serving}
            for each in self.workers
        ]


class Handler(BaseHTTPRequestHandler):
    server: Balancer

    def route(self) -> None:
        match self.command, self.path.split("/")[1:]:
            case _ if not self.is_from_our_page():
                self.send_error(403)
            case "GET", _ if self.path in FILES:
                if self.path == "/":
                    self.server.switch()  # So that each reload lands on the other worker.
                name, content_type = FILES[self.path]
                self.begin(200, content_type)
                self.wfile.write((HERE / "page" / name).read_bytes())
            case "GET", ["view"]:
                self.send_response(303)
                self.send_header("Location", self.server.view)
                self.end_headers()
            case "GET", ["workers"]:
                self.begin(200, "application/json")
                self.wfile.write(json.dumps(self.server.states()).encode())
            case "POST", ["workers", name, "kill"]:
                self.server.kill(name)
                self.begin(204, "text/plain")
            case _:
                self.forward()

    do_GET = do_POST = route

    def is_from_our_page(self) -> bool:
        """Any site can make a browser call loopback, or point its own name at it."""
        host, port = self.headers["Host"], self.server.server_port
        is_our_host = host in (f"127.0.0.1:{port}", f"localhost:{port}")
        return is_our_host and self.headers["Origin"] in (None, f"http://{host}")

    def forward(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        cursor = {"Last-Event-ID": self.headers.get("Last-Event-ID", "0")}
        with self.server.pick().request(self.command, self.path, body, cursor) as response:
            self.begin(response.status, response.getheader("Content-Type", "text/plain"))
            while piece := response.read1():
                self.wfile.write(piece)

    def begin(self, status: int, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()

    def handle(self) -> None:
        # The browser left or the worker died. An EventSource comes back by itself.
        with suppress(ConnectionError, HTTPException):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def web_view(ledger: object) -> Iterator[str]:
    command = [sys.executable, "-m", "run_terminal", "ui", str(ledger), "--allow-actions"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as view:
        try:
            yield view.stdout.readline().split()[1]  # It says "Open" and the link.
        finally:
            view.terminate()


def main(node_program: str = "node") -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        two_workers(node_program) as (ledger, *workers),
        web_view(ledger) as view,
        Balancer(view, *workers) as balancer,
    ):
        print(f"Open http://127.0.0.1:{balancer.server_port}/ and press Ctrl-C here to end.")
        print(f"Until then, you can look inside with: run-terminal runs {ledger}", flush=True)
        balancer.serve_forever()


with suppress(KeyboardInterrupt):
    main(*sys.argv[1:])
