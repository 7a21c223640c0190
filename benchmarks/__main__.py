"""python -m benchmarks [SUITE...] prints a table a suite, and fails if a target is missed."""

import sys

from tools import postgres

from . import (
    backlogs,
    commands,
    contract,
    following,
    ledger_rates,
    ledger_scale,
    live_runs,
    load,
    supervisor,
)
from .figures import Figure

SUITES = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        backlogs,
        contract,
        commands,
        following,
        ledger_rates,
        ledger_scale,
        live_runs,
        load,
        supervisor,
    )
}


def main(names: list[str]) -> str | None:
    if unknown := set(names) - SUITES.keys():
        return f"no suite {min(unknown)}; there are {', '.join(SUITES)}"
    if not (binaries := postgres.find_binaries()):
        return "the benchmarks need PostgreSQL's server: apt-get install postgresql"
    figures: list[Figure] = []
    with postgres.Server(binaries, fsync=True) as server:
        for name in names or SUITES:
            print(f"\n## {name}\n\n| what | measured | baseline | ratio | target |")
            print("|---|--:|--:|--:|---|")
            for figure in SUITES[name].measure({"SQLite": None, "PostgreSQL": server.url}):
                print(figure.row(), flush=True)
                figures.append(figure)
    missed = [figure.what for figure in figures if figure.is_missed]
    return f"missed: {'; '.join(missed)}" if missed else None


sys.exit(main(sys.argv[1:]))
