"""A step must cost what it does, however much is waiting: deliveries, rivals and open runs."""

import json
import subprocess
from collections.abc import Iterator
from statistics import median

from run_terminal import RunTerminal, open_ledger
from run_terminal.conformance.stores import throwaway_ledger

from .figures import Figure, Stores
from .measuring import PROGRAMS, command_for


def measure(stores: Stores) -> Iterator[Figure]:
    for language in PROGRAMS:
        for store, url in stores.items():
            yield from _measure(language, url, f"{language}, {store}")


def _measure(language: str, url: str | None, where: str) -> Iterator[Figure]:
    def compare(job: str, *sizes: float, repeats: int = 1) -> list[list[float]]:
        """Each figure of the job, at each size."""
        rounds = [[_run(language, url, job, size) for size in sizes] for _ in range(repeats)]
        by_size = zip(*rounds, strict=True)
        medians = (map(median, zip(*each, strict=True)) for each in by_size)
        return [list(figure) for figure in zip(*medians, strict=True)]

    rates, times = compare("send", 5000, 200)
    yield Figure(f"{where}: sends with 5,000 owed on one key, against 200", "/s", *rates)
    yield Figure(f"{where}: an unrelated run meanwhile", "ms", *times)
    [times] = compare("supersede", 5000, 500, repeats=3)
    yield Figure(f"{where}: 5,000 starts on one key, against 500", "ms", *times, at_most=15)
    [times] = compare("crowd", 0.1, 5)
    what = f"{where}: 5,000 runs beside 10,000 open ones, against a 5 s tick"
    yield Figure(what, "ms", *times)


def _run(language: str, url: str | None, job: str, size: float) -> list[float]:
    with throwaway_ledger(url) as target:
        if job == "send":
            _owe(target, int(size))
        command = [*command_for(language, "backlog"), target, job, str(size)]
        return json.loads(subprocess.check_output(command))


def _owe(target: str, count: int) -> None:
    with open_ledger(":memory:") as source, open_ledger(target) as ledger:
        source.start("model", key="chat", deliver=True)
        source.finish("model", RunTerminal("ok", "completion"))
        [row] = source.export_rows()
        ledger.import_rows(row | {"run_id": f"{turn:05}", "turn": turn} for turn in range(count))
