"""The runner's side of the adapter protocol."""

import json
from collections.abc import Sequence
from typing import Any, NoReturn, Self

from ..contract.text import quote
from ..files.limits import MEBIBYTE
from ..files.schemas import explain
from .process import MAX_LINE_BYTES, LineProcess

PROTOCOL = 1


class AdapterError(Exception):
    """The adapter broke the protocol, and has been ended."""


class Adapter:
    """A context manager. After an `AdapterError`, the next request starts a new process."""

    def __init__(self, command: Sequence[str], timeout: float = 10.0) -> None:
        self._command = command
        self._timeout = timeout
        self._process: LineProcess | None = None
        self._requests = 0
        self.name = ""
        self.areas: list[str] = []
        self.stores: list[str] = []

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def ask(self, op: str, given: object) -> dict[str, Any]:
        """Send one request. The answer is `{"result": …}` or `{"error": …}`."""
        process = self._process or self._start()
        self._requests += 1
        process.send(json.dumps({"id": self._requests, "op": op, "input": given}).encode() + b"\n")
        answer = self._receive(process, "its answer")
        if answer.keys() != {"id", "result"} and (faults := explain("protocol#response", answer)):
            self._fail(process, f"sent a malformed answer ({faults[0]})")
        if (answered := answer.pop("id")) != self._requests:
            self._fail(process, f"answered request {quote(answered)} instead of {self._requests}")
        return answer

    def _start(self) -> LineProcess:
        try:
            process = self._process = LineProcess(self._command)
        except OSError as error:
            raise AdapterError(
                f"cannot start {quote(self._command[0])}: {error.strerror}"
            ) from None
        hello = self._receive(process, "its greeting")
        if (version := hello.get("protocol", PROTOCOL)) != PROTOCOL:
            self._fail(process, f"speaks protocol {quote(version)}; this runner speaks {PROTOCOL}")
        if faults := explain("protocol#hello", hello):
            self._fail(process, f"sent a malformed greeting ({faults[0]})")
        self.name, self.areas, self.stores = hello["name"], hello["areas"], hello.get("stores", [])
        return process

    def _receive(self, process: LineProcess, awaited: str) -> dict[str, Any]:
        line = process.receive(self._timeout)
        if line is None:
            self._fail(
                process, f"did not send {awaited} within {self._timeout:g} s (is it flushed?)"
            )
        if not line:
            self._fail(process, f"ended with status {process.close()} before {awaited}")
        if len(line) == MAX_LINE_BYTES:
            self._fail(process, f"sent a line longer than {MAX_LINE_BYTES // MEBIBYTE} MiB")
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            noise = quote(line.decode(errors="replace").rstrip())
            self._fail(process, f"printed {noise} instead of {awaited}; logs go to standard error")
        return message

    def _fail(self, process: LineProcess, problem: str) -> NoReturn:
        self.close()
        tail = process.stderr_tail()
        raise AdapterError(
            f"the adapter {problem}" + (f"\nthe end of its standard error:\n{tail}" if tail else "")
        )
