"""Follows one stream of an official client. OpenAI's and Anthropic's work alike."""

import asyncio
import inspect
from collections.abc import AsyncIterable, Callable, Iterable
from contextlib import AsyncExitStack
from typing import Any

from ..contract.finish_reason import classify_finish_reason
from ..reply.call import Call
from ..reply.reader import Flaw
from ..supervisor.run import Run
from .guard import following, wrong_argument

# Usage figures follow the finish reason, and a connection that is read to its end can be reused.
_LINGER_SECONDS = 1.0
_FINAL_RESULTS = ("get_final_completion", "get_final_response", "get_final_message")
_CODES = {
    "LengthFinishReasonError": "length_truncated",
    "ContentFilterFinishReasonError": "content_filtered",
    "TransportError": "provider_error",
    "JSONDecodeError": "provider_error",
}


async def follow_stream(
    run: Run, given: Any, read: Callable[[Call, Any], None], expected: str, accept: Iterable[Flaw]
) -> Any:
    async with AsyncExitStack() as resources:
        if inspect.iscoroutine(given):
            resources.callback(given.close)  # A stopped run never awaits it.
        with following(run, accept=accept, codes=_CODES) as reply, reply.begin_call() as call:
            stream = await given if inspect.isawaitable(given) else given
            if hasattr(stream, "__aenter__"):
                stream = await resources.enter_async_context(stream)
            if not isinstance(stream, AsyncIterable):
                raise wrong_argument("stream", stream, expected)
            last = await _read_to_the_end(stream, call, read)
        for name in _FINAL_RESULTS:
            if final_result := getattr(stream, name, None):
                # OpenAI's helpers raise for a flaw, though the caller has accepted it.
                is_flawed = classify_finish_reason(call.finish_reason)
                return (is_flawed and _snapshot(stream, last)) or await final_result()
    return call.whole_text()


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
