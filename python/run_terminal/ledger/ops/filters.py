"""The filters that select runs (LEDGER-11, QUERY-1, OPERATOR rules), as parameters for the SQL."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypedDict

from ...contract.checks import check_id, check_optional_id, check_optional_text, check_word
from ...contract.errors import ContractError
from ...contract.outcome import REASONS
from ...contract.terminal import STATUS_OF_KIND
from ...contract.text import storable
from ...contract.times import check_time, to_milliseconds
from ..model.record import DeliveryState, RunRecord, check_delivery, to_lease_ms
from ..model.tags import Tags, check_tags

STATUS_FILTERS = (*STATUS_OF_KIND.values(), "running")

Words = str | Sequence[str] | None  # A list selects the runs that have any of its words.

_FOR_EVER = 2**53 - 1
_IDS = ("code", "parent", "owner", "model")


class RunFilters(TypedDict, total=False):
    """The filters beyond `status`, `key` and `since`."""

    sealed: bool | None
    until: datetime | None
    reason: Words
    code: str | None
    tags: Tags | None
    parent: str | None
    delivery: DeliveryState | None
    ending: Words
    detail: str | None
    owner: str | None
    model: str | None
    started: bool | None
    silent_for: float | None  # Seconds.
    before: RunRecord | None


def filter_parameters(
    status: Words, key: str | None, since: datetime | None, others: RunFilters
) -> dict[str, Any]:
    for name in others:
        check_word("option", name, ("status", "key", "since", *RunFilters.__annotations__))
    sealed, tags = others.get("sealed"), check_tags(others.get("tags"))
    started, silent_for = others.get("started"), others.get("silent_for")
    detail = check_optional_text("detail", others.get("detail"))
    return {
        "statuses": _words(status, lambda word: check_word("status", word, STATUS_FILTERS)),
        "reasons": _words(others.get("reason"), lambda word: check_word("reason", word, REASONS)),
        "endings": _words(others.get("ending"), lambda word: check_id("ending", word)),
        "key": check_optional_id("key", key),
        **{name: check_optional_id(name, others.get(name)) for name in _IDS},
        "detail": detail and storable(detail),
        "delivery": check_delivery(others.get("delivery")),
        "since": _time("since", since, -_FOR_EVER),
        **_upper_bound(_time("until", others.get("until"), _FOR_EVER), others.get("before")),
        "sealed": None if sealed is None else int(sealed),
        "started": None if started is None else int(started),
        "silent_ms": None if silent_for is None else to_lease_ms("silent_for", silent_for),
        "tags": [{"name": name, "value": value} for name, value in tags.items()] or None,
    }


def way_in(parameters: dict[str, Any], otherwise: str = "by_time") -> tuple[str, dict[str, Any]]:
    """The block that reaches these runs through the narrowest index, and the parameters for it."""
    is_open = parameters["sealed"] == 0 or parameters["silent_ms"]
    has_started = parameters["started"] or parameters["owner"] or parameters["silent_ms"]
    ways = {
        "by_open_key": parameters["key"] and is_open,
        "by_key": parameters["key"],
        "by_parent": parameters["parent"],
        "by_parked": parameters["delivery"] == "parked",
        "by_due": parameters["delivery"] == "owed" and parameters["sealed"],
        "by_lease": is_open and has_started,
        "by_tag": parameters["tags"],
        "by_code": parameters["code"],
        "by_time": parameters["since"] > -_FOR_EVER,
    }
    way = next((block for block, applies in ways.items() if applies), otherwise)
    tag = parameters["tags"][0] if way == "by_tag" else {}
    return way, parameters | {f"tag_{part}": text for part, text in tag.items()}


def _words(given: Words, check: Callable[[object], str]) -> list[str] | None:
    if given is None:
        return None
    return list(map(check, given if isinstance(given, list | tuple | set) else [given]))


def _upper_bound(until: int, before: RunRecord | None) -> dict[str, object]:
    if not isinstance(before, RunRecord | None):
        raise ContractError("not_a_record", "before", before, "a RunRecord")
    bounds = [
        (until, ""),
        *([(to_milliseconds(before.created_at), before.run_id)] if before else []),
    ]
    return dict(zip(("until", "until_id"), min(bounds), strict=True))


def _time(field: str, given: datetime | None, otherwise: int) -> int:
    return otherwise if given is None else to_milliseconds(check_time(field, given))
