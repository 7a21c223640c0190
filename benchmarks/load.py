"""Durable runs a second, against the last release and against DBOS, and how writes queue."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median

from run_terminal.conformance.stores import throwaway_ledger
from tools import released

from .figures import Figure, Stores
from .measuring import FROM_A_SMALL_PARENT, NODE, PROGRAMS, command_for

DELAYED = "PostgreSQL 2 ms away"
CALLERS, SECONDS, ROUNDS = 200, 1.5, 5


def measure(stores: Stores) -> Iterator[Figure]:
    released.LAST.build(NODE[0])
    with _delaying(stores["PostgreSQL"]) as far_url:
        for language in PROGRAMS:
            for store, url in stores.items():
                yield from _rates(language, store, url)
            yield from _far_away(language, far_url)
            burst = run_program(language, "burst", stores["PostgreSQL"], 10_000)
            what = f"{language}, PostgreSQL: draining 10,000 runs, against starting them"
            yield Figure(what, "ms", burst["drain"], burst["start"])


def _rates(language: str, store: str, url: str | None) -> Iterator[Figure]:
    rate = partial(run_program, language, "callers", url, CALLERS, SECONDS)
    rounds = [(rate(), rate(is_released=True)) for _ in range(ROUNDS)]
    ours, last = map(median, zip(*rounds, strict=True))
    what = f"{language}, {store}: 200 callers"
    yield Figure(f"{what}, against commit {released.LAST.commit}", "/s", ours, last, at_least=1)
    yield Figure(f"{what}, with 1 KB and a delivery against without", "/s", rate("deliver"), ours)
    yield Figure(f"{what}, submit with an input against run", "/s", rate("submit"), ours)
    if language == "Python":
        dbos = run_program(language, "workflows", url, CALLERS, SECONDS)
        yield Figure(f"{what}, against DBOS", "/s", ours, dbos)


def _far_away(language: str, url: str) -> Iterator[Figure]:
    rate, where = partial(run_program, language, "callers", url), f"{language}, {DELAYED}"
    yield Figure(f"{where}: 200 callers", "/s", rate(CALLERS, SECONDS))
    yield Figure(f"{where}: 200 callers, with a delivery", "/s", rate(CALLERS, SECONDS, "deliver"))
    yield Figure(f"{where}: one caller", "/s", rate(1, 1))
    burst = run_program(language, "burst", url, 5000)
    what = f"{where}: a stop, against the 5,000 starts before it"
    yield Figure(what, "ms", burst["stop"], burst["start"])


def run_program(
    language: str, name: str, url: str | None, *arguments: object, is_released: bool = False
):
    (*program, script), environment = command_for(language, name), None
    if is_released:
        script, environment = released.LAST.adopt(script)
    with throwaway_ledger(url) as target:
        command = [*FROM_A_SMALL_PARENT, *program, script, target, *map(str, arguments)]
        return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


@contextmanager
def _delaying(url: str | None) -> Iterator[str]:
    command = [sys.executable, "-m", "tools.proxy", url, "0.002"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as proxy:
        yield proxy.stdout.readline().strip()
