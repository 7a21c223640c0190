"""`run-terminal fold`: observation logs in, one ending a run out."""

import gc
import sys
from collections.abc import Iterable
from functools import reduce

import click

from ..contract.merge import merge_run_terminal
from ..contract.resolve import Observation, sort_key
from ..contract.terminal import RunTerminal, collapse
from ..files.rows import display_name, read_rows
from ..views import explain
from ..views.runs import counted
from .log_rows import read_log_row
from .output import FAULTS_FOUND, complain, json_option, say, say_json, say_table
from .progress import track

Signals = dict[str, list[Observation]]


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--arrival", is_flag=True, help="Merge in file order, instead of sorting first.")
@click.option("--explain", "with_reasons", is_flag=True, help="Say why each signal won or lost.")
@json_option
def fold(files: tuple[str, ...], arrival: bool, with_reasons: bool, as_json: bool) -> None:
    """Fold observation logs into one ending per run.

    A row has run_id, kind and source, and may have detail and at. A FILE is JSON Lines, or by its
    extension a JSON array (.json) or YAML (.yaml, .yml); - is standard input.
    """
    gc.disable()  # The rows hold no cycles, and scanning millions of them again and again is slow.
    signals: Signals = {}
    bad_rows = sum(_read_log(path, signals) for path in files)
    if not arrival:
        for observations in signals.values():
            observations.sort(key=sort_key)
    runs = track(signals.items(), "folding", "runs")
    if as_json:
        say_json(_as_json(run_id, observations, with_reasons) for run_id, observations in runs)
    elif with_reasons:
        _say_reasons(runs)
    else:
        header = ("RUN", "STATUS", "TERMINAL", "SIGNALS", "DETAIL")
        say_table(header, (_as_cells(run_id, observations) for run_id, observations in runs))
    if not (signals or bad_rows):
        complain("no rows to fold")
    if bad_rows:
        complain(
            f"{counted(bad_rows, 'bad row')} left out, so some endings may be wrong or missing"
        )
        sys.exit(FAULTS_FOUND)


def _read_log(path: str, signals: Signals) -> int:
    name, bad_rows = display_name(path), 0
    for line, row in track(read_rows(path, typed_yaml=False), name):
        read = read_log_row(row)
        if isinstance(read, tuple):
            signals.setdefault(read[0], []).append(read[1])
        else:
            bad_rows += 1
            complain(*(f"{name}:{line}: {fault}" for fault in read))
    return bad_rows


def _ending(observations: list[Observation]) -> RunTerminal:
    return reduce(merge_run_terminal, (observation.terminal for observation in observations))


def _as_json(run_id: str, observations: list[Observation], with_reasons: bool) -> object:
    ending = _ending(observations)
    row: dict[str, object] = {
        "run_id": run_id,
        "terminal": ending.to_dict(),
        "status": collapse(ending),
    }
    if with_reasons:
        row["signals"] = [step.to_dict() for step in explain.explain_fold(observations)]
    return row


def _as_cells(run_id: str, observations: list[Observation]) -> list[object]:
    ending = _ending(observations)
    return [run_id, collapse(ending), explain.label(ending), len(observations), ending.detail]


def _say_reasons(runs: Iterable[tuple[str, list[Observation]]]) -> None:
    for run_id, observations in runs:
        ending = _ending(observations)
        say(f"{run_id}: {collapse(ending)} ({explain.label(ending)})")
        say_table(explain.HEADER, (step.cells() for step in explain.explain_fold(observations)))
        say("")
