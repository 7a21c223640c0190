"""The Python adapter with one module replaced. It runs in a fork, which has the library loaded."""

import sys
import threading
from collections.abc import Callable
from importlib import import_module
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from run_terminal.adapter import timeline


class _Substitute(MetaPathFinder, SourceLoader):
    """Serves one module from memory, so no source file is ever changed."""

    def __init__(self, name: str, source: str) -> None:
        self._name, self._source = name, source

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == self._name else None

    def get_filename(self, name: str) -> str:
        return f"<mutant of {name}>"

    def get_data(self, path: str) -> bytes:
        return self._source.encode()


def _trace(filename: str) -> Callable[[object], list[int]]:
    """Gives the operation that tells which lines of the file have run since it was last asked."""
    lines: set[int] = set()

    def note(frame: FrameType, *_: object) -> Any:
        if frame.f_code.co_filename != filename:
            return None
        lines.add(frame.f_lineno or 0)
        return note

    sys.settrace(note)
    threading.settrace(note)
    return lambda _: [lines.pop() for _ in range(len(lines))]


def serve(module: str, source: str, *, traced: bool = False) -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == "run_terminal"]:
        del sys.modules[name]
    name = f"run_terminal.{module.replace('/', '.')}"
    sys.meta_path.insert(0, substitute := _Substitute(name, source))
    tracing = {"reached": _trace(substitute.get_filename(name))} if traced else {}
    import_module(name)
    # Most mutants are dead before they need the ledger or the supervisor, which are slow to load.
    sse = "run_terminal.adapter.sse"  # It would load the ledger.
    sys.modules[sse] = ModuleType(sse)
    for each in ("encode", "plan_post", "show_history"):
        vars(sys.modules[sse])[each] = lambda given, f=each: getattr(import_module(sse), f)(given)
    operations = import_module("run_terminal.adapter.contract").OPERATIONS | {
        **tracing,
        "ledger": lambda given: import_module("run_terminal.adapter.ledger").run_steps(given),
        **{
            op: lambda given, op=op: import_module(timeline.__name__).OPERATIONS[op](given)
            for op in timeline.OPERATIONS
        },
    }
    del sys.modules[sse]
    import_module("run_terminal.adapter.serve").serve({}, operations)
