"""What LangChain tells of a call before it is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_OPENAI = ("openai-chat", "azure-openai-chat")
_HOSTED_TOOLS = ("web_search", "file_search", "code_interpreter", "image_generation", "mcp")


@dataclass(frozen=True, slots=True)
class Request:
    settings: Mapping[str, Any]  # The model's own, with those of this call.
    messages: list[Any]

    @property
    def is_openais(self) -> bool:
        return self.settings.get("_type") in _OPENAI

    @property
    def has_silent_tools(self) -> bool:
        """ChatOpenAI tells of a tool that the provider runs only when it has ended."""
        tools = self.settings.get("tools") or () if self.is_openais else ()
        kinds = (str(each.get("type")) for each in tools if isinstance(each, Mapping))
        return any(kind.startswith(_HOSTED_TOOLS) for kind in kinds)

    @property
    def loses_by_streaming(self) -> bool:
        """Several choices would be jumbled into one."""
        return self.settings.get("n") not in (None, 1)
