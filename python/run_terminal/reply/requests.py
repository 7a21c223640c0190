"""What a paused framework asks for, made fit for a run's requests. Nothing here fails the run."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..contract.errors import ContractError
from ..contract.json_value import MAX_VALUE, check_json, json_text, read_json
from ..contract.request import Request
from .listener import Listener
from .tools import ToolCall, as_id, as_json

Asked = Mapping[str, Any]

_NAMES = ("id", "tool_call_id", "tool", "kind")
_LENGTHS = (MAX_VALUE, 100_000, 10_000, 1000, 100)  # Of one value. All must share one limit.
_DEPTH = 2  # A value lies in a request, in a list.


def as_request(asked: Asked, tool: ToolCall | None) -> Request:
    """`tool` is the call that it names, if this reply has shown that."""
    known = {"tool": tool.name, "input": "".join(tool.pieces)} if tool else {}
    fields = {"id": ""} | known | {name: each for name, each in asked.items() if each is not None}
    if isinstance(arguments := fields.get("input"), str):
        with suppress(ContractError):
            check_json("input", value := read_json("input", arguments or "{}"))
            fields["input"] = value
    return {name: as_id(each) if name in _NAMES else as_json(each) for name, each in fields.items()}


def add_requests(listener: Listener, requests: list[Request]) -> None:
    """If they are too large together, the longest values are cut."""
    for length in _LENGTHS:
        with suppress(ContractError):
            return listener.request_input([_within(length, each) for each in requests])
    return listener.request_input([])


def _within(length: int, request: Request) -> Request:
    fit = dict(request)
    for name in request.keys() - _NAMES:
        value = request[name]
        text = value if isinstance(value, str) else json_text(value)
        if len(text) > length:
            fit |= {name: text[:length], "cut": True}
        elif name == "message" or _is_too_deep(value):
            fit[name] = text
    return fit


def _is_too_deep(value: object) -> bool:
    try:
        check_json("value", value, _DEPTH)
    except ContractError:
        return True
    return False
