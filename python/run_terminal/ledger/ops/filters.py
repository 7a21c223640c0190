"""The filters that select runs (LEDGER-11, QUERY-1, OPERATOR rules), as parameters for the SQL."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypedDict

from ...contract.checks import check_id, check_optional_id, check_optional_text, check_word
from ...contract.errors import ContractError
from ...contract.outcome import REASONS
from ...contract.terminal import STATUS_OF_KIND
from ...contract.text import storable
from ...contract.times import check_time, to_milliseconds
from ..model.fields import DeliveryState, check_delivery, to_lease_ms
from ..model.record import RunRecord
from ..model.tags import Tags, check_tags

STATUS_FILTERS = (*STATUS_OF_KIND.values(), "running")

Words = str | Sequence[str] | None  # A list selects the runs that have any of its words.

_IDS = ("run_id", "code", "parent", "owner", "model")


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
    run_id: str | None
    unfinished_tools: bool | None  # It has ended with a call that may have taken effect.


def filter_parameters(
    status: Words, key: str | None, since: datetime | None, others: RunFilters
) -> dict[str, Any]:
    for name in others:
        check_word("option", name, ("status", "key", "since", *RunFilters.__annotations__))
    sealed, tags = others.get("sealed"), check_tags(others.get("tags"))
    started, silent_for = others.get("started"), others.get("silent_for")
    detail = check_optional_text("detail", others.get("detail"))
    unfinished = others.get("unfinished_tools")
    return {
        "statuses": _words(status, lambda word: check_word("status", word, STATUS_FILTERS)),
        "reasons": _words(others.get("reason"), lambda word: check_word("reason", word, REASONS)),
        "endings": _words(others.get("ending"), lambda word: check_id("ending", word)),
        "key": check_optional_id("key", key),
        **{name: check_optional_id(name, others.get(name)) for name in _IDS},
        "detail": detail and re.sub("[ \r\n]", "", storable(detail)),
        "delivery": check_delivery(others.get("delivery")),
        "since": _time("since", since),
        **_upper_bound(_time("until", others.get("until")), others.get("before")),
        "sealed": None if sealed is None else int(sealed),
        "started": None if started is None else int(started),
        # Only a condition without a parameter can use the index of these few runs.
        "unfinished" if unfinished else "not_unfinished": None if unfinished is None else 1,
        "silent_ms": None if silent_for is None else to_lease_ms("silent_for", silent_for),
        "tags": [{"name": name, "value": value} for name, value in tags.items()] or None,
    }


def selection(parameters: dict[str, Any]) -> dict[str, Any]:
    """The parameters, with the `filters` for those that were given."""
    names = [name for name, value in parameters.items() if value is not None and name != "until_id"]
    tags, silent_ms = parameters["tags"], parameters["silent_ms"]
    is_open = parameters["sealed"] == 0 or silent_ms
    is_narrow = any(map(parameters.get, ("run_id", "key", "parent", "unfinished")))
    if parameters["delivery"] in ("owed", "parked") and not is_narrow:
        names.append(parameters["delivery"])
    elif is_open and (parameters["started"] or parameters["owner"] or silent_ms):
        names.append("leased")
    elif tags and not is_narrow:
        names.append("tag")
        parameters = parameters | {"tag_name": tags[0]["name"], "tag_value": tags[0]["value"]}
    return parameters | {"filters": " ".join(f"if_{name}" for name in names)}


def selection_of_tokens(parameters: dict[str, Any]) -> dict[str, Any]:
    """Like `selection`, but a run that lacks a tag or a key has that of its nearest ancestor."""
    key, tags = parameters["key"], parameters["tags"] or []
    given: dict[str, Any] = selection(parameters | {"key": None, "tags": None})
    given |= {"key": key, "tags": tags, "has_tags": int(bool(tags))}
    if key:
        given["filters"] += " if_under_key"
    elif tags and not parameters["parent"]:
        given["filters"] += " if_under_tag" if parameters["since"] is None else " if_tag_or_child"
        given |= {"tag_name": tags[0]["name"], "tag_value": tags[0]["value"]}
    return given


def _words(given: Words, check: Callable[[object], str]) -> list[str] | None:
    if given is None:
        return None
    return list(map(check, given if isinstance(given, list | tuple | set) else [given]))


def _upper_bound(until: int | None, before: RunRecord | None) -> dict[str, object]:
    if not isinstance(before, RunRecord | None):
        raise ContractError("not_a_record", "before", before, "a RunRecord")
    if before and (until is None or to_milliseconds(before.created_at) < until):
        return {"until": to_milliseconds(before.created_at), "until_id": before.run_id}
    return {"until": until, "until_id": ""}


def _time(field: str, given: datetime | None) -> int | None:
    return None if given is None else to_milliseconds(check_time(field, given))
