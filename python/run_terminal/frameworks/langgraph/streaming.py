"""Which calls `follow` has LangChain stream. It leaves alone those that would lose by it."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

from ...reply.call import Call

T = TypeVar("T")

_OPENAI = ("openai-chat", "azure-openai-chat")
_HOSTED_TOOLS = ("web_search", "file_search", "code_interpreter", "image_generation", "mcp")

_call_to_stream = ContextVar[Call | None]("call_to_stream", default=None)


@dataclass(frozen=True, slots=True)
class Request:
    """What LangChain tells of a call before it is made."""

    settings: Mapping[str, Any]  # The model's own, with those of this call.
    messages: list[Any]

    @property
    def is_fake(self) -> bool:
        return "fake" in str(self.settings.get("_type"))

    @property
    def has_silent_tools(self) -> bool:
        """ChatOpenAI tells of a tool that the provider runs only when it has ended."""
        tools = self.settings.get("tools") or () if self.settings.get("_type") in _OPENAI else ()
        kinds = (str(each.get("type")) for each in tools if isinstance(each, Mapping))
        return any(kind.startswith(_HOSTED_TOOLS) for kind in kinds)

    @property
    def loses_by_streaming(self) -> bool:
        """Several choices would be jumbled into one."""
        return self.settings.get("n") not in (None, 1)

    @property
    def should_stream(self) -> bool:
        """A fake's stream drops its tool calls."""
        return not (self.is_fake or self.loses_by_streaming)


def stream_next(call: Call | None) -> None:
    """LangChain decides just after `on_chat_model_start`, in a copy of the same context."""
    _call_to_stream.set(call)


class _Taps:
    def tap_output_aiter(self, run_id: UUID, output: T) -> T:
        return output

    def tap_output_iter(self, run_id: UUID, output: T) -> T:
        return output


class AsksForStreams:
    """A model streams if a handler is an instance of the protocol that `_Taps` fulfils.

    One handler serves all the calls of a graph, so it passes for `_Taps` only where it should.
    """

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return _Taps if _is_asking() else type(self)

    def __getattr__(self, name: str) -> Any:
        return getattr(_Taps(), name) if _is_asking() else object.__getattribute__(self, name)


def _is_asking() -> bool:
    call = _call_to_stream.get()
    return call is not None and not call.has_ended
