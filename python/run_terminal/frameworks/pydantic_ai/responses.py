"""Reads one response of a pydantic-ai model into a `Call`."""

from typing import Any

from pydantic_ai import ModelResponse, messages
from pydantic_ai.models import StreamedResponse

from ...contract.thrown import type_names
from ...reply.call import Call
from ...reply.chunks import read_anthropics_usage, read_citation
from ...reply.tools import as_id
from ..hosted_tools import failure_in
from .internals import mend_the_counting, overhear

# `TestModel` and `FunctionModel` have no provider that could give a finish reason.
_TEST_PROVIDERS = (None, "test", "function")
# OpenAI gives the arguments of these only with their results, too late to tell of a long wait.
_TOLD_LATE = ("web_search", "file_search", "image_generation")


class ResponseReader:
    def __init__(self, call: Call) -> None:
        self.call = call
        self._provider_tools: dict[int, str] = {}  # Their ids, by their parts' indexes.
        self._stream_types: list[str] = []
        self._unchecked: list[str] = []
        self._has_raw_usage = self._is_recovered = False

    @property
    def has_a_stream(self) -> bool:
        return bool(self._stream_types)

    def begin_stream(self, stream: StreamedResponse) -> None:
        self._stream_types = type_names(stream)
        self.call.model = stream.model_name
        mend_the_counting(stream)
        overhear(stream, "_map_message_start", self._read_raw_usage)
        overhear(stream, "_map_message_delta", self._read_raw_usage)
        overhear(stream, "_map_tool_use_failed", self._note_recovery)

    def read_event(self, event: object) -> None:
        if isinstance(event, messages.PartStartEvent):
            self._read_part(event.index, event.part)
        elif isinstance(event, messages.PartDeltaEvent):
            match event.delta:
                case messages.TextPartDelta() as delta:
                    self.call.text(delta.content_delta)
                case messages.ThinkingPartDelta() as delta:
                    self.call.reasoning(delta.content_delta)
                case messages.ToolCallPartDelta() as delta if event.index in self._provider_tools:
                    self._read_arguments(self._provider_tools[event.index], delta.args_delta)
                case _:
                    self.call.progress()

    def read_whole(self, response: ModelResponse) -> None:
        for index, part in enumerate(response.parts):
            self._read_part(index, part)
        self.read_end(response)

    def read_end(self, response: ModelResponse) -> None:
        call, details, usage = self.call, response.provider_details or {}, response.usage
        for part in response.tool_calls:
            call.tool_call(part.tool_call_id, part.tool_name, _arguments_of(part))
            call.hold_tool(part.tool_call_id)
            self._unchecked.append(part.tool_call_id)
        for each in response.parts:
            _read_sources(call, each)
        call.refusal(details.get("refusal"))
        is_groqs_error = (response.provider_name, response.finish_reason) == ("groq", "error")
        if self._is_recovered or (is_groqs_error and not details):
            call.finish("stop")  # The model wrote a wrong call, and the framework will tell it so.
        elif response.state == "suspended":  # The framework will ask for the rest.
            call.finish("pause_turn")
        elif details.get("finish_reason"):
            call.finish(details["finish_reason"], response.finish_reason)
        elif not self._stream_types or response.provider_name in _TEST_PROVIDERS:
            call.finish(response.finish_reason or "stop")
        elif details.get("refusal") or "OpenAIStreamedResponse" not in self._stream_types:
            call.finish(response.finish_reason)  # That class makes one up if none came.
        call.model = response.model_name
        if not self._has_raw_usage:
            call.usage(
                input_tokens=usage.input_tokens,
                output_tokens=usage.output_tokens,
                cache_read_tokens=usage.cache_read_tokens,
                cache_write_tokens=usage.cache_write_tokens,
                reasoning_tokens=usage.output_reasoning_tokens,
            )

    def release_tools(self, refused: set[str]) -> None:
        """A client runs a call as soon as it is shown, unless it is told that it was refused."""
        unchecked, self._unchecked = self._unchecked, []
        for id in unchecked:
            note = {"type": "tool-input-error", "toolCallId": as_id(id)}
            self.call.release_tool(id, note if id in refused else None)

    def _read_raw_usage(self, event: object) -> None:
        """The framework has no event for Anthropic's first counts, and drops its iterations."""
        self._has_raw_usage = True
        read_anthropics_usage(self.call, event)

    def _note_recovery(self, _: object) -> None:
        self._is_recovered = True

    def _read_part(self, index: int, part: object) -> None:
        match part:
            case messages.TextPart():
                self.call.text(part.content)
            case messages.ThinkingPart():
                self.call.reasoning(part.content)
            case messages.NativeToolCallPart():
                self._provider_tools[index] = part.tool_call_id
                is_openais = "OpenAIResponsesStreamedResponse" in self._stream_types
                so_far = part.args or ("{}" if is_openais and part.tool_name in _TOLD_LATE else "")
                self.call.tool_call(part.tool_call_id, part.tool_name, so_far)
                self.call.begin_tool(part.tool_call_id)
            case messages.NativeToolReturnPart():
                self.call.end_tool(part.tool_call_id, *result_of(part))
            case messages.FilePart():
                self.call.file(part.content.data_uri, part.content.media_type)
            case messages.SpeechPart():
                self.call.content()
            case _:
                self.call.progress()

    def _read_arguments(self, id: str, more: str | dict[str, Any] | None) -> None:
        if isinstance(more, dict):
            self.call.tool_call(id, "", more)
        else:
            self.call.tool_piece(id, more or "")
        if isinstance(more, dict) or (more or "").endswith("}"):
            self.call.begin_tool(id)  # This tells of it, if the arguments are now whole.


def result_of(part: messages.BaseToolReturnPart[Any, Any]) -> tuple[object, object]:
    """Its output, and its error."""
    if part.outcome == "success":
        is_hosted = isinstance(part, messages.NativeToolReturnPart)
        return part.content, failure_in(part.content) if is_hosted else None
    return None, part.model_response_str(wrap_if_error=False)


def _read_sources(call: Call, part: object) -> None:
    """The framework has no part for a source. It keeps them as each provider gives them."""
    found: object = None
    if isinstance(part, messages.TextPart):
        found = (part.provider_details or {}).get("annotations")
    elif isinstance(part, messages.NativeToolReturnPart) and part.tool_name == "web_search":
        found = part.content.get("sources") if isinstance(part.content, dict) else part.content
    for each in found if isinstance(found, list) else ():
        is_googles = isinstance(each, dict) and "uri" in each
        read_citation(call, each | {"url": each["uri"]} if is_googles else each)


def _arguments_of(part: messages.ToolCallPart) -> object:
    return "" if part.args is None else part.args
