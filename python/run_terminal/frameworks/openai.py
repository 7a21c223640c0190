"""`follow` for a stream of OpenAI's client: Chat Completions or Responses."""

from collections.abc import AsyncIterable, Awaitable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, overload

from ..reply.call import Call
from ..reply.chunks import read_chat_completions, read_responses
from ..reply.reader import Flaw
from ..supervisor.run import Run
from .clients import Client, follow_stream
from .guard import needing

with needing(__name__, "openai"):
    import openai  # noqa: F401

if TYPE_CHECKING:
    from openai.lib.streaming.chat import AsyncChatCompletionStream as ChatStream
    from openai.lib.streaming.chat import AsyncChatCompletionStreamManager as ChatManager
    from openai.lib.streaming.responses import AsyncResponseStream as ResponseStream
    from openai.lib.streaming.responses import AsyncResponseStreamManager as ResponseManager
    from openai.resources.chat import AsyncCompletions
    from openai.resources.responses import AsyncResponses
    from openai.types.chat import ParsedChatCompletion
    from openai.types.responses import ParsedResponse

T = TypeVar("T")

_EXPECTED = (
    "a stream from AsyncOpenAI, such as client.responses.create(..., stream=True), "
    "or a resource and a request"
)


@overload
async def follow(
    run: Run, stream: "AsyncCompletions", request: Mapping[str, Any], *, accept: Iterable[Flaw] = ()
) -> "ParsedChatCompletion[Any]": ...
@overload
async def follow(
    run: Run, stream: "AsyncResponses", request: Mapping[str, Any], *, accept: Iterable[Flaw] = ()
) -> "ParsedResponse[Any]": ...
@overload
async def follow(
    run: Run,
    stream: "ChatManager[T] | ChatStream[T]",
    *,
    accept: Iterable[Flaw] = (),
    model: str | None = None,
) -> "ParsedChatCompletion[T]": ...
@overload
async def follow(
    run: Run,
    stream: "ResponseManager[T] | ResponseStream[T]",
    *,
    accept: Iterable[Flaw] = (),
    model: str | None = None,
) -> "ParsedResponse[T]": ...
@overload
async def follow(
    run: Run,
    stream: AsyncIterable[Any] | Awaitable[AsyncIterable[Any]],
    *,
    accept: Iterable[Flaw] = (),
    model: str | None = None,
) -> str: ...
async def follow(
    run: Run,
    stream: Any,
    request: Mapping[str, Any] | None = None,
    *,
    accept: Iterable[Flaw] = (),
    model: str | None = None,
) -> Any:
    """Streams the `request` through a resource, asks for its usage and gives its final result.

    Without one, gives the final result of a `.stream(...)`, or the text of a `.create(...)`.
    """
    client = Client("openai", _read, _EXPECTED)
    return await follow_stream(run, stream, request, client, accept, model)


def _read(call: Call, event: Any) -> None:
    if "choices" in getattr(event, "__dict__", ()):  # `hasattr` is slow to say no.
        read_chat_completions(call, event)
    elif (kind := getattr(event, "type", "")) == "chunk":
        read_chat_completions(call, event.chunk)
    elif kind == "error" or kind.startswith("response."):  # The others only repeat a chunk.
        read_responses(call, event)
