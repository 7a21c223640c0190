"""Follows one stream of an official client. OpenAI's and Anthropic's work alike."""

import asyncio
import inspect
import json
import re
import sys
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, suppress
from typing import Any, NamedTuple, TypeVar

from ..contract.complaint import read_field
from ..contract.finish_reason import classify_finish_reason
from ..reply.call import Call
from ..reply.reader import Flaw
from ..supervisor.run import Run
from .guard import following, wrong_argument

T = TypeVar("T")

_USAGE_OPTION = re.compile("stream_options|include_usage")
# Usage figures follow the finish reason, and a connection that is read to its end can be reused.
_LINGER_SECONDS = 1.0
_FINAL_RESULTS = ("get_final_completion", "get_final_response", "get_final_message")
_CODES = {
    "LengthFinishReasonError": "length_truncated",
    "ContentFilterFinishReasonError": "content_filtered",
    "TransportError": "provider_error",
    "JSONDecodeError": "provider_error",
}


class Client(NamedTuple):
    provider: str
    read: Callable[[Call, Any], None]
    expected: str


async def follow_stream(
    run: Run,
    given: Any,
    request: Mapping[str, Any] | None,
    client: Client,
    accept: Iterable[Flaw],
    model: str | None,
) -> Any:
    """With a `request`, `given` is the client's resource that is to stream it."""
    async with AsyncExitStack() as resources:
        if inspect.iscoroutine(given):
            resources.callback(given.close)  # A stopped run never awaits it.
        if request is not None:
            if not (isinstance(request, Mapping) and callable(getattr(given, "stream", None))):
                raise wrong_argument("stream", given, client.expected)
            model = request.get("model")
        with following(run, accept=accept, codes=_CODES) as reply, reply.begin_call(model) as call:
            call.provider, stream = client.provider, None
            try:
                stream = await _open(given, request, client, resources)
                last = await _read_to_the_end(stream, call, client.read)
            finally:
                call.asked_model = model or _asked_model(sys.exception(), stream, call)
        for name in _FINAL_RESULTS:
            if final_result := getattr(stream, name, None):
                # OpenAI's helpers raise for a flaw, though the caller has accepted it.
                is_flawed = classify_finish_reason(call.finish_reason)
                return (is_flawed and _snapshot(stream, last)) or await final_result()
    return call.whole_text()


async def asking_for_usage(create: Callable[..., Awaitable[T]], request: Mapping[str, Any]) -> T:
    """Chat Completions tells its usage only if asked, and a few servers refuse to be asked."""
    options = request.get("stream_options") or {}
    if "include_usage" not in options:
        try:
            return await create(**{**request, "stream_options": {**options, "include_usage": True}})
        except Exception as error:
            said = f"{error} {read_field(error, 'body')}"
            if not (read_field(error, "status_code") == 422 or _USAGE_OPTION.search(said)):
                raise
    return await create(**request)


async def _open(
    given: Any, request: Mapping[str, Any] | None, client: Client, resources: AsyncExitStack
) -> AsyncIterable[Any]:
    async def enter(source: Any) -> AsyncIterable[Any]:
        stream = await source if inspect.isawaitable(source) else source
        if hasattr(stream, "__aenter__"):
            stream = await resources.enter_async_context(stream)
        if not isinstance(stream, AsyncIterable):
            raise wrong_argument("stream", stream, client.expected)
        return stream

    if request is None:
        return await enter(given)
    request = {name: value for name, value in request.items() if name != "stream"}
    if client.provider == "openai" and "messages" in request:
        return await asking_for_usage(lambda **body: enter(given.stream(**body)), request)
    return await enter(given.stream(**request))


def _asked_model(error: BaseException | None, stream: object, call: Call) -> str | None:
    """It is in the body that was sent, which is worth parsing only if the call has gone wrong."""
    if error or not call.finish_reason:
        for owner in (read_field(stream, "response"), error):
            with suppress(TypeError, ValueError, LookupError):
                model = json.loads(read_field(read_field(owner, "request"), "content"))["model"]
                return model if isinstance(model, str) else None
    return None


async def _read_to_the_end(
    stream: AsyncIterable[Any], call: Call, read: Callable[[Call, Any], None]
) -> object:
    """Gives the last chunk."""
    lingering, chunk = asyncio.timeout(None), None
    try:
        async with lingering:
            async for chunk in stream:
                read(call, chunk)
                if call.finish_reason and lingering.when() is None:
                    call.begin_tool(lingering)  # This silence is no stall.
                    lingering.reschedule(asyncio.get_running_loop().time() + _LINGER_SECONDS)
    except TimeoutError:
        if not lingering.expired():
            raise
    return chunk


def _snapshot(stream: object, last: object) -> object:
    return getattr(stream, "current_completion_snapshot", None) or getattr(last, "response", None)
