"""Follows one stream of an official client. OpenAI's and Anthropic's work alike."""

import asyncio
import inspect
from collections.abc import AsyncIterable, Callable
from contextlib import AsyncExitStack
from typing import Any

from ..reply.reader import Call
from ..supervisor.run import Run
from .following import following, wrong_argument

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
    run: Run, given: Any, read: Callable[[Call, Any], None], expected: str
) -> Any:
    async with AsyncExitStack() as resources:
        if inspect.iscoroutine(given):
            resources.callback(given.close)  # A stopped run never awaits it.
        with following(run, _CODES) as reply:
            stream = await given if inspect.isawaitable(given) else given
            if hasattr(stream, "__aenter__"):
                stream = await resources.enter_async_context(stream)
            if not isinstance(stream, AsyncIterable):
                raise wrong_argument("stream", stream, expected)
            call = reply.begin_call()
            await _read_to_the_end(stream, call, read)
        for name in _FINAL_RESULTS:
            if final_result := getattr(stream, name, None):
                return await final_result()
    return call.whole_text()


async def _read_to_the_end(
    stream: AsyncIterable[Any], call: Call, read: Callable[[Call, Any], None]
) -> None:
    lingering = asyncio.timeout(None)
    try:
        async with lingering:
            async for chunk in stream:
                read(call, chunk)
                if call.finish_reason and lingering.when() is None:
                    call.reply.begin_tool(lingering)  # This silence is no stall.
                    lingering.reschedule(asyncio.get_running_loop().time() + _LINGER_SECONDS)
    except TimeoutError:
        if not lingering.expired():
            raise
    call.end()
