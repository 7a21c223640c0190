"""What `follow` adds to a bare loop over the same stream of an official client."""

import asyncio
from collections.abc import Iterator
from functools import partial
from typing import Any

from openai import AsyncOpenAI

from run_terminal import Run, Supervisor
from run_terminal.frameworks.openai import follow
from tests.support.provider import Provider

from .figures import Figure, Stores
from .measuring import ask_node, in_turns

CHUNKS = 10_000


def measure(_: Stores) -> Iterator[Figure]:
    with Provider() as provider:
        for api in ("chat", "responses"):
            python = in_turns(
                *(partial(_read, provider.url, api, how) for how in (_follow, _loop)), rounds=3
            )
            node = ask_node("following.mjs", provider.url, api, CHUNKS)
            for language, (ours, bare) in (("Python", python), ("Node", node)):
                what = f"{language}: `follow`, {CHUNKS:,} chunks of `{api}`"
                yield Figure(what, "s", ours, bare, at_most=1.3)


def _read(url: str, api: str, how: Any) -> None:
    async def main() -> None:
        messages: Any = [{"role": "user", "content": f"count {CHUNKS}"}]
        async with AsyncOpenAI(base_url=url, api_key="none") as client:
            if api == "chat":
                stream = client.chat.completions.create(model="m", messages=messages, stream=True)
            else:
                stream = client.responses.create(model="m", input=messages, stream=True)
            assert len(await how(await stream)) > CHUNKS

    asyncio.run(main())


async def _follow(stream: Any) -> str:
    async def work(run: Run) -> str:
        return await follow(run, stream)

    return (await Supervisor().run(work, idle_timeout=60)).output or ""


async def _loop(stream: Any) -> str:
    pieces = []
    async for chunk in stream:
        if hasattr(chunk, "choices"):
            for choice in chunk.choices:
                pieces.append(choice.delta.content or "")
        elif chunk.type == "response.output_text.delta":
            pieces.append(chunk.delta)
    return "".join(pieces)
