"""A loopback server that fails as five providers do. A request goes to /<provider>/<failure>/."""

import json
import socket
import struct
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.dialects import sse


class Failure(NamedTuple):
    """What must come of it, and the answer. With the status 200 the error is within the stream."""

    code: str
    status: int | None = None
    body: object = None
    retry_after_ms: int | None = None
    headers: dict[str, str] | None = None


def openai(type, code=None):
    return {"error": {"message": "No.", "type": type, "param": None, "code": code}}


def anthropic(type, message="No.", **more):
    return {"type": "error", "error": {"type": type, "message": message, **more}}


def google(code, status, *details):
    return {"error": {"code": code, "message": "No.", "status": status, "details": details}}


RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7.5s"}
SPEND_CAP = {"error_code": "enforced_spend_limit_reached"}
LOW_BALANCE = "Your credit balance is too low to access the Anthropic API."
NO_RETRY = {"x-should-retry": "false"}
UNTIL = {"date": "Wed, 21 Oct 2026 07:28:00 GMT", "retry-after": "Wed, 21 Oct 2026 07:29:30 GMT"}
LOST = dict.fromkeys(("refused", "reset", "cut"), Failure("provider_error"))
ANSWERS = {
    "openai": {
        "400": Failure("bad_request", 400, openai("invalid_request_error")),
        "429": Failure("rate_limited", 429, openai("tokens", "rate_limit_exceeded"), 7000),
        "no-credit": Failure("quota_exhausted", 429, openai("insufficient_quota")),
        "500": Failure("provider_error", 500, openai("server_error")),
        "409": Failure("provider_error", 409, openai("conflict")),
        "filter": Failure("content_filtered", 400, openai(None, "content_filter")),
        "no-retry": Failure("provider_rejected", 500, openai("server_error"), None, NO_RETRY),
        "date": Failure("provider_error", 503, openai("server_error"), 90_000, UNTIL),
        "stream-400": Failure("bad_request", 200, openai("error", "context_length_exceeded")),
        "stream-429": Failure("rate_limited", 200, openai("error", 429)),
        "stream-500": Failure("provider_error", 200, openai("server_error")),
    },
    "anthropic": {
        "400": Failure("bad_request", 400, anthropic("invalid_request_error")),
        "429": Failure("rate_limited", 429, anthropic("rate_limit_error"), 7000),
        "no-credit": Failure(
            "quota_exhausted", 400, anthropic("invalid_request_error", LOW_BALANCE)
        ),
        "cap": Failure("quota_exhausted", 429, anthropic("rate_limit_error", details=SPEND_CAP)),
        "500": Failure("provider_error", 500, anthropic("api_error")),
        "no-retry": Failure("provider_rejected", 500, anthropic("api_error"), None, NO_RETRY),
        "stream-429": Failure("rate_limited", 200, anthropic("rate_limit_error")),
        "stream-500": Failure("provider_error", 200, anthropic("overloaded_error")),
    },
    "google": {
        "400": Failure("bad_request", 400, google(400, "INVALID_ARGUMENT")),
        "429": Failure("rate_limited", 429, google(429, "RESOURCE_EXHAUSTED", RETRY_INFO), 7500),
        "no-credit": Failure("quota_exhausted", 402, google(402, "RESOURCE_EXHAUSTED")),
        "500": Failure("provider_error", 500, google(500, "INTERNAL")),
        "stream-429": Failure("rate_limited", 200, google(429, "RESOURCE_EXHAUSTED")),
        "stream-500": Failure("provider_error", 200, google(503, "UNAVAILABLE")),
    },
    "ollama": {
        "400": Failure("bad_request", 400, {"error": "No."}),
        "429": Failure("rate_limited", 429, {"error": "No."}),
        "no-credit": Failure("quota_exhausted", 402, {"error": "No."}),
        "500": Failure("provider_error", 500, {"error": "No."}),
        "stream-500": Failure("provider_error", 200, {"error": "No."}),
    },
    "bedrock": {
        "400": Failure("bad_request", 400, "ValidationException"),
        "429": Failure("rate_limited", 429, "ThrottlingException", 7000),
        "no-credit": Failure("quota_exhausted", 400, "ServiceQuotaExceededException"),
        "424": Failure("provider_error", 424, "ModelErrorException"),
        "500": Failure("provider_error", 500, "InternalServerException"),
        "stream-400": Failure("bad_request", 200, "validationException"),
        "stream-429": Failure("rate_limited", 200, "throttlingException"),
        "stream-500": Failure("provider_error", 200, "modelStreamErrorException"),
    },
}
FAILURES = {provider: answers | LOST for provider, answers in ANSWERS.items()}
OLLAMAS_CHUNK = {"model": "m", "message": {"role": "assistant", "content": "Hel"}, "done": False}


class FailingProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.deaf = socket.socket()  # It has a port and does not listen, so that port refuses.
        self.deaf.bind(("127.0.0.1", 0))

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self.deaf.close()

    def url(self, provider, failure):
        port = (self.deaf if failure == "refused" else self.socket).getsockname()[1]
        return f"http://127.0.0.1:{port}/{provider}/{failure}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_POST(self):
        self.close_connection = True
        self.rfile.read(int(self.headers.get("content-length", 0)))
        provider, name = self.path.split("/")[1:3]
        _, status, body, wait, own_headers = FAILURES[provider][name]
        headers = {"retry-after": wait // 1000} if wait and provider != "google" else {}
        if name == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()
        elif name == "cut":
            self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        elif status == 200:
            self.answer(200, stream_of(provider, body), {"content-type": "text/event-stream"})
        elif provider == "bedrock":
            self.answer(status, b'{"message": "No."}', headers | {"x-amzn-errortype": body})
        else:
            self.answer(status, json.dumps(body).encode(), own_headers or headers)

    do_GET = do_POST

    def answer(self, status, body, headers):
        usual = {"content-type": "application/json", "content-length": len(body)}
        self.begin(status, usual | headers)
        self.wfile.write(body)

    def begin(self, status, headers):
        self.send_response_only(status)
        for name, value in (headers | {"connection": "close"}).items():
            self.send_header(name, str(value))
        self.end_headers()


@contextmanager
def answering(answer):
    """Gives the URL of a server whose status and text `answer` makes of each path and request."""

    class Answering(Handler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            status, text = answer(self.path, request)
            kind = {"content-type": "text/event-stream"} if text.startswith("data:") else {}
            self.answer(status, text.encode(), kind)

    with ThreadingHTTPServer(("127.0.0.1", 0), Answering) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def stream_of(provider, error):
    if provider == "bedrock":
        return exception_frame(error)
    if provider == "ollama":
        return f"{json.dumps(OLLAMAS_CHUNK)}\n{json.dumps(error)}\n".encode()
    return sse(error, "error" if provider == "anthropic" else None).encode()


def exception_frame(type):
    """A message of AWS's binary event stream."""
    fields = {":message-type": "exception", ":exception-type": type}
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH", len(name), name.encode(), 7, len(value)) + value.encode()
        for name, value in (fields | {":content-type": "application/json"}).items()
    )
    payload = b'{"message": "No."}'
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    return with_checksum(with_checksum(lengths) + headers + payload)


def with_checksum(data):
    return data + struct.pack(">I", zlib.crc32(data))
