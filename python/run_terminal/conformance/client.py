"""The runner's side of the adapter protocol."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NoReturn, Self

from ..contract.text import quote
from ..files.limits import MEBIBYTE
from ..files.schemas import explain
from .model import Case
from .process import MAX_LINE_BYTES, LineProcess

PROTOCOL = 1

_REFERENCE = (sys.executable, "-m", "run_terminal.adapter")
_REFERENCE_TIMEOUT = 120


class AdapterError(Exception):
    """The adapter broke the protocol."""


class LateAnswerError(AdapterError):
    """The adapter was silent for too long."""


class Adapter:
    """A context manager. After one of its own errors, the next request starts a new process."""

    def __init__(self, command: Sequence[str], timeout: float = 10.0) -> None:
        self._command = command
        self._timeout = timeout
        self._process: LineProcess | None = None
        self._requests = 0
        self._title = "the adapter"
        self._reference: Adapter | None = None
        self._more_processes: list[Adapter] = []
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
        """End the process, and those that were started beside it."""
        process, self._process = self._process, None
        with ExitStack() as stack:
            for each in filter(None, (process, self._reference, *self._more_processes)):
                stack.callback(each.close)

    def kill(self) -> None:
        """End the process as a crash would. The next request starts a new one."""
        process, self._process = self._process, None
        if process:
            process.kill()
            process.close()

    def supports(self, area: str) -> bool:
        """Nobody may have the area `ledger` without sharing its `storage`."""
        return ("ledger" if area == "storage" else area) in self.areas

    def unknown_areas(self) -> list[str]:
        """Those that it lists and this runner has never heard of: newer, or else misspelt."""
        return [area for area in self.areas if explain("protocol#area", area)]

    def lacks(self, case: Case) -> str | None:
        """An area without which this case does not apply, if the adapter has not listed it."""
        return next((area for area in (case.area, *case.needs) if not self.supports(area)), None)

    def reference(self) -> "Adapter":
        """The Python SDK's adapter, running beside this one."""
        if not self._reference:
            self._reference = Adapter(_REFERENCE, max(self._timeout, _REFERENCE_TIMEOUT))
            self._reference._title = "the reference"
        return self._reference._running()

    def more_processes(self, count: int) -> "list[Adapter]":
        """More processes of the same command."""
        while len(self._more_processes) < count:
            self._more_processes.append(Adapter(self._command, self._timeout))
        return [each._running() for each in self._more_processes[:count]]

    def ask(self, op: str, given: object, extra_time: float = 0) -> dict[str, Any]:
        """Send one request. The answer is `{"result": …}` or `{"error": …}`."""
        return self.send(op, given, extra_time)()

    def send(self, op: str, given: object, extra_time: float = 0) -> Callable[[], dict[str, Any]]:
        """Send one request, and give the function that waits for its answer."""
        process = self._process or self._start()
        self._requests += 1
        process.send(json.dumps({"id": self._requests, "op": op, "input": given}).encode() + b"\n")
        return partial(self._answer, process, self._timeout + extra_time)

    def _answer(self, process: LineProcess, timeout: float) -> dict[str, Any]:
        answer = self._receive(process, "its answer", timeout)
        if answer.keys() != {"id", "result"} and (faults := explain("protocol#response", answer)):
            self._fail(process, f"sent a malformed answer ({faults[0]})")
        if (answered := answer.pop("id")) != self._requests:
            self._fail(process, f"answered request {quote(answered)} instead of {self._requests}")
        return answer

    def _running(self) -> Self:
        if not self._process:
            self._start()
        return self

    def _start(self) -> LineProcess:
        try:
            process = self._process = LineProcess(self._command)
        except OSError as error:
            raise AdapterError(
                f"cannot start {quote(self._command[0])}: {error.strerror}"
            ) from None
        hello = self._receive(process, "its greeting", self._timeout)
        if (version := hello.get("protocol", PROTOCOL)) != PROTOCOL:
            self._fail(process, f"speaks protocol {quote(version)}; this runner speaks {PROTOCOL}")
        if faults := explain("protocol#hello", hello):
            self._fail(process, f"sent a malformed greeting ({faults[0]})")
        self.name, self.areas, self.stores = hello["name"], hello["areas"], hello.get("stores", [])
        return process

    def _receive(self, process: LineProcess, awaited: str, timeout: float) -> dict[str, Any]:
        line = process.receive(timeout)
        if line is None:
            problem = f"did not send {awaited} within {timeout:.3g} s (is it flushed?)"
            self._fail(process, problem, LateAnswerError)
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

    def _fail(
        self, process: LineProcess, problem: str, error: type[AdapterError] = AdapterError
    ) -> NoReturn:
        self.close()
        if tail := process.stderr_tail():
            problem += f"\nthe end of its standard error:\n{tail}"
        raise error(f"{self._title} {problem}")
