"""Converts between records and the columns of the tables."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from ...contract.json_value import json_text, read_json
from ...contract.outcome import RunOutcome, reason_and_error, usage_and_wait
from ...contract.request import stored_requests
from ...contract.terminal import RunTerminal
from ...contract.text import MAX_OUTPUT, quote, storable
from ...contract.times import from_milliseconds, to_milliseconds
from ...contract.usage import NO_USAGE, Usage, as_short, size_of
from ..errors import LedgerError
from ..model.event_pages import emitted_in, numbered
from ..model.fields import FIELDS
from ..model.journal import Entry
from ..model.record import HistoryEntry, RunRecord
from ..model.tags import Tags
from ..model.whole_run import WholeRun
from ..stores.store import Bindings, Row, to_json

T = TypeVar("T")
Found = RunRecord | LedgerError

_UNREADABLE = (ValueError, TypeError, OverflowError, RecursionError)

_to_terminal = lru_cache(maxsize=64)(RunTerminal)


class Standing(NamedTuple):
    """All that a supervisor needs to know of its run after a write."""

    terminal: RunTerminal | None
    sealed: bool
    code: str | None
    token: int | None  # That of its owner.
    is_just_sealed: bool  # By its latest signal.


def to_standing(row: Row) -> Standing:
    try:
        terminal = _terminal_in(row)
    except _UNREADABLE as error:
        raise _corrupt(row["run_id"], error) from None
    if not row["is_readable"]:
        raise _corrupt(row["run_id"], "one of its times is out of range")
    is_sealed, is_just_sealed = row["sealed_at"] is not None, bool(row["is_just_sealed"])
    return Standing(terminal, is_sealed, row["code"], row["start_token"], is_just_sealed)


def to_record(row: Row) -> RunRecord:
    try:
        values: dict[str, Any] = {
            each.attribute: each.form.from_column(value)
            for each in FIELDS
            if (value := row[each.column]) is not None
        }
        if any(row[name] for name in ("usage", "own_usage", "usage_below", "lost_an_owner")):
            values |= _usages_in(
                row, values.get("usage", NO_USAGE), values.get("own_usage", NO_USAGE)
            )
        return RunRecord(row["run_id"], row["run_key"], _terminal_in(row), **values)
    except _UNREADABLE as error:
        raise _corrupt(row["run_id"], error) from None


def read_each(read: Callable[[Row], T], rows: Iterable[Row]) -> dict[str, T | LedgerError]:
    """By id. An unreadable row has its error instead, and costs the others nothing."""
    found: dict[str, T | LedgerError] = {}
    for row in rows:
        try:
            found[row["run_id"]] = read(row)
        except LedgerError as error:
            found[row["run_id"]] = error
    return found


def to_outcome(row: Row, record: RunRecord | None = None) -> RunOutcome | None:
    """From a row of the view of outcomes, and its record if that has been read already."""
    record = record or to_record(row)
    if not (record.sealed and record.terminal):
        return None
    reason, error = reason_and_error(record.terminal)
    try:
        named = (record.terminal, record.run_id, record.code)
        text, is_cut, is_json = row["output"], bool(row["is_cut"]), bool(row["is_json"])
        if text is None and row["log"] and (emitted := emitted_in(row["log"])):
            text, is_cut = storable(emitted, MAX_OUTPUT), len(emitted) > MAX_OUTPUT
        output = read_json("output", text) if is_json else text
        return RunOutcome(
            *(reason, output, error, *named),
            abandoned=record.abandoned,
            output_missing=bool(row["output_is_missing"] or record.erased_at),
            output_cut=is_cut,
            output_json=is_json,
            usage=record.usage,
            retry_after=record.retry_after,
            requests=stored_requests(json.loads(row["requests"] or "[]")),
            key=record.key,
            tags=record.tags,
            duration_ms=record.duration_ms,
            tools_begun=record.tools_begun,
            unfinished_tools=record.unfinished_tools,
        )
    except _UNREADABLE as cause:
        raise _corrupt(record.run_id, cause) from None


def to_whole_run(
    rows: list[Row],
    kept: Mapping[str, Any] = {},
    log: Iterable[Row] = (),
    journal: Sequence[Row] = (),
) -> WholeRun:
    """From one run's rows of `whole_runs`, `large_values`, `whole_log` and `journals`."""
    record, run = to_record(rows[0]), rows[0]
    entries = [row for row in rows if row["entry_kind"] is not None]
    if len(entries) != (observed := run["observed"]):
        raise _corrupt(record.run_id, f"history: expected {observed} entries, got {len(entries)}")
    try:
        history = [
            HistoryEntry(
                RunTerminal(row["entry_kind"], row["entry_source"], row["entry_detail"]),
                from_milliseconds(row["observed_at"]),
                late=run["sealed_by"] is not None and number > run["sealed_by"],
            )
            for number, row in enumerate(entries, 1)
        ]
        events = list(numbered((row["last_number"], json.loads(row["events"])) for row in log))
        texts = (kept.get(name) for name in ("input", "requests", "progress"))
        input, requests, progress = (json.loads(text or "null") for text in texts)
        requests = stored_requests(requests or ())
    except _UNREADABLE as error:
        raise _corrupt(record.run_id, error) from None
    return WholeRun(
        record,
        history,
        run["turn"] if record.delivery or input is not None or journal else None,
        kept.get("output"),
        bool(kept.get("is_cut")),
        bool(kept.get("is_json")),
        run["keep_events_ms"],
        run["event_count"] or 0,
        events,
        input,
        run["passed_to"],
        requests,
        progress,
        bool(run["output_is_missing"]),
        run["closed_by"],
        to_entries(journal),
        record.own_usage != record.usage or bool(record.usage and run["has_children"]),
    )


def to_entries(rows: Sequence[Row]) -> list[Entry]:
    try:
        return [
            Entry(
                row["number"],
                row["type"],
                row["events"],
                row["written_at"],
                json.loads(row["value"]),
            )
            for row in rows
        ]
    except _UNREADABLE as error:
        raise _corrupt(rows[0]["run_id"], error) from None


def inputs_by_successor(rows: Iterable[Row]) -> dict[str, list[str | None]]:
    """From `passed_inputs`: each input as its JSON text, and None for those of `known`."""
    inputs = defaultdict[str, list[str | None]](list)
    for row in rows:
        inputs[row["successor"]].append(row["input"])
    return inputs


def to_values(run_id: str, texts: Iterable[str | None]) -> list[Any]:
    try:
        return [json.loads(text) for text in texts if text is not None]
    except _UNREADABLE as error:
        raise _corrupt(run_id, error) from None


def tags_column(tags: Tags) -> str | None:
    return to_json(tags) if tags else None


def usage_columns(usage: Usage, retry_after: float | None = None) -> dict[str, object]:
    columns = usage_and_wait(usage, retry_after)
    return columns | {"usage": to_json(columns["usage"])} if usage else columns


def tag_rows(run_id: str, tags: Tags, token: int | None = None) -> list[Bindings]:
    run = {"run_id": run_id, "token": token}
    return [run | {"name": name, "value": value} for name, value in tags.items()]


def run_columns(run: WholeRun) -> Bindings:
    record = run.record
    fields = {
        each.column: each.form.to_column(value)
        for each in FIELDS
        if each.is_set(value := getattr(record, each.attribute))
    }
    return {
        **(record.terminal.to_dict() if record.terminal else {}),
        **fields,
        "run_id": record.run_id,
        "run_key": record.key,
        "observed": len(run.history),
        "sealed_by": sum(not entry.late for entry in run.history) if record.sealed else None,
        "turn": run.turn,
        "keep_events_ms": run.keep_events_ms,
        "event_count": run.event_count or None,
        "output_is_missing": 1 if run.output_missing else None,
        "closed_by": run.closed_by,
        "own_usage": to_json(record.own_usage.to_dict()) if run.has_own_usage else None,
    }


def value_columns(run: WholeRun) -> Bindings:
    return {
        "run_id": run.record.run_id,
        "output": run.output,
        "is_cut": int(run.output_cut),
        "is_json": 1 if run.output_json else None,
        "passed_to": run.passed_to,
        "input": None if run.input is None else json_text(run.input),
        "requests": json_text(run.requests) if run.requests else None,
        "progress": None if run.progress is None else json_text(run.progress),
    }


def entry_columns(run: WholeRun) -> list[Bindings]:
    return [
        entry.terminal.to_dict()
        | {"run_id": run.record.run_id, "entry": number, "observed_at": to_milliseconds(entry.at)}
        for number, entry in enumerate(run.history, 1)
    ]


def _usages_in(row: Row, total: Usage, own: Usage) -> dict[str, Usage]:
    """USAGE-8 and USAGE-9. A stored total may know of descendants that have been pruned."""
    if row["sealed_at"] is None or row["lost_an_owner"]:
        try:
            added = sum(map(Usage.from_dict, json.loads(f"[{row['usage_below'] or ''}]")), own)
        except _UNREADABLE:  # A descendant that cannot be read costs only its tokens.
            added = as_short(own)
        total = max(total, added, key=lambda each: (size_of(each), each.unmeasured > 0, bool(each)))
    if row["lost_an_owner"]:
        total, own = (as_short(each) if each or row["owner"] else each for each in (total, own))
    return {"usage": total, "own_usage": own}


def _terminal_in(row: Row) -> RunTerminal | None:
    kind, source = row["kind"], row["source"]
    return None if kind is None and source is None else _to_terminal(kind, source, row["detail"])


def _corrupt(run_id: object, cause: object) -> LedgerError:
    return LedgerError("corrupt", f"run {quote(run_id)}: {cause}")
