"""What supervision costs, how many runs a process holds, and how soon a stop lands."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from statistics import quantiles
from typing import Any

from run_terminal import RunTerminal, open_ledger
from run_terminal.conformance.stores import throwaway_ledger

from . import overhead
from .figures import Figure, Stores
from .measuring import HERE, NODE, ask_node

OWNERS = {
    "Python": [sys.executable, HERE / "owner.py"],
    "Node": [*NODE, HERE / "owner.mjs"],
}
NO_OP_GUARDS = {"Python": 3, "Node": 5}
DEFAULT_LEASE, SHORT_LEASE = 30, 6
HELD, STOPS = 10_000, 500
STOP = RunTerminal("aborted", "external")


def measure(stores: Stores) -> Iterator[Figure]:
    for language, costs in (("Python", overhead.measure()), ("Node", ask_node("overhead.mjs"))):
        guard = NO_OP_GUARDS[language]
        yield Figure(f"{language}: a supervised no-op", "µs", *costs["no_op"], at_most=guard)
        what = f"{language}: `emit`, a million tokens"
        yield Figure(f"{what} against 100,000", "ms", *costs["emit"], at_most=15)
        yield Figure(f"{what}, timers set", "", costs["timers"], at_most=3)
    for language in OWNERS:
        for store, url in stores.items():
            yield from _hold(f"{language}, {store}: 10,000 runs", language, url)
            delay = _stop_delay(language, url)
            yield Figure(f"{language}, {store}: stop, 99th percentile", "ms", delay, at_most=300)


@contextmanager
def _owner(language: str, target: str, runs: int, lease: int) -> Iterator[Iterator[Any]]:
    """The owner's reports. It ends when its input does."""
    command = [*OWNERS[language], target, str(runs), str(lease)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        yield map(json.loads, owner.stdout)
        owner.communicate()


def _hold(what: str, language: str, url: str | None) -> Iterator[Figure]:
    with throwaway_ledger(url) as target, open_ledger(target) as ledger:
        with _owner(language, target, HELD, SHORT_LEASE) as reports:
            grown = next(reports)
            for _ in range(SHORT_LEASE * 2 * 10):
                ledger.recover()
                time.sleep(0.1)
            lost = len(ledger.runs("timeout"))
        # Most of Node's resident growth is V8's young generation, which is not the runs' own.
        judged = "heap" if "heap" in grown else "resident"
        for kind, size in grown.items():
            limit = 20 if kind == judged else None
            yield Figure(f"{what}, {kind} memory each", "KB", size / HELD / 1000, at_most=limit)
        yield Figure(f"{what}, leases lost", "", lost, at_most=0)


def _stop_delay(language: str, url: str | None) -> float:
    random, sent = Random(0), {}
    with (
        throwaway_ledger(url) as target,
        open_ledger(target) as ledger,
        _owner(language, target, 1000 + STOPS, DEFAULT_LEASE) as reports,
    ):
        next(reports)
        for run_id in (f"run-{number}" for number in range(STOPS)):
            time.sleep(random.uniform(0, 0.04))
            sent[run_id] = time.time()
            ledger.observe(run_id, STOP)
        landed = [next(reports) for _ in sent]
    delays = [report["at"] - sent[report["run_id"]] for report in landed]
    return quantiles(delays, n=100)[98] * 1000
