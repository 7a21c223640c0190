"""A loopback server that speaks OpenAI's and Anthropic's APIs. The prompt says what to do.

`scripts` may give a prompt its replies, one for each request, of which the last repeats. A reply is
a list of steps. One that lacks a `finish` is cut off.
"""

import json
import re
import socket
import struct
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from .dialects import DIALECTS
from .prompts import steps_for

API_KEY = "loopback-key-with-no-known-prefix"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.scripts, self.asked, self.call_numbers = {}, Counter(), count(1)
        self.requests = []
        self.last_headers = None
        self.client_left = threading.Event()
        self.stalled = threading.Event()
        self.go_on = threading.Semaphore(0)
        self.closing = threading.Event()
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/v1"
        self.environment = {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": API_KEY,
            "ANTHROPIC_BASE_URL": self.root,
            "ANTHROPIC_API_KEY": API_KEY,
            "NO_PROXY": "127.0.0.1",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.stalled.set()
        self.go_on.release(1000)
        self.shutdown()
        self.server_close()

    def steps_for(self, request):
        prompts = prompts_in(request)
        scripted = [each for each in prompts if each in self.scripts]
        # As real providers do, it refuses a chat in which a tool call has no result.
        mentions = Counter(re.findall(r'"call_\d+"', json.dumps(request)))
        if 1 in mentions.values():
            return [{"status": 400}]
        if not scripted:
            return steps_for(prompts[0], bool(mentions))
        replies = self.scripts[prompt := scripted[-1]]
        self.asked[prompt] += 1
        return replies[min(self.asked[prompt], len(replies)) - 1]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        """For a player, which lets a waiting reply go on, or waits for one to stall."""
        if self.path == "/go_on":
            self.server.go_on.release()
        else:
            self.server.stalled.wait()
        self.answer(200, {})

    def do_POST(self):
        self.close_connection = True
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.last_headers = self.headers
        say = DIALECTS[self.path.partition("?")[0].rpartition("/")[2]](request)
        try:
            match steps := self.server.steps_for(request):
                case [{"status": status, **details}]:
                    self.refuse(status, **details)
                case _ if request.get("stream"):
                    self.stream(say, steps)
                case _:
                    self.answer_whole(say, steps)
        except ConnectionError:
            self.server.client_left.set()

    def stream(self, say, steps):
        self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        if callable(steps[0]) or "raw" not in steps[0]:
            self.chunk(say.begin())
        for step in steps:
            for events in self.play(say, step):
                self.chunk(events)
        if "reset" in steps:
            self.reset()
        else:
            self.chunk("")

    def answer_whole(self, say, steps):
        for step in steps:
            list(self.play(say, step))
        if any({"finish", "refusal"} & set(step) for step in steps):
            self.answer(200, say.whole())
        else:
            self.reset()

    def play(self, say, step):
        match step:
            case "wait":
                self.server.go_on.acquire()
            case "stall" | "linger":
                self.server.stalled.set()
                while not self.server.closing.wait(0.01):
                    yield say.keep_alive() if step == "stall" else ": still here\n\n"
            case {"call": [name, arguments]}:
                yield say.call(f"call_{next(self.server.call_numbers)}", name, arguments)
            case {"think": times}:
                self.server.stalled.set()
                for _ in range(times):
                    self.server.go_on.acquire()
                    yield say.reasoning()
            case {"words": number}:
                yield "".join(say.text("word ") for _ in range(number))
            case {"raw": events}:
                yield events
            case {"error": message, "code": code}:
                yield say.error(message, code)
            case dict():
                yield from (getattr(say, name)(value) for name, value in step.items())
            case _ if callable(step):  # It may wait, and may give events.
                yield from step(say) or ()
            case _ if step != "reset":
                yield getattr(say, step)()

    def refuse(self, status, code="error", retry_after=None, message=None):
        key = self.headers["x-api-key"] or self.headers["authorization"].removeprefix("Bearer ")
        message = message or f"Refused {key} and sk-other-0123456789"
        error = {"type": code, "code": code, "message": message}
        wait = {"retry-after": retry_after} if retry_after else {"retry-after-ms": 1}
        self.answer(status, {"type": "error", "error": error}, wait)

    def answer(self, status, value, headers=()):
        body = json.dumps(value).encode()
        self.begin(
            status,
            dict(headers, **{"content-type": "application/json", "content-length": len(body)}),
        )
        self.wfile.write(body)

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"connection": "close"}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text), text.encode()))


def prompts_in(request):
    messages = request.get("messages") or request["input"]
    if isinstance(messages, str):
        return [messages]
    contents = [each["content"] for each in messages if each.get("role") == "user"]
    parts = [part for each in contents for part in ([each] if isinstance(each, str) else each)]
    return [part if isinstance(part, str) else part.get("text", "") for part in parts]
