"""Tells a `Call` what one of LangChain's chat models says, in chunks or as a whole message."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from uuid import UUID

from langchain_core.messages.ai import UsageMetadata, add_usage

from ...contract.complaint import read_field
from ...contract.finish_reason import classify_finish_reason
from ...reply.call import Call
from ...reply.chunks import (
    account_of,
    read_anthropics_usage,
    read_approval_request,
    read_citation,
    read_iterations,
)
from ...reply.errors import ProviderError, provider_error
from .internals import Wishes, anthropics_event
from .request import Request

# Each provider's package has its own name for it.
_FINISH_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_TELLING_KEYS = frozenset((*_FINISH_KEYS, "model_name", "prompt_feedback", "usage"))
# For an error in a stream of the Responses API, ChatOpenAI raises a ValueError with only a text.
_CODE_IN_TEXT = re.compile(r"ResponseError\(code='(\w+)'|([a-z]+(?:_[a-z]+)+): ")
_EMPTY_STREAM = ("No generations found in stream.", "No generation chunks were returned")


class ModelCall:
    def __init__(self, run_id: UUID, call: Call, request: Request) -> None:
        self._wishes = Wishes(run_id, call, stream=not request.loses_by_streaming)
        self.call, self.request = call, request
        self.tool_ids: list[str] = []
        self._has_raw_usage = self._has_last_chunk = self._is_answering = self._is_held = False
        self._has_silent_tools = request.has_silent_tools
        self._tool_chunks: list[Any] = []
        self._hosted_ids: dict[object, str] = {}
        self._usage: UsageMetadata | None = None
        self._hold(request.loses_by_streaming or self._has_silent_tools)

    def read_chunk(self, generation: Any) -> None:
        self._wishes.has_chunks, chunk = True, generation.message
        if chunk.response_metadata.get("model_provider") == "anthropic":
            self._read_raw_usage(anthropics_event.get())
        has_text = self._read(chunk)
        if generation.generation_info:
            self._read_metadata(generation.generation_info)
        if self._is_held or self._has_silent_tools:
            self._hold(self._has_silent_tools and not has_text)
        if getattr(chunk, "tool_call_chunks", None):
            self._tool_chunks.append(chunk)
            self._is_answering = True
            self.call.progress()
        elif not self._is_answering:
            # ChatOpenAI empties chunks of reasoning. After the answer begins, they are keep-alives.
            self.call.progress()
        if getattr(chunk, "chunk_position", None) == "last":
            self._end_the_stream(is_models_own_mark=has_text)

    def end(self, message: Any) -> None:
        if not self._wishes.has_chunks:
            usage = getattr(message, "usage_metadata", None) or {}
            if usage.get("total_cost") == 0:  # The mark of LangChain's cache.
                self.call.cached()
            self._read(message)
            self._read_tools(message, raw={})
            self.call.finish(self.call.finish_reason or "stop")  # A whole message was not cut off.
        elif not self._has_last_chunk:  # The model streamed by itself, as ChatOllama always does.
            self._read_metadata(message.response_metadata)
            self._end_the_stream(is_models_own_mark=False)
        self.call.end()

    def fail(self, error: BaseException) -> None:
        if not isinstance(error, Exception):
            self.call.abandon()
            return
        if type(error) is ValueError:
            if found := _CODE_IN_TEXT.match(str(error)):
                error = provider_error({"code": found[1] or found[2]}, str(error))
            elif str(error) in _EMPTY_STREAM:
                error = ProviderError(str(error))
        self.call.fail(error)
        self.call.end(raising=False)

    def _end_the_stream(self, *, is_models_own_mark: bool) -> None:
        """A broken call ends here. By `on_llm_end` it would be in the model's cache, as whole."""
        call, tools = self.call, self._tool_chunks
        self._has_last_chunk = True
        if is_models_own_mark:
            call.finish(call.finish_reason or "stop")
        is_in_doubt = not call.finish_reason
        if tools:
            merged = tools[0] + tools[1:]
            raw = {each["id"]: each["args"] or "{}" for each in merged.tool_call_chunks}
            self._read_tools(merged, raw)
            if classify_finish_reason(call.finish_reason):
                is_in_doubt = True
            elif name := next(_passed_off_as_whole(merged), None):
                call.fail(ProviderError(f"the arguments for the tool {name} are not whole"))
                is_in_doubt = True
        if is_in_doubt:
            call.end()

    def _read(self, message: Any) -> bool:
        """Gives whether it has text."""
        call, content, extras = self.call, message.content, message.additional_kwargs
        if isinstance(content, str):
            text = content
            if extras:
                call.reasoning(extras.get("reasoning_content"))
            call.text(text)
        elif (
            len(content) == 1
            and isinstance(content[0], dict)
            and content[0].get("type") == "text"
            and not (content[0].get("annotations") or content[0].get("citations"))
        ):
            call.text(text := content[0].get("text", ""))
        else:
            text = "".join(map(self._read_block, message.content_blocks))
        if extras:
            call.refusal(extras.get("refusal"))
            if "function_call" in extras or "audio" in extras:
                call.content()
        if not _TELLING_KEYS.isdisjoint(message.response_metadata):
            self._read_metadata(message.response_metadata)
        if usage := getattr(message, "usage_metadata", None):
            self._count(usage)
        if text:
            self._is_answering = True
        return bool(text)

    def _read_block(self, block: Mapping[str, Any]) -> str:
        """Gives its text."""
        call = self.call
        call.progress()
        match block:
            case {"type": "text", "text": str(text)}:
                call.text(text)
                for each in block.get("annotations") or ():
                    read_citation(call, each)
                return text
            case {"type": "reasoning"}:
                call.reasoning(block.get("reasoning"))
            case {"type": "refusal"}:
                call.refusal(block.get("refusal"))
            case {"type": "image" | "audio" | "video" | "file"}:
                kind = block.get("mime_type") or "application/octet-stream"
                inline = block.get("base64") and f"data:{kind};base64,{block['base64']}"
                call.file(block.get("url") or inline or "", block.get("mime_type"))
            case {"type": "server_tool_call", "id": id, "name": name}:
                call.tool_call(id, name, block.get("args", {}))
                call.begin_tool(id)
            case {"type": "server_tool_call_chunk"}:
                index, piece = block.get("index"), block.get("args") or ""
                id = self._hosted_ids.setdefault(index, block.get("id") or "")
                call.tool_piece(id, piece, id=id, name=block.get("name") or "")
                if block.get("id") or piece.endswith("}"):
                    call.begin_tool(id)
            case {"type": "server_tool_result", "tool_call_id": id, "status": "error"}:
                failure = (block.get("extras") or {}).get("error") or block.get("output")
                call.end_tool(id, error=account_of(failure) or "the tool failed")
            case {"type": "server_tool_result", "tool_call_id": id}:
                call.end_tool(id, block.get("output"))
            case {"value": {"type": "mcp_approval_request"} as item}:
                call.content()
                read_approval_request(call, item)
        return ""

    def _read_metadata(self, metadata: Mapping[str, Any]) -> None:
        call, normalized = self.call, metadata.get("normalized_finish_reason")
        call.model = metadata.get("model_name")
        read_iterations(call, read_field(metadata.get("usage"), "iterations"))
        if read_field(metadata.get("prompt_feedback"), "block_reason"):  # Gemini gives no reply.
            call.finish("content_filter")
        why_incomplete = (metadata.get("incomplete_details") or {}).get("reason")
        reason = why_incomplete or next(filter(None, map(metadata.get, _FINISH_KEYS)), None)
        call.finish(reason and str(reason), normalized)
        if normalized == "refusal" and not classify_finish_reason(call.finish_reason):
            call.finish(normalized)  # ChatOpenAI drops the words of a streamed refusal.

    def _read_tools(self, message: Any, raw: Mapping[str | None, str]) -> None:
        """LangChain runs no invalid call, so only in a faulty reply is one of any weight."""
        tools = list(getattr(message, "tool_calls", ()))
        if classify_finish_reason(self.call.finish_reason):
            tools += getattr(message, "invalid_tool_calls", ())
        for tool in tools:
            self.tool_ids.append(tool["id"])
            self.call.tool_call(tool["id"], tool["name"], raw.get(tool["id"], tool["args"]))

    def _read_raw_usage(self, event: Any) -> None:
        """ChatAnthropic keeps back the input's count until the end, and drops the iterations."""
        if read_field(event, "type") in ("message_start", "message_delta"):
            self._has_raw_usage = True
            read_anthropics_usage(self.call, event)

    def _count(self, usage: UsageMetadata) -> None:
        """LangChain adds up the chunks' counts, but ChatOpenAI's are running totals."""
        if self._has_raw_usage:
            return
        if earlier := self._usage:
            repeats_the_input = usage["input_tokens"] == earlier["input_tokens"] > 0
            is_a_total = repeats_the_input or (self.request.is_openais and usage["input_tokens"])
            usage = usage if is_a_total else add_usage(earlier, usage)
        self._usage = usage
        given, made = usage.get("input_token_details"), usage.get("output_token_details")
        self.call.usage(
            input_tokens=usage.get("input_tokens"),
            output_tokens=usage.get("output_tokens"),
            total_tokens=usage.get("total_tokens"),
            cache_read_tokens=_part(given, "cache_read"),
            cache_write_tokens=_part(given, "cache_creation") or _part(given, "ephemeral"),
            reasoning_tokens=_part(made, "reasoning"),
        )

    def _hold(self, is_held: bool) -> None:
        """Silence is no stall where the model may be at work and LangChain cannot say so."""
        if is_held != self._is_held:
            self._is_held = is_held
            if is_held:
                self.call.begin_tool("silence")
            else:
                self.call.end_tool("silence")


def _part(details: Mapping[str, Any] | None, kind: str) -> int:
    """A key may also name a tier of service or a cache's lifetime, as `flex_cache_read` does."""
    return sum(count or 0 for key, count in (details or {}).items() if kind in key)


def _passed_off_as_whole(merged: Any) -> Iterator[str]:
    """The tools whose arguments LangChain has finished by guessing, and would run."""
    known_invalid = [each["args"] for each in merged.invalid_tool_calls]
    for tool in merged.tool_call_chunks:
        try:
            json.loads(tool["args"] or "{}", strict=False)
        except ValueError:
            if tool["args"] not in known_invalid:
                yield tool["name"] or "unknown"
