"""A run's facts, and the tree below it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..contract.times import format_time
from ..contract.usage import Usage
from ..ledger.errors import LedgerError
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord

_DEEPEST_INDENT = 40


class Branch(NamedTuple):
    lines: str  # Those that lead to it in a drawing of the tree.
    record: RunRecord


def duration(milliseconds: int | None) -> str | None:
    if milliseconds is None:
        return None
    if milliseconds < 60_000:
        return f"{milliseconds}ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f}s"
    hours, seconds = divmod(milliseconds // 1000, 3600)
    return f"{hours}h {seconds // 60}m" if hours else f"{seconds // 60}m {seconds % 60}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def facts(record: RunRecord) -> dict[str, str]:
    """Only those that the run has."""
    times = {
        "started": record.started_at,
        "active": record.last_active_at,
        "sealed": record.sealed_at,
        "erased": record.erased_at,
        "lease ends": record.lease_expires_at,
    }
    found = {name: at and format_time(at) for name, at in times.items()} | {
        "took": duration(record.duration_ms),
        "owner": record.owner,
        "phase": record.phase,
        "code": record.code,
        "abandoned": "its work went on after it was told to stop" if record.abandoned else None,
        "tokens": _tokens(record.usage),
        "parent": record.parent,
        "resumes": record.resumes,
        "tags": ", ".join(f"{name}={value}" for name, value in record.tags.items()),
        "delivery": record.delivery and f"{record.delivery}, {counted(record.attempts, 'attempt')}",
    }
    return {name: fact for name, fact in found.items() if fact}


def is_short(group: Mapping[str, Any]) -> bool:
    """Whether the calls of a summary's group may have used more tokens than it has."""
    return bool(group.get("unmeasured"))


def tokens_of(group: Mapping[str, Any], kind: str) -> str:
    return f"{group[kind]:,}{'+' if is_short(group) else ''}"


def own_tokens(record: RunRecord) -> str | None:
    """Without those of its children, so that a list has each token once."""
    used = record.own_usage
    count, mark = used.input_tokens + used.output_tokens, "+" if used.unmeasured else ""
    return f"{count:,}{mark}" if count or mark else None


def without_text(error: LedgerError) -> str:
    """What is wrong with a damaged row may quote the row."""
    if error.code != "corrupt":
        return str(error)
    run = re.match(r'run "(?:[^"\\]|\\.)*"', str(error))
    return f"{run[0] if run else 'a run'} is damaged, and the command line can tell how"


def descendants(ledger: Ledger, root: str, most_children: int | None = None) -> Iterator[Branch]:
    """Depth first, with the newest children of each run. Stored parents may form a circle."""
    seen = {root}
    waiting: list[tuple[str, bool, RunRecord]] = []

    def visit(run_id: str, indent: str) -> None:
        found = ledger.runs(parent=run_id, limit=most_children)
        children = [each for each in found if each.run_id not in seen]
        seen.update(each.run_id for each in children)
        waiting.extend((indent, each is children[-1], each) for each in reversed(children))

    visit(root, "")
    while waiting:
        indent, is_last, record = waiting.pop()
        yield Branch(indent + ("└─ " if is_last else "├─ "), record)
        visit(record.run_id, (indent + ("   " if is_last else "│  "))[: 3 * _DEEPEST_INDENT])


def _tokens(usage: Usage) -> str:
    parts = [
        f"{each.input_tokens:,} in and {each.output_tokens:,} out by {model}"
        for model, each in usage.by_model.items()
    ]
    unmeasured = [f"{counted(usage.unmeasured, 'call')} unmeasured"] if usage.unmeasured else []
    return "; ".join(parts + unmeasured)
