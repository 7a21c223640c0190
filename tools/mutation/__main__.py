"""Mutates the contract, the reply reader and the run's state machine, and runs the cases."""

import argparse
import os
import sys
import time
from collections.abc import Iterator

from run_terminal.conformance.cases import load_cases
from run_terminal.conformance.model import Case

from . import report, with_mutmut, with_stryker
from .judge import Judge
from .modules import FLOORS, Module, modules_of
from .mutant import Mutant

_SDKS = {"python": with_mutmut, "typescript": with_stryker}


def main() -> str | None:
    parser = argparse.ArgumentParser(prog="python -m tools.mutation", description=__doc__)
    parser.add_argument("names", nargs="*", help="such as reply or contract/merge; all by default")
    parser.add_argument("--sdk", choices=_SDKS)
    options = parser.parse_args()
    chosen = {sdk: modules_of(sdk, options.names) for sdk in _SDKS if options.sdk in (None, sdk)}
    for name in options.names:
        if not any(modules_of(sdk, [name]) for sdk in chosen):
            parser.error(f"no module is named {name}")
    # On a machine in UTC, no case could tell local time from UTC.
    os.environ["TZ"] = "NPT-5:45"
    time.tzset()
    cases, misses = load_cases(validate=False), []
    whole_parts = [part for part in FLOORS if part in (options.names or FLOORS)]
    for sdk, modules in chosen.items():
        mutants = [mutant for module in modules for mutant in _try_module(module, cases)]
        print(*report.survivors(mutants), *report.table(sdk, mutants), sep="\n", flush=True)
        misses += [f"{sdk}: {miss}" for miss in report.below_the_floor(mutants, whole_parts)]
    return "\n".join(misses) or None


def _try_module(module: Module, cases: list[Case]) -> Iterator[Mutant]:
    print(f"{module.sdk}: {module.name}", file=sys.stderr, flush=True)
    judge = Judge(list(filter(module.is_judged_by, cases)))
    original, *mutated = _SDKS[module.sdk].variants(module)
    # The original takes the same way in as the mutants, so that the way itself kills nothing.
    if (control := judge.verdict(original.become)) != ("survived", None):
        raise RuntimeError(f"{module.name} fails with no mutation: {control}")
    judge.survey(original.become)
    for source, become, spots in mutated:
        yield Mutant(module.name, original.source, source, judge.verdict(become, spots)[0])


sys.exit(main())
