"""Reads providers' raw chunks into a `Call` (CHUNK rules).

A chunk is parsed JSON, or an official client's object for it. Servers that only imitate a provider
leave fields out or give them other types, so nothing here relies on a field's presence or type.
"""

from typing import Any

from .errors import ProviderError
from .reader import Call

_CHAT_CONTENT = ("tool_calls", "function_call", "audio", "images")
_HOSTED_CALLS = (
    "web_search_call",
    "file_search_call",
    "code_interpreter_call",
    "image_generation_call",
    "mcp_call",
)


def read_chat_completions(call: Call, given: object) -> None:
    chunk = _fields(given)
    if "error" in chunk or "x_groq" in chunk:
        _read_error(call, chunk.get("error"), _field(chunk.get("x_groq"), "error"))
    for choice in map(_fields, _items(chunk.get("choices"))):
        if (index := choice.get("index")) in (0, None) and index is not False:
            _read_chat_delta(call, _fields(choice.get("delta")))
            if "error" in choice:
                _read_error(call, choice["error"])
            if choice.get("finish_reason"):
                call.finish(_text(choice, "finish_reason"))


def _read_chat_delta(call: Call, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if value is None or not _says_something(value):
            continue
        if name == "content" and isinstance(value, str):
            call.text(value)
        elif name == "content":
            for part in _items(value):
                is_text = _field(part, "type") == "text"
                call.text(_text(part, "text")) if is_text else call.progress()
        elif name == "refusal":
            call.refusal(_text(fields, "refusal"))
        elif name in _CHAT_CONTENT:
            call.content()
        elif name != "role":
            call.progress()


def read_responses(call: Call, event: object) -> None:
    match kind := _text(event, "type"):
        case "response.output_text.delta":
            call.text(_text(event, "delta"))
        case "response.refusal.delta":
            call.refusal(_text(event, "delta"))
        case "response.output_item.added" | "response.output_item.done":
            _read_item(call, _field(event, "item"), is_done=kind.endswith("done"))
        case "response.completed":
            call.finish("completed")
        case "response.incomplete":
            details = _field(_field(event, "response"), "incomplete_details")
            call.finish(_text(details, "reason") or "incomplete")
        case "response.failed":
            _read_error(call, _field(_field(event, "response"), "error"), "the response failed")
        case "error":
            _read_error(call, _field(event, "error"), event)
        case _ if kind.endswith(".delta"):
            call.progress()


def _read_item(call: Call, item: object, *, is_done: bool) -> None:
    kind = _text(item, "type")
    call.progress() if kind in ("message", "reasoning") else call.content()
    if kind in _HOSTED_CALLS:
        (call.reply.end_tool if is_done else call.reply.begin_tool)(_text(item, "id"))
    elif kind == "mcp_approval_request":
        call.reply.listener.request_input()


def read_anthropic_messages(call: Call, event: object) -> None:
    match _text(event, "type"):
        case "content_block_delta":
            delta = _field(event, "delta")
            is_text = _field(delta, "type") == "text_delta"
            call.text(_text(delta, "text")) if is_text else call.progress()
        case "content_block_start":
            _read_block(call, _field(event, "content_block"))
        case "message_delta":
            call.finish(_text(_field(event, "delta"), "stop_reason"))
        case "error":
            _read_error(call, _field(event, "error"), event)


def _read_block(call: Call, block: object) -> None:
    kind = _text(block, "type")
    if kind == "text":
        call.text(_text(block, "text"))
        return
    call.content() if kind.endswith("tool_use") else call.progress()
    if kind.endswith("_tool_use"):  # The provider runs it itself.
        call.reply.begin_tool(_text(block, "id"))
    elif kind.endswith("_tool_result"):
        call.reply.end_tool(_text(block, "tool_use_id"))


def _read_error(call: Call, *places: object) -> None:
    for error in filter(_says_something, places):
        message = error if isinstance(error, str) else _text(error, "message")
        call.fail(ProviderError(message or "the stream reported an error"))


def _says_something(value: object) -> bool:
    return bool(value) and not isinstance(value, int | float)


def _fields(owner: Any) -> dict[str, Any]:
    """A client's object is read as a mapping, since it is slow to say that it lacks a field."""
    if isinstance(owner, dict):
        return owner
    declared, extra = getattr(owner, "__dict__", {}), getattr(owner, "__pydantic_extra__", None)
    return declared | extra if extra else declared


def _field(owner: object, name: str) -> Any:
    return _fields(owner).get(name)


def _text(owner: object, name: str) -> str:
    return value if isinstance(value := _field(owner, name), str) else ""


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
