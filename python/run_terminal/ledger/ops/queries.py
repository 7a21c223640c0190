"""Lists and counts the runs that filters select (LEDGER-11, QUERY rules)."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from ...contract.checks import check_count
from ...contract.errors import ContractError
from ...contract.terminal import RunStatus, RunTerminal, TerminalSource, collapse
from ...contract.text import storable
from ...contract.times import format_time, from_milliseconds
from ...contract.usage import TOKEN_KINDS
from ..errors import store_failure
from ..model.record import RunRecord
from ..stores.store import Ask, Row, rows_of
from .filters import selection
from .rows import to_outcome, to_record

Counts = list[tuple[RunStatus | None, TerminalSource | None, int]]

_WHOLE = 2**53 - 1
_MAX_LIMIT = 2**31 - 1  # A larger number, such as infinity, means no limit.
_MAX_GROUPS = 3
_PERIODS = ("minute", "hour", "day")
_FIGURES = ("runs", "median_ms", "p95_ms", *TOKEN_KINDS)

GROUPS = ("status", "source", "reason", "code", "ending", "detail", "owner", "model", *_PERIODS)


def list_runs(
    ask: Ask, filters: dict[str, Any], limit: int | None, with_outcomes: bool
) -> list[RunRecord]:
    given, block, most = selection(filters), "newest", _check_limit(limit)
    if "tag_name" in given:
        block, given["filters"] = "newest_with_a_tag", given["filters"].removesuffix(" if_tag")
    view, read = ("as_outcomes", _with_outcome) if with_outcomes else ("as_records", to_record)
    return [read(row) for row in rows_of(ask, "scan", block, view=view, limit=most, **given)]


def count_runs(place: str, ask: Ask, filters: dict[str, Any]) -> Counts:
    try:
        return [
            (_status(row["kind"], row["source"]), row["source"], row["runs"])
            for row in rows_of(ask, "scan", "counts", **selection(filters))
        ]
    except ContractError as error:
        raise store_failure(place, "corrupt", error) from None


def summarize(ask: Ask, filters: dict[str, Any], by: str | Sequence[str]) -> list[dict[str, Any]]:
    names: list[Any] = list(by) if isinstance(by, list | tuple) else [by]
    if len(names) > _MAX_GROUPS:
        raise ContractError("unknown_by", "by", len(names), f"at most {_MAX_GROUPS} groups")
    given = selection(filters) | {f"by{place + 1}": "by_nothing" for place in range(_MAX_GROUPS)}
    for place, name in enumerate(names, 1):
        kind, _, tag = name.partition(":") if isinstance(name, str) else ("", "", "")
        if name not in GROUPS and not (kind == "tag" and tag):
            raise ContractError("unknown_by", "by", name, f"{', '.join(GROUPS)} or tag:NAME")
        given[f"by{place}"] = f"by_tag_{place}" if tag else f"by_{name}"
        given[f"tag_{place}"] = storable(tag)
    rows = [
        {name: _group_value(name, row[f"by{place}"]) for place, name in enumerate(names, 1)}
        | {figure: row[figure] for figure in _FIGURES}
        for row in rows_of(ask, "scan", "summary", by_model=int("model" in names), **given)
    ]
    return sorted(
        rows, key=lambda row: (-row["runs"], [(row[by] is not None, row[by]) for by in names])
    )


def owed_since(ask: Ask) -> datetime | None:
    [row] = rows_of(ask, "read", "owed_since")
    return None if row["sealed_at"] is None else from_milliseconds(row["sealed_at"])


def _with_outcome(row: Row) -> RunRecord:
    record = to_record(row)
    return replace(record, outcome=to_outcome(row, record))


def _group_value(name: str, value: Any) -> Any:
    return format_time(from_milliseconds(int(value))) if name in _PERIODS else value


def _status(kind: Any, source: Any) -> RunStatus | None:
    return None if kind is None else collapse(RunTerminal(kind, source))


def _check_limit(limit: object) -> int:
    is_unlimited = limit is None or (isinstance(limit, int | float) and limit > _MAX_LIMIT)
    return _WHOLE if is_unlimited else check_count("limit", limit, 0, _MAX_LIMIT)
