"""`follow` for a stream of Anthropic's client."""

from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Mapping
from typing import Any, Protocol, TypeVar, overload

from ..reply.chunks import read_anthropic_messages
from ..reply.reader import Flaw
from ..supervisor.run import Run
from .clients import Client, follow_stream
from .guard import needing

with needing(__name__, "anthropic"):
    import anthropic  # noqa: F401

Message = TypeVar("Message", covariant=True)

_EXPECTED = (
    "a stream from AsyncAnthropic, such as client.messages.stream(...), or a resource and a request"
)


class _MessageStream(Protocol[Message]):
    async def get_final_message(self) -> Message: ...


class _Manager(Protocol[Message]):
    async def __aenter__(self) -> _MessageStream[Message]: ...


class _Resource(Protocol[Message]):
    @property
    def stream(self) -> Callable[..., _Manager[Message]]: ...


@overload
async def follow(
    run: Run, stream: _Resource[Message], request: Mapping[str, Any], *, accept: Iterable[Flaw] = ()
) -> Message: ...
@overload
async def follow(
    run: Run, stream: _Manager[Message], *, accept: Iterable[Flaw] = (), model: str | None = None
) -> Message: ...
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
    """Streams the `request` through a resource, and gives its final message.

    Without one, gives the final message of a `.stream(...)`, or the text of a `.create(...)`.
    """
    client = Client("anthropic", read_anthropic_messages, _EXPECTED)
    return await follow_stream(run, stream, request, client, accept, model)
