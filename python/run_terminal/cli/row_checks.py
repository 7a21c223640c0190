"""Checks one stored row. The SDK's reader passes good rows fast; the schema explains bad ones."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeGuard

from ..contract.agent_outcome import AgentRunOutcome
from ..contract.errors import ContractError
from ..contract.outcome import RunOutcome
from ..contract.resolve import Observation
from ..contract.terminal import KINDS, SOURCES, RunTerminal
from ..contract.text import quote
from ..contract.usage import COUNTS, Usage
from ..files.json_values import parse_row
from ..files.limits import Unreadable
from ..files.schemas import Fault, did_you_mean, explain, listed, required_keys
from ..ledger.model.whole_run import WholeRun, read_consistent_record

_TEXT_OR_NULL = (str, type(None))
_ROWS_SEARCHED = 100
_DEPTH_SEARCHED = 8


def _read_ledger_row(row: Any) -> object:
    has_history = isinstance(row, dict) and "history" in row
    return WholeRun.from_dict(row) if has_history else read_consistent_record(row)


READERS: dict[str, Callable[[Any], object]] = {
    "terminal": RunTerminal.from_dict,
    "observation": Observation.from_dict,
    "outcome": RunOutcome.from_dict,
    "agent-outcome": AgentRunOutcome.from_dict,
    "ledger-row": _read_ledger_row,
}


def check_row(row: object, schema: str | None) -> list[Fault] | None:
    """With no schema named, a row is a terminal unless it has a ledger row's keys."""
    # The usual row is passed on sight, since making a `RunTerminal` costs more than parsing it.
    if (
        schema in (None, "terminal")
        and type(row) is dict
        and row.get("kind") in KINDS
        and row.get("source") in SOURCES
        and type(row.get("detail")) in _TEXT_OR_NULL
    ):
        return None
    if schema is None:
        is_ledger_row = (
            type(row) is dict and "kind" not in row and ("sealed" in row or "history" in row)
        )
        schema = "ledger-row" if is_ledger_row else "terminal"
    try:
        READERS[schema](row)
    except ContractError as error:
        if isinstance(row, Unreadable):
            return [Fault("", row.cause)]
        return explain(schema, row) or [Fault.from_error(error)]
    return list(_signs_of_loss(row)) if schema == "ledger-row" else None


def is_exported_run(row: object) -> TypeGuard[dict[str, Any]]:
    return type(row) is dict and "history" in row and "run_id" in row and "kind" not in row


def _signs_of_loss(row: Any) -> Iterator[Fault]:
    """What no ledger writes, and an import would pass over in silence."""
    for name in filter(row.get, ("usage", "own_usage")):
        usage, sums = row[name], Usage.from_dict(row[name])
        for kind in COUNTS:
            if usage.get(kind) not in (None, total := getattr(sums, kind)):
                cause = f"is {quote(usage[kind])}, but by_model adds up to {total}"
                yield Fault(f"{name}.{kind}", cause, usage[kind])
    if not is_exported_run(row):
        return
    stored, count = len(row.get("events") or ()), row.get("event_count") or 0
    if row.get("keep_events_ms") and stored < count:
        yield Fault("events", f"has {stored:,} of the {count:,} that event_count gives", stored)
    ids = Counter(request["id"] for request in row.get("requests") or ())
    for request_id in (each for each, times in ids.items() if times > 1):
        yield Fault("requests", f"the id {quote(request_id)} is there more than once", request_id)


class FieldHint:
    """Looks in the first rows that lack a key for the `--field` at which they would have it."""

    def __init__(self, schema: str | None) -> None:
        self.path: str | None = None
        self._schema = schema or "terminal"
        self._searches_left = _ROWS_SEARCHED

    def consider(self, row: object, faults: list[Fault]) -> None:
        lacks_a_key = any(fault.cause.startswith("missing") for fault in faults)
        if lacks_a_key and self._searches_left and not self.path:
            self._searches_left -= 1
            self.path = next(_fitting_fields(row, self._schema), None)


def _fitting_fields(value: object, schema: str, *path: str) -> Iterator[str]:
    """The paths that lead to an object with every key that the schema requires."""
    value = _unwrap(value)
    if isinstance(value, dict) and value.keys() >= required_keys(schema):
        yield ".".join(path)
    elif isinstance(value, dict | list) and len(path) < _DEPTH_SEARCHED:
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _fitting_fields(member, schema, *path, str(key))


class FieldCheck:
    """Checks what a dotted path reaches in a user's own rows, through JSON text on the way."""

    def __init__(self, path: str) -> None:
        self.found = 0
        self.empty = 0
        self._path = path
        self._keys = path.split(".") if path else []
        self._nearest: tuple[int, list[str]] = (-1, [])

    def __call__(self, value: Any, schema: str | None) -> list[Fault] | None:
        for depth, key in enumerate(self._keys):
            value = _unwrap(value)
            if isinstance(value, Unreadable):
                return [Fault(".".join(self._keys[:depth]), value.cause)]
            if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
                value = value[int(key)]
            elif isinstance(value, dict) and key in value:
                value = value[key]
            elif isinstance(value, dict) and (flat := ".".join(self._keys[depth:])) in value:
                value = value[flat]
                break
            elif value is None or isinstance(value, dict | list):
                if depth > self._nearest[0] and isinstance(value, dict):
                    self._nearest = (depth, list(value))
                self.empty += 1
                return None
            else:
                return [
                    Fault.from_error(
                        ContractError("not_an_object", ".".join(self._keys[:depth]) or "row", value)
                    )
                ]
        self.found += 1
        value = _unwrap(value)
        if value is None:  # A run that has not ended.
            self.empty += 1
            return None
        faults = check_row(value, schema) or []
        return [replace(fault, field=f"{self._path}.{fault.field}".strip(".")) for fault in faults]

    def why_not_found(self) -> str:
        depth, keys = self._nearest
        if not keys:
            return f"no row has the field {self._path}"
        hint = did_you_mean(self._keys[depth], keys)
        owner = ".".join(self._keys[:depth]) or "the first row"
        return f"no row has the field {self._path}{hint}; {owner} has {listed(keys)}"


def _unwrap(value: object) -> object:
    """Text that is not meant as JSON, such as "cancelled", stays text for the schema to name."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[", "null")):
        return parse_row(value)
    return value
