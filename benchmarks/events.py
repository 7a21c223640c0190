"""Events from an owner to readers in another process: delay, rate, replay and expiry."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import quantiles
from typing import Any

from run_terminal import RunTerminal, open_ledger
from run_terminal.conformance.stores import throwaway_ledger
from tests.support.sql import run_sql

from .figures import Figure, Stores
from .measuring import PROGRAMS, command_for

SECONDS, STOPS = 5, 200
STOP = RunTerminal("aborted", "external")


def measure(stores: Stores) -> Iterator[Figure]:
    with throwaway_ledger(stores["PostgreSQL"]) as target:
        command = [*command_for("Python", "workflows"), target, "200", "2", "stream"]
        dbos = float(subprocess.check_output(command).splitlines()[-1])
    for language in PROGRAMS:
        for store, url in stores.items():
            yield from _measure(language, url, f"{language}, {store}", dbos)


def _measure(language: str, url: str | None, where: str, dbos: float) -> Iterator[Figure]:
    few = _stream(language, url, runs=10, rate=50, seconds=3)
    yield Figure(f"{where}: 10 runs, 99th percentile", "ms", few["delay"], at_most=25)
    many = _stream(language, url, runs=1000, rate=50, stops=STOPS)
    yield Figure(f"{where}: 1,000 runs, 99th percentile", "ms", many["delay"], at_most=150)
    yield Figure(f"{where}: a stop meanwhile, 99th percentile", "ms", many["stop"])
    yield Figure(f"{where}: leases lost meanwhile", "", many["lost"], at_most=0)
    flood = _stream(language, url, runs=1000, rate=300, seconds=1)
    yield Figure(f"{where}: pieces read, against DBOS's writes", "/s", flood["rate"], dbos)
    times = (_replay(language, url, count) for count in (100_000, 10_000))
    yield Figure(f"{where}: replaying 100,000 events, against 10,000", "ms", *times)
    what = f"{where}: stored events after 6 s of load, against 3 s"
    yield Figure(what, "rows", *_rows_under_load(language, url))


@contextmanager
def _process(language: str, *arguments: object) -> Iterator[Any]:
    command = [*command_for(language, "streamer"), *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        yield process
    assert process.returncode == 0


def _stream(
    language: str, url: str | None, runs: int, rate: int, stops: int = 0, seconds: int = SECONDS
) -> dict[str, float]:
    with (
        throwaway_ledger(url) as target,
        open_ledger(target) as ledger,
        _process(language, target, "own", runs, stops, rate, seconds) as owner,
        _process(language, target, "read", runs) as reader,
    ):
        time.sleep(1)  # The ledger learns that the runs are read.
        owner.stdin.close()
        sent, lost = {}, 0
        for run_id in (f"idle-{number}" for number in range(stops)):
            time.sleep(0.6 * seconds / stops)
            sent[run_id] = time.time()
            ledger.observe(run_id, STOP)
            lost += len(ledger.recover())
        landed, read = json.load(owner.stdout), json.load(reader.stdout)
        assert read["pieces"] == runs * rate * seconds
        lost += len(ledger.runs(status="timeout"))
    delays = [1000 * (landed[run_id] - at) for run_id, at in sent.items()]
    return read | {"lost": lost, "stop": quantiles(delays or [0, 0], n=100)[98]}


def _replay(language: str, url: str | None, count: int) -> float:
    with throwaway_ledger(url) as target:
        with _process(language, target, "own", 1, 0, count, 1) as owner:
            owner.communicate()
        with _process(language, target, "read", 1) as reader:
            read = json.load(reader.stdout)
    assert read["pieces"] == count
    return read["took"]


def _rows_under_load(language: str, url: str | None) -> list[float]:
    def most_rows_in_3_seconds() -> float:
        counts = []
        for _ in range(15):
            time.sleep(0.2)
            counts += run_sql(target, "SELECT count(*) FROM run_terminal_events")[0]
        return max(counts)

    with throwaway_ledger(url) as target, _process(language, target, "churn"):
        return [most_rows_in_3_seconds(), most_rows_in_3_seconds()][::-1]
