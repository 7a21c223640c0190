"""The fields of a run's record, each with its form in JSON and in the ledger's columns."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

from ...contract.checks import (
    check_boolean,
    check_count,
    check_duration,
    check_id,
    check_optional_text,
    check_word,
)
from ...contract.errors import ContractError
from ...contract.json_value import json_text
from ...contract.outcome import check_unfinished_tools, read_retry_after
from ...contract.times import format_time, from_milliseconds, parse_time, to_milliseconds
from ...contract.usage import Usage
from .tags import check_tags

MAX_LEASE_MS = 365 * 24 * 60 * 60 * 1000
UNTIL_PRUNED_MS = 10**15  # For `keep_events_ms`.

DeliveryState = Literal["owed", "parked", "delivered", "discarded", "passed"]
DELIVERY_STATES: tuple[DeliveryState, ...] = get_args(DeliveryState)
RunPhase = Literal["queued", "working", "paused", "ending"]


def check_delivery(value: object) -> DeliveryState | None:
    return None if value is None else check_word("delivery", value, DELIVERY_STATES)


def to_lease_ms(name: str, seconds: float) -> int:
    return int(min(max(check_duration(name, seconds) * 1000, 1), MAX_LEASE_MS) + 0.5)


def _check_lease(name: str, value: Any) -> int:
    if type(value) not in (int, float) or not 1 <= value <= MAX_LEASE_MS or value % 1:
        raise ContractError("invalid_duration", name, value)
    return int(value)


def _same(value: object) -> object:
    return value


class Form(NamedTuple):
    from_json: Callable[[str, Any], object]  # It is given the field's name, for its errors.
    to_json: Callable[[Any], Any] = _same
    from_column: Callable[[Any], object] = _same
    to_column: Callable[[Any], object] = _same


class Field(NamedTuple):
    """JSON has a `nullable` one even if the run has not. Its `name` is also that of its column."""

    name: str
    form: Form
    presence: Literal["required", "nullable", "optional"]
    attribute: str
    column: str

    def is_set(self, value: object) -> bool:
        return value is not None if self.form in (_WAIT, _CALLS) else bool(value)


def _field(name: str, form: Form, presence: Any = "optional", **other_names: str) -> Field:
    return Field(name, form, presence, **({"attribute": name, "column": name} | other_names))


def _in_json(read: Callable[[Any], object], write: Callable[[Any], object]) -> Form:
    def from_column(text: str) -> object:
        return read(json.loads(text))

    return Form(lambda _, value: read(value), write, from_column, lambda v: json_text(write(v)))


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


_ID = Form(check_id)
# The rows of one commit share their times.
_TIME = Form(parse_time, format_time, lru_cache(256, True)(from_milliseconds), to_milliseconds)
_WAIT = Form(lambda _, ms: read_retry_after(ms), _milliseconds, read_retry_after, _milliseconds)
_CALLS = _in_json(check_unfinished_tools, lambda calls: [*calls])

FIELDS = (
    _field("created_at", _TIME, "required"),
    _field("started_at", _TIME, "nullable"),
    _field("updated_at", _TIME, "required"),
    _field("sealed_at", _TIME, "nullable"),
    _field("lease_ms", Form(_check_lease), "nullable"),
    _field("lease_expires_at", _TIME, "nullable"),
    _field("code", _ID),
    _field("parent", _ID),
    _field("tags", _in_json(check_tags, dict)),
    _field("delivery", Form(lambda _, state: check_delivery(state), from_column=check_delivery)),
    _field("attempts", Form(lambda name, count: check_count(name, count, 0))),
    _field("delivery_error", Form(check_optional_text)),
    _field("resumes", _ID),
    _field("owner", _ID),
    _field("phase", Form(lambda name, word: check_word(name, word, get_args(RunPhase)))),
    _field("last_active_at", _TIME),
    _field(
        "abandoned", Form(check_boolean, from_column=bool, to_column=int), column="is_abandoned"
    ),
    _field("erased_at", _TIME),
    _field("usage", _in_json(Usage.from_dict, Usage.to_dict)),
    _field("own_usage", _in_json(Usage.from_dict, Usage.to_dict)),
    _field("retry_after_ms", _WAIT, attribute="retry_after"),
    _field("work", _ID),
    _field("attempt", Form(check_count)),
    _field("replaced_by", _ID),
    _field("tools_begun", Form(check_count)),
    _field("unfinished_tools", _CALLS),
)
