"""`run-terminal conform`: run the conformance suite against any adapter."""

import os
import shlex
import signal
import sys
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import click

from ..conformance.cases import built_in_files, load_cases
from ..conformance.client import Adapter
from ..conformance.differential import as_case_file, compare_adapters
from ..conformance.judge import judge_all
from ..conformance.known_failures import apply_known, load_known_failures, stale_entries
from ..conformance.model import Case
from ..conformance.reports import FORMATS, Report
from ..conformance.verdict import Verdict
from ..contract.redact import redact
from ..contract.text import quote
from ..files.limits import InputError
from ..files.schemas import did_you_mean, listed
from ..views.runs import counted
from .output import FAULTS_FOUND, complain
from .progress import track

_TYPED = click.core.ParameterSource.COMMANDLINE


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option("--area", "areas", multiple=True, metavar="AREA", help="Only this area.")
@click.option("--rule", "rules", multiple=True, metavar="RULE", help="Only this rule's cases.")
@click.option(
    "--case", "ids", multiple=True, metavar="ID", help="Only this case; * matches any text."
)
@click.option(
    "--cases", "paths", multiple=True, type=Path, help="Your own file or folder, instead of ours."
)
@click.option(
    "--known-failures", type=Path, help="Cases that must fail: a YAML list of {case, reason}."
)
@click.option("--format", "form", type=click.Choice(list(FORMATS)), default="table")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--postgres", metavar="URL", help="Keep ledgers here, in throwaway schemas.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    default=10.0,
    help="Seconds for each answer. [10]",
)
@click.option(
    "--against", metavar="'COMMAND'", help="Compare with this trusted adapter, on generated inputs."
)
@click.option("--seed", type=int, default=0, help="With --against. [0]")
@click.option(
    "--rounds",
    type=click.IntRange(1),
    default=200,
    help="With --against: inputs per operation. [200]",
)
def conform(
    command: tuple[str, ...],
    areas: tuple[str, ...],
    rules: tuple[str, ...],
    ids: tuple[str, ...],
    paths: tuple[Path, ...],
    known_failures: Path | None,
    form: str,
    as_json: bool,
    postgres: str | None,
    timeout: float,
    against: str | None,
    seed: int,
    rounds: int,
) -> None:
    """Run the conformance suite against the adapter that COMMAND starts.

    --area, --rule, --case and --cases can be repeated.

    \b
    run-terminal conform -- python -m run_terminal.adapter
    run-terminal conform --area merge -- npx run-terminal-adapter
    """
    # The adapter has its own process group, so it ends only if this process unwinds.
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    patterns = (areas, tuple(rule.upper() for rule in rules), ids)
    files = paths or built_in_files(*patterns)
    cases = load_cases(files, validate=bool(paths))
    try:
        selected = _select(cases, *patterns)
    except InputError:
        if paths:
            raise
        # Only all the cases can tell which pattern is wrong, if any is, and what was meant.
        selected = _select(load_cases(validate=False), *patterns)
    if against is not None:
        _refuse({"rules", "ids", "paths", "known_failures"}, "--against makes its own inputs")
        _refuse({"form", "as_json"}, "--against writes a case as YAML")
        with Adapter(_split(against), timeout) as trusted, Adapter(command, timeout) as adapter:
            _compare(trusted, adapter, {case.area for case in selected}, seed, rounds, postgres)
        return
    _refuse({"seed", "rounds"}, "it needs --against")
    known = load_known_failures(known_failures) if known_failures else []
    with Adapter(command, timeout) as adapter:
        judged = track(judge_all(adapter, selected, postgres), adapter.name, "cases")
        verdicts = [_with_repeat(apply_known(verdict, known)) for verdict in judged]
    if known and not paths:  # An entry for a case that was not selected is not stale.
        others = set(built_in_files(ids=[entry.case for entry in known])).difference(files)
        cases += load_cases(others, validate=False)
    problems = stale_entries(known, cases)
    if all(verdict.status == "unsupported" for verdict in verdicts):
        problems.append(f"no case ran: {verdicts[0].note}")
    report = Report(adapter.name, verdicts, problems, adapter.unknown_areas())
    print(FORMATS["json" if as_json else form](report))
    sys.exit(0 if report.ok else FAULTS_FOUND)


def _with_repeat(verdict: Verdict) -> Verdict:
    if verdict.status not in ("failed", "error"):
        return verdict
    given = click.get_current_context().params
    words = ["run-terminal", "conform", "--case", verdict.case.id]
    words += ["--cases", str(verdict.case.path)] if given["paths"] else []
    words += ["--postgres", "URL"] if given["postgres"] else []  # It may hold a password.
    return replace(verdict, repeat=shlex.join([*words, "--", *map(redact, given["command"])]))


def _refuse(names: set[str], reason: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) == _TYPED:
            raise click.UsageError(f"{option.opts[0]} has no effect here: {reason}")


def _select(
    cases: list[Case], areas: tuple[str, ...], rules: tuple[str, ...], ids: tuple[str, ...]
) -> list[Case]:
    """Repeating an option widens the selection, and combining options narrows it."""
    selected = cases
    for what, patterns, names_of in (
        ("area", areas, lambda case: [case.area]),
        ("rule", rules, lambda case: case.rules),
        ("case", ids, lambda case: [case.id]),
    ):
        names = list(dict.fromkeys(name for case in cases for name in names_of(case)))
        wanted = set()
        for pattern in patterns:
            matched = {name for name in names if fnmatchcase(name, pattern)}
            if not matched:
                hint = did_you_mean(pattern, names) or f"; there are {listed(names)}"
                raise InputError(f"no {what} matches {quote(pattern)}{hint}")
            wanted |= matched
        selected = [case for case in selected if not patterns or wanted & set(names_of(case))]
    if not selected:
        raise InputError("no case matches all of these options together")
    return selected


def _split(command: str) -> list[str]:
    try:
        return shlex.split(command, posix=os.name == "posix") or [command]
    except ValueError as error:
        raise InputError(f"--against: {error}") from None


def _compare(
    trusted: Adapter,
    adapter: Adapter,
    areas: set[str],
    seed: int,
    rounds: int,
    postgres: str | None,
) -> None:
    compared: Counter[str] = Counter()
    kinds = 0
    trials = compare_adapters(trusted, adapter, areas, seed, rounds, postgres)
    for op, disagreement in track(trials, "comparing", "inputs"):
        compared[op] += 1
        if disagreement:
            kinds += 1
            complain(f"the adapters disagree on {disagreement.kind}")
            print(as_case_file(disagreement, seed, kinds), end="", flush=True)
    if not compared:
        raise InputError("the two adapters have none of the selected areas in common")
    inputs = counted(compared.total(), "input")
    if kinds:
        complain(f"{counted(kinds, 'distinct difference')} in {inputs}, each written as a case")
        sys.exit(FAULTS_FOUND)
    complain(f"the adapters agree on {inputs} from seed {seed}: {', '.join(compared)}")
