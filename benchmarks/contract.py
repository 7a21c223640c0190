"""The contract's hot calls, against praisonaiagents."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import product
from statistics import median
from types import ModuleType

import praisonaiagents

import run_terminal
from run_terminal.contract.terminal import KINDS, SOURCES

from .figures import Figure, Stores
from .measuring import in_turns

ROWS = [{"kind": k, "source": s, "detail": "user /stop"} for k, s in product(KINDS, SOURCES)]
PACKAGES = (run_terminal, praisonaiagents)
CALLS = 60_000
_IMPORT = """
import time
began = time.perf_counter()
from {} import RunTerminal, merge_run_terminal
print(time.perf_counter() - began)
"""


def measure(_: Stores) -> Iterator[Figure]:
    for what, loop in (("merge", _merging), ("`from_dict`", _reading)):
        ours, theirs = (time / CALLS * 1e9 for time in in_turns(*map(loop, PACKAGES), rounds=15))
        yield Figure(what, "ns", ours, theirs)
    times = [[_import_ms(package) for package in PACKAGES] for _ in range(5)]
    ours, theirs = map(median, zip(*times, strict=True))
    yield Figure("import", "ms", ours, theirs)


def _merging(package: ModuleType) -> Callable[[], None]:
    terminals = [package.RunTerminal.from_dict(row) for row in ROWS]
    pairs = list(product([None, *terminals], terminals)) * (CALLS // 600)
    merge = package.merge_run_terminal

    def loop() -> None:
        for current, observed in pairs:
            merge(current, observed)

    return loop


def _reading(package: ModuleType) -> Callable[[], None]:
    rows, from_dict = ROWS * (CALLS // len(ROWS)), package.RunTerminal.from_dict

    def loop() -> None:
        for row in rows:
            from_dict(row)

    return loop


def _import_ms(package: ModuleType) -> float:
    # -E ignores any setting that would keep an editable install from caching its bytecode.
    command = [sys.executable, "-E", "-c", _IMPORT.format(package.__name__)]
    return float(subprocess.check_output(command)) * 1000
