"""Reads Python mutants as JSON, and prints a verdict a line. Each one runs in a fork of its own."""

import json
import os
import signal
import sys
from importlib import import_module
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from typing import Any

from run_terminal.conformance.compare import first_difference

from .scratch import CHECKS

_CPU_SECONDS = 5  # Not wall time, or a busy machine would kill mutants.


class _Substitute(MetaPathFinder, SourceLoader):
    """Serves one module from memory, so no source file is ever changed."""

    def __init__(self, module: str, source: str) -> None:
        self._name, self._source = f"run_terminal.contract.{module}", source

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == self._name else None

    def get_filename(self, name: str) -> str:
        return f"<mutant of {name}>"

    def get_data(self, path: str) -> bytes:
        return self._source.encode()


def _run_steps(given: object) -> object:
    return import_module("run_terminal.adapter.ledger").run_steps(given)


def _verdict(checks: list[Any]) -> str:
    for name in [name for name in sys.modules if name.partition(".")[0] == "run_terminal"]:
        del sys.modules[name]
    try:
        operations = import_module("run_terminal.adapter.contract").OPERATIONS
        answer = import_module("run_terminal.adapter.serve").answer
    except Exception:
        return "did not load"
    operations["ledger"] = _run_steps
    for check in checks:
        try:
            actual = json.loads(json.dumps(answer(operations[check["op"]], check["input"])))
        except Exception:
            actual = None  # The real adapter would have died without an answer.
        if first_difference(check["expected"], actual, check["partial"]):
            return f"failed {check['op']} in {check['case']}"
    return "survived"


def _judge(module: str, source: str, checks: list[Any]) -> None:
    if (child := os.fork()) == 0:
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
        sys.meta_path.insert(0, _Substitute(module, source))
        print(_verdict(checks), flush=True)
        os._exit(0)
    if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        print("timed out" if status == -signal.SIGPROF else f"status {status}", flush=True)


def _read_checks() -> Any:
    return json.loads(CHECKS.read_text(), object_hook=lambda it: ... if "$anything" in it else it)


if __name__ == "__main__":
    # This first run also loads the standard library, once for all the forks.
    if (unmutated := _verdict(_read_checks())) != "survived":
        sys.exit(f"the Python SDK, with no mutation, {unmutated}")
    checks = _read_checks()  # Anew, since an operation may use up its input.
    for module, source in json.load(sys.stdin):
        _judge(module, source, checks)
