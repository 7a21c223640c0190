"""Runs as the commands show them in a table."""

from collections.abc import Iterable
from typing import Any

from ..contract.outcome import RunOutcome
from ..contract.times import format_time
from ..ledger.model.record import RunRecord
from ..views import explain
from ..views.runs import duration
from .output import say_json, say_table

_HEADER = ("RUN", "KEY", "STATUS", "TERMINAL", "SEALED", "CREATED", "TOOK", "CODE", "DETAIL")


def say_runs(records: Iterable[RunRecord], as_json: bool, with_output: bool = False) -> None:
    if as_json:
        say_json(record.to_dict() | output_keys(record.outcome) for record in records)
    elif with_output:
        say_table((*_HEADER, "OUTPUT"), ([*_cells(each), _output(each)] for each in records))
    else:
        say_table(_HEADER, map(_cells, records))


def output_keys(outcome: RunOutcome | None) -> dict[str, Any]:
    """As an export has them."""
    row = outcome.to_dict() if outcome else {}
    names = ("output", "output_cut", "output_json")
    return {name: row[name] for name in names if row.get(name) is not None}


def ending(record: RunRecord) -> str:
    terminal = f" ({explain.label(record.terminal)})" if record.terminal else ""
    return f"{record.status or 'running'}{terminal}"


def _output(record: RunRecord) -> str | None:
    return output_keys(record.outcome).get("output")


def _cells(record: RunRecord) -> list[object]:
    terminal = record.terminal
    return [
        record.run_id,
        record.key,
        record.status or "running",
        terminal and explain.label(terminal),
        "yes" if record.sealed else "no",
        format_time(record.created_at),
        duration(record.duration_ms),
        record.code,
        terminal and terminal.detail,
    ]
