"""A loopback server that speaks OpenAI's and Anthropic's streams. The prompt says what to do."""

import json
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .dialects import DIALECTS

API_KEY = "loopback-key-with-no-known-prefix"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []
        self.last_headers = None
        self.client_left = threading.Event()
        self.go_on = threading.Event()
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
        self.go_on.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_POST(self):
        self.close_connection = True
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.last_headers = self.headers
        prompt = first_prompt(request)
        try:
            if prompt.isdigit():
                self.refuse(int(prompt))
                return
            if not request.get("stream"):
                self.answer(200, {"id": "whole", "output": []})
                return
            self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
            dialect = DIALECTS[self.path.partition("?")[0].rpartition("/")[2]]()
            self.chunk(dialect.begin())
            for events in self.reply(dialect, prompt, "call_" in json.dumps(request)):
                self.chunk(events)
            if prompt == "reset":
                self.reset()
            else:
                self.chunk("")
        except ConnectionError:
            self.server.client_left.set()

    def reply(self, say, prompt, has_called_tools):
        match prompt.split():
            case ["call", *tools] if not has_called_tools or tools == ["again"]:
                for number, tool in enumerate(tools):
                    yield say.call(f"call_{len(self.server.requests)}_{number}", tool)
                yield say.finish("tool_calls")
                return
            case ["empty"]:
                yield say.finish("stop")
                return
            case ["think"]:
                yield from (say.reasoning() for _ in range(20))
            case ["count", chunks]:
                yield "".join(say.text("word ") for _ in range(int(chunks)))
        yield say.text("Hel")
        match prompt:
            case "cut" | "reset":
                return
            case "error":
                yield say.error("overloaded")
                return
            case "refusal":
                yield say.refusal("I cannot help.")
                return
            case "stall":
                yield from self.until_closing(say.keep_alive)
            case "stall on comments":
                yield from self.until_closing(lambda: ": keep-alive\n\n")
            case "wait":
                self.server.go_on.wait()
            case "hosted":
                yield say.hosted_call()
                self.server.go_on.wait()
                yield say.hosted_result()
        yield say.text("lo")
        if prompt == "hosted approval":
            yield say.hosted_approval()
        yield say.finish(prompt if prompt in ("length", "content_filter", "pause_turn") else "stop")
        if prompt == "linger":
            yield from self.until_closing(lambda: ": still here\n\n")

    def until_closing(self, make_events):
        while not self.server.closing.wait(0.01):
            yield make_events()

    def refuse(self, status):
        key = self.headers["x-api-key"] or self.headers["authorization"].removeprefix("Bearer ")
        error = {"type": "error", "message": f"Refused {key} and sk-other-0123456789"}
        self.answer(status, {"type": "error", "error": error})

    def answer(self, status, value):
        body = json.dumps(value).encode()
        headers = {"content-type": "application/json", "content-length": len(body)}
        self.begin(status, headers | {"retry-after-ms": 1})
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


def first_prompt(request):
    messages = request.get("messages") or request["input"]
    if isinstance(messages, str):
        return messages
    content = next(each["content"] for each in messages if each.get("role") == "user")
    return content if isinstance(content, str) else content[0]["text"]
