"""A loopback server that speaks OpenAI's and Anthropic's streams. The prompt says what to do."""

import json
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

API_KEY = "loopback-key-with-no-known-prefix"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []
        self.client_left = threading.Event()
        self.go_on = threading.Event()
        self.closing = threading.Event()
        root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{root}/v1"
        self.environment = {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": API_KEY,
            "ANTHROPIC_BASE_URL": root,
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
        prompt = request["messages"][-1]["content"]
        try:
            if prompt.isdigit():
                self.refuse(int(prompt))
            elif self.path.endswith("/messages"):
                self.stream_anthropic()
            else:
                self.stream_openai(prompt)
        except ConnectionError:
            self.server.client_left.set()

    def refuse(self, status):
        key = self.headers["authorization"].removeprefix("Bearer ")
        body = json.dumps({"error": {"message": f"Refused {key} and sk-other-0123456789"}}).encode()
        self.begin(
            status,
            {"content-type": "application/json", "content-length": len(body), "retry-after-ms": 1},
        )
        self.wfile.write(body)

    def stream_openai(self, prompt):
        self.begin_stream()
        self.delta({"role": "assistant", "content": ""})
        self.delta({"content": "Hel"})
        match prompt:
            case "reset":
                self.connection.setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                )
                self.rfile.close()
                self.connection.close()
                return
            case "stall":
                while not self.server.closing.wait(0.01):
                    self.chunk(": keep-alive\n\n")
                    self.delta({"content": "", "tool_calls": []})
            case "cut":
                pass
            case "error":
                self.event({"error": {"message": "overloaded"}})
            case "refusal":
                self.delta({"refusal": "I cannot help."}, "stop")
            case _:
                if prompt == "wait":
                    self.server.go_on.wait()
                self.delta({"content": "lo"})
                self.delta({}, prompt if prompt in ("length", "content_filter") else "stop")
                self.event({"choices": [], "usage": {"total_tokens": 2}})
                self.chunk("data: [DONE]\n\n")
        self.chunk("")

    def stream_anthropic(self):
        self.begin_stream()
        message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
        usage = {"input_tokens": 1, "output_tokens": 1}
        for kind, fields in (
            ("message_start", {"message": message | {"usage": usage}}),
            ("content_block_start", {"index": 0, "content_block": {"type": "text", "text": ""}}),
            ("content_block_delta", {"index": 0, "delta": {"type": "text_delta", "text": "Hello"}}),
            ("content_block_stop", {"index": 0}),
            ("message_delta", {"delta": {"stop_reason": "end_turn"}, "usage": usage}),
            ("message_stop", {}),
        ):
            self.chunk(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n")
        self.chunk("")

    def begin_stream(self):
        self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"connection": "close"}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def delta(self, delta, finish_reason=None):
        self.event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

    def event(self, data):
        self.chunk(f"data: {json.dumps(data)}\n\n")

    def chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text), text.encode()))
