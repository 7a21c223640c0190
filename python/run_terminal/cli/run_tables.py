"""Runs as the commands show them: in a table, and as a tree."""

from collections.abc import Iterable, Iterator

from ..contract.times import format_time
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from . import explain
from .output import say_json, say_table

_DEEPEST_INDENT = 40


def say_runs(records: Iterable[RunRecord], as_json: bool) -> None:
    if as_json:
        say_json(record.to_dict() for record in records)
    else:
        header = ("RUN", "KEY", "STATUS", "TERMINAL", "SEALED", "CREATED", "TOOK", "CODE", "DETAIL")
        say_table(header, map(_cells, records))


def duration(milliseconds: int | None) -> str | None:
    if milliseconds is None:
        return None
    return f"{milliseconds}ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f}s"


def ending(record: RunRecord) -> str:
    terminal = f" ({explain.label(record.terminal)})" if record.terminal else ""
    return f"{record.status or 'running'}{terminal}"


def descendants(ledger: Ledger, root: str) -> Iterator[tuple[str, RunRecord]]:
    """Depth first, each with the lines that lead to it. Stored parents may form a circle."""
    seen = {root}
    waiting: list[tuple[str, bool, RunRecord]] = []

    def visit(run_id: str, indent: str) -> None:
        children = [each for each in ledger.runs(parent=run_id) if each.run_id not in seen]
        seen.update(each.run_id for each in children)
        waiting.extend((indent, each is children[-1], each) for each in reversed(children))

    visit(root, "")
    while waiting:
        indent, is_last, record = waiting.pop()
        yield indent + ("└─ " if is_last else "├─ "), record
        visit(record.run_id, (indent + ("   " if is_last else "│  "))[: 3 * _DEEPEST_INDENT])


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
