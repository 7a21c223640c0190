"""`follow` for a stream of Anthropic's client."""

from collections.abc import AsyncIterable, Awaitable, Iterable
from typing import Any, Protocol, TypeVar, overload

from ..reply.chunks import read_anthropic_messages
from ..reply.reader import Flaw
from ..supervisor.run import Run
from .clients import follow_stream
from .guard import needing

with needing(__name__, "anthropic"):
    import anthropic  # noqa: F401

Message = TypeVar("Message", covariant=True)

_EXPECTED = "a stream from AsyncAnthropic, such as client.messages.stream(...)"


class _MessageStream(Protocol[Message]):
    async def get_final_message(self) -> Message: ...


class _Manager(Protocol[Message]):
    async def __aenter__(self) -> _MessageStream[Message]: ...


@overload
async def follow(
    run: Run, stream: _Manager[Message], *, accept: Iterable[Flaw] = ()
) -> Message: ...
@overload
async def follow(
    run: Run,
    stream: AsyncIterable[Any] | Awaitable[AsyncIterable[Any]],
    *,
    accept: Iterable[Flaw] = (),
) -> str: ...
async def follow(run: Run, stream: Any, *, accept: Iterable[Flaw] = ()) -> Any:
    """Gives the final message of a `.stream(...)`, or the text of a `.create(..., stream=True)`."""
    return await follow_stream(run, stream, read_anthropic_messages, _EXPECTED, accept)
