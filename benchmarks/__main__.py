"""python -m benchmarks [SUITE...] prints a table a suite, and fails if a guard is missed."""

import sys
import time
from importlib import import_module

from tools import postgres

from .figures import Figure

SUITES = (
    *("backlogs", "chats", "commands", "contract", "events", "following", "ledger_rates"),
    *("ledger_scale", "live_runs", "load", "remembering", "sending", "supervisor", "turns"),
)


def main(names: list[str]) -> str | None:
    if unknown := set(names) - set(SUITES):
        return f"no suite {min(unknown)}; there are {', '.join(SUITES)}"
    if not (binaries := postgres.find_binaries()):
        return "the benchmarks need PostgreSQL's server: apt-get install postgresql"
    figures: list[Figure] = []
    with postgres.Server(binaries, fsync=True) as server:
        for name in names or SUITES:
            print(f"\n## {name}\n\n| what | measured | baseline | ratio | guard |")
            print("|---|--:|--:|--:|---|")
            suite, began = import_module(f"benchmarks.{name}"), time.monotonic()
            for figure in suite.measure({"SQLite": None, "PostgreSQL": server.url}):
                print(figure.row(), flush=True)
                figures.append(figure)
            print(f"\nThe suite took {time.monotonic() - began:.0f} s.")
    missed = [figure.what for figure in figures if figure.is_missed]
    return f"missed: {'; '.join(missed)}" if missed else None


sys.exit(main(sys.argv[1:]))
