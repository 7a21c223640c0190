"""Groups of runs as the commands show them."""

from collections.abc import Callable, Sequence
from typing import Any

from ..files.display import harmless
from ..views.failures import Failure
from ..views.runs import counted, duration, is_short, tokens_of
from .output import say, say_json, say_table

Group = dict[str, Any]

ORDERS: dict[str, Callable[[Group], int]] = {
    "runs": lambda group: group["runs"],
    "tokens": lambda group: group["input_tokens"] + group["output_tokens"],
    "failed-calls": lambda group: group["failed_calls"],
}

_SHORT = "(+ marks a sum that may be short, since the tokens of some calls are not known)"


def say_groups(groups: list[Group], by: Sequence[str], as_json: bool) -> None:
    if as_json:
        say_json(groups)
        return
    columns: dict[str, Callable[[Group], object]] = {
        "RUNS": lambda group: f"{group['runs']:,}",
        "MEDIAN": lambda group: duration(group["median_ms"]),
        "P95": lambda group: duration(group["p95_ms"]),
    }
    if any(each["failed_calls"] for each in groups):
        columns["FAILED CALLS"] = lambda group: f"{group['failed_calls']:,}"
    if any(map(_has_tokens, groups)):
        columns["TOKENS IN"] = lambda group: tokens_of(group, "input_tokens")
        columns["TOKENS OUT"] = lambda group: tokens_of(group, "output_tokens")
    names = (harmless(name.removeprefix("tag:").upper()) for name in by)
    rows = ([*map(each.get, by), *(cell(each) for cell in columns.values())] for each in groups)
    say_table((*names, *columns), rows)
    if any(map(is_short, groups)):
        say(_SHORT)


def say_total(whole: Group) -> None:
    used = f"{tokens_of(whole, 'input_tokens')} tokens in, {tokens_of(whole, 'output_tokens')} out"
    say(f"in all: {counted(whole['runs'], 'run')}" + (f", {used}" if _has_tokens(whole) else ""))
    if is_short(whole):
        say(_SHORT)


def say_failures(failures: list[Failure], as_json: bool) -> None:
    if as_json:
        say_json(
            each._asdict() | {"samples": [run.to_dict() for run in each.samples]}
            for each in failures
        )
        return
    rows = (
        (
            *(("", "") if place else (each.ending, f"{each.runs:,}")),
            run.run_id,
            run.terminal and run.terminal.detail,
        )
        for each in failures
        for place, run in enumerate(each.samples)
    )
    say_table(("ENDING", "RUNS", "SAMPLE", "DETAIL"), rows)


def _has_tokens(group: Group) -> bool:
    return bool(ORDERS["tokens"](group)) or is_short(group)
