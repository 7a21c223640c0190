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
from .filters import way_in
from .rows import to_outcome, to_record

Counts = list[tuple[RunStatus | None, TerminalSource | None, int]]

_PAGE = 2000
_WHOLE = 2**53 - 1
_MAX_LIMIT = 2**31 - 1  # A larger number, such as infinity, means no limit.
_GROUP_COLUMNS = ("by1", "by2", "by3")
_MAX_GROUPS = len(_GROUP_COLUMNS)
_PERIODS = ("minute", "hour", "day")
_FIGURES = ("runs", "median_ms", "p95_ms")
_SORTED_ANEW = ("by_key", "by_open_key", "by_lease", "by_due")  # One page serves these best.
_WIDE = ("by_scan", "by_time")  # The others keep to their index, even under stale statistics.

_GROUPS_OF_OPERATORS = ("ending", "detail", "owner", "model", *_PERIODS)
GROUPS = ("status", "source", "reason", "code", *_GROUPS_OF_OPERATORS)


def list_runs(
    ask: Ask, filters: dict[str, Any], limit: int | None, with_outcomes: bool
) -> list[RunRecord]:
    most, (way, filters) = _check_limit(limit), way_in(filters)
    block, page_size = f"page({way})", _WHOLE if way in _SORTED_ANEW else _PAGE
    records: list[RunRecord] = []
    while (size := min(page_size, most - len(records))) > 0:
        page = rows_of(ask, "read", block, **filters, limit=size, with_outcomes=int(with_outcomes))
        records += map(_with_outcome if with_outcomes else to_record, page)
        if len(page) < size:
            break
        filters = filters | {"until": page[-1]["created_at"], "until_id": page[-1]["run_id"]}
    return records[::-1]


def count_runs(place: str, ask: Ask, filters: dict[str, Any]) -> Counts:
    try:
        return [
            (_status(row["kind"], row["source"]), row["source"], row["runs"])
            for row in _scan(ask, "counts", filters)
        ]
    except ContractError as error:
        raise store_failure(place, "corrupt", error) from None


def summarize(ask: Ask, filters: dict[str, Any], by: str | Sequence[str]) -> list[dict[str, Any]]:
    names: list[Any] = list(by) if isinstance(by, list | tuple) else [by]
    if len(names) > _MAX_GROUPS:
        raise ContractError("unknown_by", "by", len(names), f"at most {_MAX_GROUPS} groups")
    groups = dict(zip(_GROUP_COLUMNS, names, strict=False))
    for column, name in groups.items():
        kind, _, tag = name.partition(":") if isinstance(name, str) else ("", "", "")
        if name not in GROUPS and not (kind == "tag" and tag):
            raise ContractError("unknown_by", "by", name, f"{', '.join(GROUPS)} or tag:NAME")
        filters |= {column: kind, f"{column}_tag": storable(tag)}
    found = _scan(ask, "summary", filters | {"splits": int("model" in names)})
    # A program from before there were tokens still gets the keys that it knows, and no others.
    has_tokens = any(name in _GROUPS_OF_OPERATORS for name in names) or any(
        row[kind] for row in found for kind in TOKEN_KINDS
    )
    figures = (*_FIGURES, *TOKEN_KINDS) if has_tokens else _FIGURES
    rows = [
        {name: _group_value(name, row[column]) for column, name in groups.items()}
        | {figure: row[figure] for figure in figures}
        for row in found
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


def _scan(ask: Ask, template: str, filters: dict[str, Any]) -> list[Row]:
    way, given = way_in(filters, otherwise="by_scan")
    return rows_of(ask, "scan" if way in _WIDE else "read", f"{template}({way})", **given)
