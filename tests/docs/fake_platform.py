"""The chat platform of the guides, on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    at: float
    text: str
    status: int


class Platform(ThreadingHTTPServer):
    """`screen` has each message's present text. `status_for` may refuse a text, or hold it up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.screen, self.calls = [], []
        self.status_for = lambda text: 200
        self.changed = threading.Condition()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def wait_for(self, *screen):
        with self.changed:
            self.changed.wait_for(lambda: self.screen == list(screen), 30)
            assert self.screen == list(screen)

    def take(self, number, text):
        status = 400 if len(text) > 2000 else self.status_for(text)
        with self.changed:
            self.calls.append(Call(time.monotonic(), text, status))
            if status == 200:
                number = number or len(self.screen) + 1
                self.screen[number - 1 : number] = [text]
            self.changed.notify_all()
        return status, number


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        assert message["chat"] in ("7", "8")
        number = int(self.path.removeprefix("/messages").lstrip("/") or 0)
        status, number = self.server.take(number, message["text"])
        self.send_response(status)
        self.send_header("retry-after", "2")
        self.end_headers()
        self.wfile.write(json.dumps({"id": number}).encode())
