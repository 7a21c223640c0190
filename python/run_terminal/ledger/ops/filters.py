"""The filters that select runs (LEDGER-11, QUERY-1), as parameters for the SQL."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypedDict

from ...contract.checks import check_optional_id, check_word
from ...contract.outcome import REASONS
from ...contract.terminal import STATUS_OF_KIND
from ...contract.times import check_time, to_milliseconds
from ..model.record import DeliveryState, check_delivery
from ..model.tags import Tags, check_tags

STATUS_FILTERS = (*STATUS_OF_KIND.values(), "running")

Words = str | Sequence[str] | None  # Several words select the runs that have any of them.

_FOR_EVER = 2**53 - 1


class RunFilters(TypedDict, total=False):
    """The filters beyond `status`, `key` and `since`."""

    sealed: bool | None
    until: datetime | None
    reason: Words
    code: str | None
    tags: Tags | None
    parent: str | None
    delivery: DeliveryState | None


def filter_parameters(
    status: Words, key: str | None, since: datetime | None, others: RunFilters
) -> dict[str, Any]:
    for name in others:
        check_word("option", name, ("status", "key", "since", *RunFilters.__annotations__))
    sealed, tags = others.get("sealed"), check_tags(others.get("tags"))
    return {
        "statuses": _words("status", status, STATUS_FILTERS),
        "reasons": _words("reason", others.get("reason"), REASONS),
        "key": check_optional_id("key", key),
        "code": check_optional_id("code", others.get("code")),
        "parent": check_optional_id("parent", others.get("parent")),
        "delivery": check_delivery(others.get("delivery")),
        "since": _time("since", since, -_FOR_EVER),
        "until": _time("until", others.get("until"), _FOR_EVER),
        "until_id": "",
        "sealed": None if sealed is None else int(sealed),
        "tags": [{"name": name, "value": value} for name, value in tags.items()] or None,
    }


def way_in(parameters: dict[str, Any], otherwise: str = "by_time") -> tuple[str, dict[str, Any]]:
    """The block that reaches these runs through the narrowest index, and the parameters for it."""
    ways = {
        "by_open_key": parameters["key"] and parameters["sealed"] == 0,
        "by_key": parameters["key"],
        "by_parent": parameters["parent"],
        "by_parked": parameters["delivery"] == "parked",
        "by_tag": parameters["tags"],
        "by_code": parameters["code"],
        "by_time": parameters["since"] > -_FOR_EVER,
    }
    way = next((block for block, applies in ways.items() if applies), otherwise)
    tag = parameters["tags"][0] if way == "by_tag" else {}
    return way, parameters | {f"tag_{part}": text for part, text in tag.items()}


def _words(field: str, given: Words, allowed: tuple[str, ...]) -> list[str] | None:
    words = given if isinstance(given, list | tuple | set) else [] if given is None else [given]
    return [check_word(field, word, allowed) for word in words] or None


def _time(field: str, given: datetime | None, otherwise: int) -> int:
    return otherwise if given is None else to_milliseconds(check_time(field, given))
