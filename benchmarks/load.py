"""Durable runs a second, against the last release and against DBOS, and how writes queue."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from run_terminal.conformance.stores import throwaway_ledger
from tools import released

from .figures import Figure, Stores
from .measuring import NODE, PROGRAMS, command_for

DELAYED = "PostgreSQL 2 ms away"
GAINS_ON_DBOS = {"SQLite": 11, "PostgreSQL": 6}
CALLERS, SECONDS, ROUNDS = 200, 3, 3


def measure(stores: Stores) -> Iterator[Figure]:
    released.LAST.build(NODE[0])
    with _delaying(stores["PostgreSQL"]) as far_url:
        for language in PROGRAMS:
            for store, url in (stores | {DELAYED: far_url}).items():
                yield from _rates(language, store, url)
            what = f"{language}, {DELAYED}"
            rates = (
                run_program(language, "callers", far_url, 1, SECONDS, is_released=old)
                for old in (False, True)
            )
            yield Figure(
                f"{what}: one caller, against the last release", "/s", *rates, at_least=0.8
            )
            burst = run_program(language, "burst", far_url, 5000)
            yield Figure(
                f"{what}: a stop, against the 5,000 starts before it",
                "ms",
                burst["stop"],
                burst["start"],
                at_most=0.25,
            )
            burst = run_program(language, "burst", stores["PostgreSQL"], 10_000)
            yield Figure(
                f"{language}, PostgreSQL: draining 10,000 runs, against starting them",
                "ms",
                burst["drain"],
                burst["start"],
                at_most=2,
            )


def _rates(language: str, store: str, url: str | None) -> Iterator[Figure]:
    with_dbos = language == "Python" and store in GAINS_ON_DBOS
    rounds = [
        (
            run_program(language, "callers", url, CALLERS, SECONDS),
            run_program(language, "callers", url, CALLERS, SECONDS, is_released=True),
            run_program(language, "callers", url, CALLERS, SECONDS, "deliver"),
            run_program(language, "workflows", url, CALLERS, SECONDS) if with_dbos else 0,
        )
        for _ in range(ROUNDS)
    ]
    ours, last, delivered, dbos = map(median, zip(*rounds, strict=True))
    what = f"{language}, {store}: 200 callers"
    yield Figure(f"{what}, against the last release", "/s", ours, last, 0.65)
    yield Figure(f"{what}, with 1 KB and a delivery against without", "/s", delivered, ours, 0.35)
    if with_dbos:
        yield Figure(f"{what}, against DBOS", "/s", ours, dbos, GAINS_ON_DBOS[store])


def run_program(
    language: str, name: str, url: str | None, *arguments: object, is_released: bool = False
):
    (*program, script), environment = command_for(language, name), None
    if is_released:
        script, environment = released.LAST.adopt(script)
    with throwaway_ledger(url) as target:
        command = [*program, script, target, *map(str, arguments)]
        return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


@contextmanager
def _delaying(url: str | None) -> Iterator[str]:
    command = [sys.executable, "-m", "tools.proxy", url, "0.002"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as proxy:
        yield proxy.stdout.readline().strip()
