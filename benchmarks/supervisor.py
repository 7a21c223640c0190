"""What supervision costs, how many runs a process holds, and how soon news lands."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from random import Random
from statistics import quantiles
from typing import Any

from run_terminal import RunTerminal, open_ledger
from run_terminal.conformance.stores import throwaway_ledger

from . import overhead
from .figures import Figure, Stores
from .measuring import PROGRAMS, ask_node, command_for

DEFAULT_LEASE, SHORT_LEASE = 30, 6
HELD, STOPS = 10_000, 300
IDLE_SECONDS = 3
STOP = RunTerminal("aborted", "external")


def measure(stores: Stores) -> Iterator[Figure]:
    for language, costs in (("Python", overhead.measure()), ("Node", ask_node("overhead.mjs"))):
        yield Figure(f"{language}: a supervised no-op", "µs", *costs["no_op"])
        what = f"{language}: `emit`, a million tokens"
        yield Figure(f"{what} against 100,000", "ms", *costs["emit"])
        yield Figure(f"{what}, timers set", "", costs["timers"])
    for language in PROGRAMS:
        for store, url in stores.items():
            yield from _hold(f"{language}, {store}: 10,000 runs", language, url)
            yield from _stops(f"{language}, {store}: 1,000 runs", language, url)
            yield from _seals(f"{language}, {store}", language, url)


@contextmanager
def _process(language: str, name: str, *arguments: object) -> Iterator[tuple[int, Iterator[Any]]]:
    """Its id and its reports. It ends when its input does."""
    command = [*command_for(language, name), *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process.pid, map(json.loads, process.stdout)
        process.communicate()


def _hold(what: str, language: str, url: str | None) -> Iterator[Figure]:
    with throwaway_ledger(url) as target, open_ledger(target) as ledger:
        with _process(language, "owner", target, HELD, SHORT_LEASE) as (_, reports):
            grown = next(reports)
            for _ in range((SHORT_LEASE + 1) * 10):
                ledger.recover()
                time.sleep(0.1)
            lost = len(ledger.runs("timeout"))
        # Most of Node's resident growth is V8's young generation, which is not the runs' own.
        judged = "heap" if "heap" in grown else "resident"
        for kind, size in grown.items():
            limit = 20 if kind == judged else None
            yield Figure(f"{what}, {kind} memory each", "KB", size / HELD / 1000, at_most=limit)
        yield Figure(f"{what}, leases lost", "", lost, at_most=0)


def _stops(what: str, language: str, url: str | None) -> Iterator[Figure]:
    with (
        throwaway_ledger(url) as target,
        open_ledger(target) as ledger,
        _process(language, "owner", target, 1000 + STOPS, DEFAULT_LEASE) as (process_id, reports),
    ):
        next(reports)
        sent, landed = _at_random_moments(lambda run_id: ledger.observe(run_id, STOP), reports, 1)
        time.sleep(1)
        before = _processor_seconds(process_id)
        time.sleep(IDLE_SECONDS)
        share = 100 * (_processor_seconds(process_id) - before) / IDLE_SECONDS
    yield Figure(f"{what}, a stop, 99th percentile", "ms", _percentile(sent, landed), at_most=25)
    yield Figure(f"{what}, idle", "% of a core", share)


def _seals(what: str, language: str, url: str | None) -> Iterator[Figure]:
    with throwaway_ledger(url) as target, open_ledger(target) as ledger:
        for number in range(STOPS):
            ledger.start(f"run-{number}", lease=3600, deliver=True)
        with _process(language, "waiter", target, STOPS) as (_, reports):
            next(reports)
            time.sleep(1)
            sent, landed = _at_random_moments(
                lambda run_id: ledger.finish(run_id, STOP), reports, 2
            )
    for call in ("wait", "deliver"):
        delay = _percentile(sent, [report for report in landed if report["by"] == call])
        yield Figure(f"{what}: `{call}` after a seal, 99th percentile", "ms", delay, at_most=50)


def _at_random_moments(
    act: Callable[[str], object], reports: Iterator[Any], reports_each: int
) -> tuple[dict[str, float], list[Any]]:
    random, sent = Random(0), {}
    with ThreadPoolExecutor() as reader:  # So that a full pipe holds nobody up.
        landed = reader.submit(list, islice(reports, STOPS * reports_each))
        for run_id in (f"run-{number}" for number in range(STOPS)):
            time.sleep(random.uniform(0, 0.02))
            sent[run_id] = time.time()
            act(run_id)
        return sent, landed.result()


def _percentile(sent: dict[str, float], landed: list[Any]) -> float:
    return 1000 * quantiles([each["at"] - sent[each["run_id"]] for each in landed], n=100)[98]


def _processor_seconds(process_id: int) -> float:
    user, system = Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
