"""Lists and counts the runs that filters select (LEDGER-11, QUERY rules)."""

from collections.abc import Sequence
from typing import Any

from ..contract.checks import check_count
from ..contract.errors import ContractError
from ..contract.terminal import RunStatus, RunTerminal, TerminalSource, collapse
from ..contract.text import storable
from .columns import to_record
from .errors import store_failure
from .filters import way_in
from .record import RunRecord
from .store import Ask, Row

Counts = list[tuple[RunStatus | None, TerminalSource | None, int]]

_PAGE = 2000
_WHOLE = 2**53 - 1
_MAX_LIMIT = 2**31 - 1  # A larger number, such as infinity, means no limit.
_MAX_GROUPS = 3
_GROUPS = ("status", "source", "reason", "code")
_CREATED_AT = 5


def list_runs(ask: Ask, filters: dict[str, Any], limit: int | None) -> list[RunRecord]:
    most, way = _check_limit(limit), way_in(filters)
    # A key's runs are sorted anew for each page, so one page serves them best.
    block, page_size = f"page({way})", _WHOLE if way.endswith("key") else _PAGE
    records: list[RunRecord] = []
    while (size := min(page_size, most - len(records))) > 0:
        page = ask("read", (block, filters | {"limit": size}))[block]
        records += map(to_record, page)
        if len(page) < size:
            break
        filters = filters | {"until": page[-1][_CREATED_AT], "until_id": page[-1][0]}
    return records[::-1]


def count_runs(place: str, ask: Ask, filters: dict[str, Any]) -> Counts:
    try:
        return [
            (None if kind is None else collapse(RunTerminal(kind, source)), source, count)
            for kind, source, count in _scan(ask, "counts", filters)
        ]
    except ContractError as error:
        raise store_failure(place, "corrupt", error) from None


def summarize(ask: Ask, filters: dict[str, Any], by: str | Sequence[str]) -> list[dict[str, Any]]:
    names: list[Any] = list(by) if isinstance(by, list | tuple) else [by]
    if len(names) > _MAX_GROUPS:
        raise ContractError("unknown_by", "by", len(names), f"at most {_MAX_GROUPS} groups")
    for number, name in enumerate(names, 1):
        kind, _, tag = name.partition(":") if isinstance(name, str) else ("", "", "")
        if name not in _GROUPS and not (kind == "tag" and tag):
            raise ContractError("unknown_by", "by", name, f"{', '.join(_GROUPS)} or tag:NAME")
        filters |= {f"by{number}": kind, f"by{number}_tag": storable(tag)}
    rows = _scan(ask, "summary", filters)
    rows.sort(key=lambda row: (-row[3], [(each is not None, each or "") for each in row[:3]]))
    return [
        dict(zip(names, row, strict=False))
        | {"runs": row[3], "median_ms": row[4], "p95_ms": row[5]}
        for row in rows
    ]


def _check_limit(limit: object) -> int:
    is_unlimited = limit is None or (isinstance(limit, int | float) and limit > _MAX_LIMIT)
    return _WHOLE if is_unlimited else check_count("limit", limit, 0, _MAX_LIMIT)


def _scan(ask: Ask, template: str, filters: dict[str, Any]) -> list[Row]:
    block = f"{template}({way_in(filters, otherwise='by_scan')})"
    return ask("scan", (block, filters))[block]
