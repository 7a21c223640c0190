"""Reads providers' raw chunks into a `Call` (CHUNK rules).

A chunk is parsed JSON, or an official client's object for it. Servers that only imitate a provider
leave fields out or give them other types, so nothing here relies on a field's presence or type.
"""

from typing import Any
from weakref import WeakKeyDictionary

from .call import Call
from .errors import provider_error
from .tools import as_json_text

_CHAT_REASONING = ("reasoning_content", "reasoning")
_HOSTED_CALLS = (
    "web_search_call",
    "file_search_call",
    "code_interpreter_call",
    "image_generation_call",
    "mcp_call",
)
# Blocks follow each other, and those who imitate Converse do not number them.
_latest_tools = WeakKeyDictionary[Call, str]()


def read_chat_completions(call: Call, given: object) -> None:
    chunk = _fields(given)
    if "error" in chunk or "x_groq" in chunk:
        _read_error(call, chunk.get("error"), _field(chunk.get("x_groq"), "error"))
    usage = chunk.get("usage")
    if "x_groq" in chunk and not _says_something(usage):
        usage = _field(chunk["x_groq"], "usage")
    if _says_something(usage):
        _read_openai_usage(call, chunk, usage, "prompt", "completion")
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
                if _field(part, "type") == "text":
                    call.text(_text(part, "text"))
                else:
                    call.progress()
        elif name == "refusal":
            call.refusal(_text(fields, "refusal"))
        elif name in ("tool_calls", "function_call"):
            call.content()
            for each in _items(value) if name == "tool_calls" else [{"function": value}]:
                _read_chat_tool(call, each)
        elif name in ("audio", "images"):
            call.content()
            for each in _items(value):
                call.file(_text(_field(each, "image_url"), "url"))
        elif name == "annotations":
            call.progress()
            for each in _items(value):
                read_citation(call, _field(each, "url_citation"))
        elif name in _CHAT_REASONING:
            is_a_copy = name == "reasoning" and _text(fields, "reasoning_content")
            call.reasoning("" if is_a_copy else _text(fields, name))
        elif name != "role":
            call.progress()


def read_citation(call: Call, citation: object) -> None:
    """Every provider gives a page that is cited a `url` and a `title`."""
    call.source(_text(citation, "url"), _text(citation, "title"))


def _read_chat_tool(call: Call, given: object) -> None:
    index, id, function = _field(given, "index"), _text(given, "id"), _field(given, "function")
    key = index if type(index) is int else id
    call.tool_piece(key, _text(function, "arguments"), id=id, name=_text(function, "name"))


def _read_openai_usage(call: Call, owner: object, usage: object, into: str, out: str) -> None:
    cache = _field(usage, f"{into}_tokens_details")
    input, output, total = (_field(usage, f"{each}_tokens") for each in (into, out, "total"))
    if type(input) is type(output) is type(total) is int:
        output = max(output, total - input)  # Some servers count reasoning only in the total.
    call.model = _text(owner, "model") or call.model
    call.usage(
        input_tokens=input,
        output_tokens=output,
        cache_read_tokens=_field(cache, "cached_tokens"),
        cache_write_tokens=_field(cache, "cache_write_tokens"),
        reasoning_tokens=_field(_field(usage, f"{out}_tokens_details"), "reasoning_tokens"),
    )


def read_responses(call: Call, event: object) -> None:
    match kind := _text(event, "type"):
        case "response.output_text.delta":
            call.text(_text(event, "delta"))
        case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
            call.reasoning(_text(event, "delta"))
        case "response.output_text.annotation.added":
            read_citation(call, _field(event, "annotation"))
        case "response.refusal.delta":
            call.refusal(_text(event, "delta"))
        case "response.output_item.added" | "response.output_item.done":
            _read_item(call, _field(event, "item"), is_done=kind.endswith("done"))
        case "response.completed" | "response.incomplete" | "response.failed":
            _read_response(call, kind.removeprefix("response."), _field(event, "response"))
        case "error":
            _read_error(call, _field(event, "error"), event)
        case _ if kind.endswith(".delta"):
            call.progress()


def _read_response(call: Call, status: str, response: object) -> None:
    _read_openai_usage(call, response, _field(response, "usage"), "input", "output")
    if status == "failed":
        _read_error(call, _field(response, "error"), "the response failed")
    else:
        why = _field(response, "incomplete_details") if status == "incomplete" else None
        call.finish(_text(why, "reason") or status)


def _read_item(call: Call, item: object, *, is_done: bool) -> None:
    kind, id = _text(item, "type"), _text(item, "call_id") or _text(item, "id")
    name = _text(item, "name") or kind.removesuffix("_call")
    if kind in ("message", "reasoning"):
        call.progress()
    else:
        call.content()
    if kind in _HOSTED_CALLS:
        stated = (_text(item, "arguments"), _field(item, "action"))
        call.tool_call(id, name, next(filter(_says_something, stated), {}))
        if is_done:
            call.end_tool(id, _field(item, "output"), _text(item, "error") or None)
            if kind == "image_generation_call" and (picture := _text(item, "result")):
                call.file(f"data:image/{_text(item, 'output_format') or 'png'};base64,{picture}")
        else:
            call.begin_tool(id)
    elif kind == "mcp_approval_request":
        read_approval_request(call, item)
    elif _text(item, "call_id") and kind.endswith("_call"):
        given = (_field(item, each) for each in ("arguments", "input", "action", "operation"))
        call.tool_call(id, name, next(filter(_says_something, given), ""))


def read_approval_request(call: Call, item: object) -> None:
    """The provider makes the tool call only once it is approved, so there is none to name."""
    tool = {"tool": _text(item, "name"), "input": _text(item, "arguments")}
    call.request_input([{"id": _text(item, "id"), **tool}])


def read_anthropic_messages(call: Call, event: object) -> None:
    match _text(event, "type"):
        case "content_block_delta":
            _read_block_delta(call, _index(event), _field(event, "delta"))
        case "content_block_start":
            _read_block(call, _index(event), _field(event, "content_block"))
        case "content_block_stop":
            call.end_tool_call(_index(event))
        case "message_start":  # When code calls a tool, this is the whole message.
            message = _field(event, "message")
            call.model = _text(message, "model") or call.model
            for at, block in enumerate(_items(_field(message, "content"))):
                _read_block(call, -1 - at, block)
                call.end_tool_call(-1 - at)
            _read_stop(call, _text(message, "stop_reason"), _field(message, "usage"))
        case "message_delta":
            _read_stop(call, _text(_field(event, "delta"), "stop_reason"), _field(event, "usage"))
        case "error":
            _read_error(call, _field(event, "error"), event)


def _read_block(call: Call, index: int, block: object) -> None:
    kind, id = _text(block, "type"), _text(block, "id")
    if kind == "text":
        call.text(_text(block, "text"))
    elif kind.endswith("tool_use"):
        input = _field(block, "input")
        arguments = as_json_text(input) if _says_something(input) else ""
        call.tool_piece(index, arguments, id=id, name=_text(block, "name"))
        if kind != "tool_use":  # The provider runs it itself.
            call.begin_tool(id)
    else:
        call.reasoning(_text(block, "thinking"))
        if kind.endswith("_tool_result"):
            call.end_tool(_text(block, "tool_use_id"), _field(block, "content"))


def _read_block_delta(call: Call, index: int, delta: object) -> None:
    if (kind := _text(delta, "type")) == "text_delta":
        call.text(_text(delta, "text"))
    elif kind == "input_json_delta":
        call.tool_piece(index, _text(delta, "partial_json"))
    else:
        call.reasoning(_text(delta, "thinking"))
    if kind == "citations_delta":
        read_citation(call, _field(delta, "citation"))


def _read_stop(call: Call, reason: str, usage: object) -> None:
    call.finish(reason)
    # The totals leave out what a compaction took.
    parts = [each for each in _items(_field(usage, "iterations")) if _is_a_compaction(each)]

    def total(name: str) -> int | None:
        counts = [count for each in (usage, *parts) if type(count := _field(each, name)) is int]
        return sum(counts) if counts else None

    call.usage(
        uncached_input_tokens=total("input_tokens"),
        output_tokens=total("output_tokens") if reason else None,
        cache_read_tokens=total("cache_read_input_tokens"),
        cache_write_tokens=total("cache_creation_input_tokens"),
        reasoning_tokens=_field(_field(usage, "output_tokens_details"), "thinking_tokens"),
    )


def _is_a_compaction(iteration: object) -> bool:
    return _text(iteration, "type") == "compaction"


def read_converse_stream(call: Call, event: object) -> None:
    """Amazon Bedrock's format, which Strands uses for every model."""
    fields = _fields(event)
    begun = fields.get("contentBlockStart")
    if begun and (tool := _fields(_field(_field(begun, "start"), "toolUse"))):
        id = _latest_tools[call] = _text(tool, "toolUseId")
        call.tool_piece(id, id=id, name=_text(tool, "name"))
    if delta := _fields(_field(fields.get("contentBlockDelta"), "delta")):
        if "text" in delta:
            call.text(_text(delta, "text"))
        elif "toolUse" in delta:
            call.tool_piece(_latest_tools.get(call, ""), _text(delta["toolUse"], "input"))
        elif "image" in delta:
            call.content()
        else:
            call.reasoning(_text(delta.get("reasoningContent"), "text"))
    if "messageStop" in fields:
        call.finish(_text(fields["messageStop"], "stopReason"))
    if call.finish_reason:
        _read_converse_usage(call, _field(fields.get("metadata"), "usage"))


def _read_converse_usage(call: Call, usage: object) -> None:
    input, output, total = (_field(usage, f"{each}Tokens") for each in ("input", "output", "total"))
    if type(input) is type(output) is type(total) is int:
        input = max(input, total - output)  # Bedrock counts the cache only in the total.
    call.usage(
        input_tokens=input,
        output_tokens=output,
        cache_read_tokens=_field(usage, "cacheReadInputTokens"),
        cache_write_tokens=_field(usage, "cacheWriteInputTokens"),
    )


def _read_error(call: Call, *places: object) -> None:
    for error in filter(_says_something, places):
        message = error if isinstance(error, str) else _text(error, "message")
        call.fail(provider_error(error, message or "the stream reported an error"))


def _index(event: object) -> int:
    return index if type(index := _field(event, "index")) is int else 0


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
