"""Runs as the commands show them in a table."""

from collections.abc import Callable, Sequence
from typing import Any

from ..contract.outcome import RunOutcome
from ..contract.times import format_time
from ..ledger.model.record import RunRecord
from ..views import explain
from ..views.runs import duration, own_tokens
from .output import say_json, say_table

_HEADER = ("RUN", "KEY", "STATUS", "TERMINAL", "SEALED", "CREATED", "TOOK")

_Columns = dict[str, Callable[[RunRecord], str | None]]
_IF_ANY_HAS_IT: _Columns = {
    "TOKENS": own_tokens,
    "ABANDONED": lambda run: "yes" if run.abandoned else None,
    "MAY HAVE RUN": lambda run: ", ".join((run.sealed and run.unfinished_tools) or ()) or None,
}
_LAST: _Columns = {
    "CODE": lambda run: run.code,
    "DETAIL": lambda run: run.terminal.detail if run.terminal else None,
}


def say_runs(records: Sequence[RunRecord], as_json: bool, with_output: bool = False) -> None:
    if as_json:
        say_json(record.to_dict() | output_keys(record.outcome) for record in records)
        return
    columns = {name: cell for name, cell in _IF_ANY_HAS_IT.items() if any(map(cell, records))}
    columns |= _LAST | ({"OUTPUT": _output} if with_output else {})
    rows = ([*_cells(each), *(cell(each) for cell in columns.values())] for each in records)
    say_table((*_HEADER, *columns), rows)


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
    ]
