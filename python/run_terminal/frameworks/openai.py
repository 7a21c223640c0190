"""`follow` for a stream of OpenAI's client: Chat Completions or Responses."""

from collections.abc import AsyncIterable, Awaitable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar, overload

from ..reply.call import Call
from ..reply.chunks import read_chat_completions, read_responses
from ..reply.reader import Flaw
from ..supervisor.run import Run
from .clients import follow_stream
from .guard import needing

with needing(__name__, "openai"):
    import openai  # noqa: F401

if TYPE_CHECKING:
    from openai.lib.streaming.chat import AsyncChatCompletionStream as ChatStream
    from openai.lib.streaming.chat import AsyncChatCompletionStreamManager as ChatManager
    from openai.lib.streaming.responses import AsyncResponseStream as ResponseStream
    from openai.lib.streaming.responses import AsyncResponseStreamManager as ResponseManager
    from openai.types.chat import ParsedChatCompletion
    from openai.types.responses import ParsedResponse

T = TypeVar("T")

_EXPECTED = "a stream from AsyncOpenAI, such as client.responses.create(..., stream=True)"


@overload
async def follow(
    run: Run, stream: "ChatManager[T] | ChatStream[T]", *, accept: Iterable[Flaw] = ()
) -> "ParsedChatCompletion[T]": ...
@overload
async def follow(
    run: Run, stream: "ResponseManager[T] | ResponseStream[T]", *, accept: Iterable[Flaw] = ()
) -> "ParsedResponse[T]": ...
@overload
async def follow(
    run: Run,
    stream: AsyncIterable[Any] | Awaitable[AsyncIterable[Any]],
    *,
    accept: Iterable[Flaw] = (),
) -> str: ...
async def follow(run: Run, stream: Any, *, accept: Iterable[Flaw] = ()) -> Any:
    """Gives the final result of a `.stream(...)`, or the text of a `.create(..., stream=True)`."""
    return await follow_stream(run, stream, _read, _EXPECTED, accept)


def _read(call: Call, event: Any) -> None:
    if "choices" in getattr(event, "__dict__", ()):  # `hasattr` is slow to say no.
        read_chat_completions(call, event)
    elif (kind := getattr(event, "type", "")) == "chunk":
        read_chat_completions(call, event.chunk)
    elif kind == "error" or kind.startswith("response."):  # The others only repeat a chunk.
        read_responses(call, event)
