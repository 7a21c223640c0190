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
from ...contract.usage import COUNTS
from ..errors import store_failure
from ..model.record import RunRecord
from ..stores.store import Ask, Row, rows_of
from .filters import selection, selection_of_tokens
from .rows import to_outcome, to_record

Counts = list[tuple[RunStatus | None, TerminalSource | None, int]]

_WHOLE = 2**53 - 1
_MAX_LIMIT = 2**31 - 1  # A larger number, such as infinity, means no limit.
_MAX_GROUPS = 3
_PERIODS = ("minute", "hour", "day")
_SUMS = (*COUNTS, "unmeasured")
_NO_FIGURES = {"runs": 0, "median_ms": None, "p95_ms": None} | dict.fromkeys(_SUMS, 0)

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
    given: dict[str, Any] = {"by_model": int("model" in names)}
    inherited = {}
    for place in range(1, _MAX_GROUPS + 1):
        given |= {f"by{place}": "by_nothing", f"tag_{place}": ""}
    for place, name in enumerate(names, 1):
        kind, _, tag = name.partition(":") if isinstance(name, str) else ("", "", "")
        if name not in GROUPS and not (kind == "tag" and tag):
            raise ContractError("unknown_by", "by", name, f"{', '.join(GROUPS)} or tag:NAME")
        given[f"by{place}"] = f"by_tag_{place}" if tag else f"by_{name}"
        given[f"tag_{place}"] = storable(tag)
        if tag:
            inherited[f"by{place}"] = f"by_nearest_tag_{place}"
    answers = ask(
        "scan",
        ("summary", selection(filters) | given),
        ("tokens", selection_of_tokens(filters) | given | inherited),
    )
    rows = _merge_groups(names, answers["summary"], answers["tokens"])
    return sorted(
        rows, key=lambda row: (-row["runs"], [(row[by] is not None, row[by]) for by in names])
    )


def _merge_groups(names: list[str], runs: list[Row], tokens: list[Row]) -> list[dict[str, Any]]:
    groups: dict[tuple[Any, ...], dict[str, Any]] = {}
    for row in (*runs, *(row for row in tokens if any(row[name] for name in _SUMS))):
        values = tuple(row[f"by{place + 1}"] for place in range(len(names)))
        named = {name: _group_value(name, each) for name, each in zip(names, values, strict=True)}
        group = groups.setdefault(values, named | _NO_FIGURES)
        group |= {figure: row[figure] for figure in _NO_FIGURES if figure in row}
    # What a dead owner did not store may have been of any model.
    others = [place for place, name in enumerate(names) if name != "model"]
    short = {tuple(row[f"by{at + 1}"] for at in others) for row in tokens if row["is_cut_short"]}
    for values, group in groups.items():
        if tuple(values[at] for at in others) in short:
            group["unmeasured"] = max(group["unmeasured"], 1)
    return list(groups.values())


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
