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
# The items of Responses that are calls of tools. One of any other type may be of either side.
_CLIENTS_CALLS = (
    *("function_call", "custom_tool_call", "computer_call"),
    *("local_shell_call", "shell_call", "apply_patch_call"),
)
_HOSTED_CALLS = ("clock_call", "program")
_SPEECH = ("message", "reasoning", "mcp_approval_request", "")
_ACCOUNTS_OF_A_FAILURE = ("message", "error_message", "text", "content", "error_code", "code")
_SIDE_ITERATIONS = ("compaction", "advisor_message")
# Blocks follow each other, and neither those who imitate Converse nor a tool search number them.
_latest_tools = WeakKeyDictionary[Call, str]()


def read_chat_completions(call: Call, given: object) -> None:
    chunk = _fields(given)
    if "error" in chunk or "x_groq" in chunk:
        _read_error(call, chunk.get("error"), _field(chunk.get("x_groq"), "error"))
    if (model := chunk.get("model")) != call.model and isinstance(model, str):
        call.model = model
    usage = chunk.get("usage")
    if "x_groq" in chunk and not _says_something(usage):
        usage = _field(chunk["x_groq"], "usage")
    if _says_something(usage):
        _read_openai_usage(call, usage, "prompt", "completion")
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
                _read_chat_part(call, part)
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


def _read_chat_part(call: Call, part: object) -> None:
    kind = _text(part, "type")
    if kind == "text":
        call.text(_text(part, "text"))
    elif kind in ("thinking", "reasoning"):  # Mistral's, and Databricks'.
        pieces = _items(_field(part, "thinking")) + _items(_field(part, "summary"))
        said = _text(part, kind) or _text(part, "text")
        call.reasoning(said or "".join(_text(each, "text") for each in pieces))
    else:
        call.progress()
        call.refusal(_text(part, "refusal"))


def read_citation(call: Call, citation: object) -> None:
    """Every provider gives a page that is cited a `url` and a `title`."""
    call.source(_text(citation, "url"), _text(citation, "title"))


def _read_chat_tool(call: Call, given: object) -> None:
    index, id, function = _field(given, "index"), _text(given, "id"), _field(given, "function")
    key = index if type(index) is int else id
    call.tool_piece(key, _text(function, "arguments"), id=id, name=_text(function, "name"))


def _read_openai_usage(call: Call, usage: object, into: str, out: str) -> None:
    cache = _field(usage, f"{into}_tokens_details")
    call.usage(
        input_tokens=_field(usage, f"{into}_tokens"),
        output_tokens=_field(usage, f"{out}_tokens"),
        total_tokens=_field(usage, "total_tokens"),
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
        case "response.mcp_call_arguments.done":
            _begin_hosted_tool(call, _text(event, "item_id"), "", _text(event, "arguments"))
        case "response.code_interpreter_call_code.done":
            _begin_hosted_tool(call, _text(event, "item_id"), "", _input_of(event))
        case "response.compaction.compacting":
            call.progress()
            call.working(True)
        case "response.created":
            call.model = _text(_field(event, "response"), "model")
        case "response.completed" | "response.incomplete" | "response.failed":
            _read_response(call, kind.removeprefix("response."), _field(event, "response"))
        case "error":
            _read_error(call, _field(event, "error"), event)
        case _ if kind.endswith(".delta"):
            call.progress()


def _read_response(call: Call, status: str, response: object) -> None:
    call.model = _text(response, "model")
    _read_openai_usage(call, _field(response, "usage"), "input", "output")
    if status == "failed":
        _read_error(call, _field(response, "error"), "the response failed")
    else:
        why = _field(response, "incomplete_details") if status == "incomplete" else None
        call.finish(_text(why, "reason") or status)


def _read_item(call: Call, item: object, *, is_done: bool) -> None:
    kind, call_id = _text(item, "type"), _text(item, "call_id")
    if kind in ("message", "reasoning"):
        call.progress()
    else:
        call.content()
    call.working(not (is_done or kind in _SPEECH or _is_the_clients(item)))
    if kind == "mcp_approval_request":
        read_approval_request(call, item)
    elif kind.endswith("_call") or kind in _HOSTED_CALLS:
        _read_tool_item(call, item, is_done=is_done)
    elif kind.endswith("_output") and is_done:
        call.end_tool(call_id or _latest_tools.get(call, ""), *_result_of(item))


def _read_tool_item(call: Call, item: object, *, is_done: bool) -> None:
    kind, call_id, input = _text(item, "type"), _text(item, "call_id"), _input_of(item)
    id, name = call_id or _text(item, "id"), _text(item, "name") or kind.removesuffix("_call")
    if _is_the_clients(item):
        call.tool_call(id, name, input)
    elif not (call_id or _text(item, "execution")):  # The item has its own result.
        if is_done:
            call.tool_call(id, name, input)
            call.end_tool(id, *_result_of(item))
        else:  # Only a picture's input is not still to come.
            _begin_hosted_tool(call, id, name, {} if kind == "image_generation_call" else input)
        if is_done and kind == "image_generation_call" and (picture := _text(item, "result")):
            call.file(f"data:image/{_text(item, 'output_format') or 'png'};base64,{picture}")
    elif is_done and _is_hosted(item):
        _latest_tools[call] = id
        _begin_hosted_tool(call, id, name, input or {})
    else:
        call.tool_call(id, name, input)
        call.working(True)


def _begin_hosted_tool(call: Call, id: str, name: str, input: object) -> None:
    if id or name:
        call.tool_call(id, name, input)
        call.begin_tool(id)


def _is_hosted(item: object) -> bool:
    environment = _text(_field(item, "environment"), "type")
    is_remote = _text(item, "execution") == "server" or environment not in ("", "local")
    return is_remote or _text(item, "type") in _HOSTED_CALLS


def _is_the_clients(item: object) -> bool:
    is_local = _text(item, "execution") == "client" or _text(item, "type") in _CLIENTS_CALLS
    return is_local and not _is_hosted(item)


def _input_of(item: object) -> object:
    """Empty text, if it is still to come."""
    for name in ("arguments", "input", "action", "operation", "code", "queries"):
        if _says_something(value := _field(item, name)):
            if name == "arguments" and value == "{}" and _text(item, "type") == "mcp_call":
                break
            return {name: value} if name in ("code", "queries") else value
    return ""


def _result_of(item: object) -> tuple[object, str | None]:
    """Its output and its error. A picture is no output, but a file."""
    error = _field(item, "error")
    if _says_something(error) or _text(item, "status") in ("failed", "incomplete"):
        return None, account_of(error) or "the tool failed"
    if _text(item, "type") == "image_generation_call":
        return None, None
    given = (_field(item, name) for name in ("output", "outputs", "results", "result", "tools"))
    return next((each for each in given if each is not None), None), None


def account_of(failure: object, depth: int = 5) -> str:
    """The words in a tool's failure, which MCP nests in lists and objects."""
    if isinstance(failure, str):
        return failure
    if not depth:
        return ""
    if isinstance(failure, list):
        return "\n".join(filter(None, (account_of(each, depth - 1) for each in failure)))
    inner = filter(_says_something, (_field(failure, name) for name in _ACCOUNTS_OF_A_FAILURE))
    return account_of(next(inner, ""), depth - 1)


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
            _end_block(call, _index(event))
        case "message_start":  # When code calls a tool, this is the whole message.
            message = _field(event, "message")
            call.model = _text(message, "model")
            for at, block in enumerate(_items(_field(message, "content"))):
                _read_block(call, -1 - at, block)
                _end_block(call, -1 - at)
            _read_stop(call, _text(message, "stop_reason"), _field(message, "usage"))
        case "message_delta":
            _read_message_delta(call, event)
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
            content = _field(block, "content")
            is_error = _field(block, "is_error") is True or _text(content, "type").endswith(
                "_error"
            )
            error = (account_of(content) or "the tool failed") if is_error else None
            call.end_tool(_text(block, "tool_use_id"), content, error)
        elif kind and not kind.endswith("thinking"):
            call.working(True)


def _end_block(call: Call, index: int) -> None:
    call.working(False)
    call.end_tool_call(index)


def _read_block_delta(call: Call, index: int, delta: object) -> None:
    if (kind := _text(delta, "type")) == "text_delta":
        call.text(_text(delta, "text"))
    elif kind == "input_json_delta":
        call.tool_piece(index, _text(delta, "partial_json"))
    else:
        call.reasoning(_text(delta, "thinking"))
    if kind == "citations_delta":
        read_citation(call, _field(delta, "citation"))


def read_anthropics_usage(call: Call, event: object) -> None:
    """Of a `message_start` or a `message_delta`, whose content a framework gives by itself."""
    _read_message_delta(call, _field(event, "message") or event)


def _read_message_delta(call: Call, event: object) -> None:
    _read_stop(call, _text(_field(event, "delta"), "stop_reason"), _field(event, "usage"))


def _read_stop(call: Call, reason: str, usage: object) -> None:
    counts = _anthropics_counts(usage)
    call.usage(**(counts if reason else counts | {"output_tokens": None}))
    read_iterations(call, _field(usage, "iterations"))
    call.finish(reason)


def read_iterations(call: Call, iterations: object) -> None:
    """Anthropic's. Its totals leave out a compaction, an advisor and a model that has declined."""
    counted = [each for each in _items(iterations) if _text(each, "type")]
    side = [each for each in counted if _text(each, "type") in _SIDE_ITERATIONS]
    own = [each for each in counted if _text(each, "type") not in _SIDE_ITERATIONS]
    if counted:
        parts = (_anthropics_counts(each) | {"model": _text(each, "model")} for each in side + own)
        call.iterations(parts, beside_usage=not own)


def _anthropics_counts(usage: object) -> dict[str, object]:
    return {
        "uncached_input_tokens": _field(usage, "input_tokens"),
        "output_tokens": _field(usage, "output_tokens"),
        "cache_read_tokens": _field(usage, "cache_read_input_tokens"),
        "cache_write_tokens": _field(usage, "cache_creation_input_tokens"),
        "reasoning_tokens": _field(_field(usage, "output_tokens_details"), "thinking_tokens"),
    }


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
