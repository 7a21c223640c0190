"""Follows each request of the first argument with an official client, and prints the result."""

import asyncio
import json
import sys
from functools import partial

from anthropic import AsyncAnthropic
from openai import AsyncOpenAI

from run_terminal import Supervisor
from run_terminal.frameworks import anthropic, openai


async def work(api, form, request, run):
    client = (AsyncAnthropic if api == "messages" else AsyncOpenAI)(max_retries=0)
    follow = (anthropic if api == "messages" else openai).follow
    async with client:
        resource = getattr(client.chat if api == "completions" else client, api)
        if form == "request":
            await follow(run, resource, request)
        else:
            await follow(run, resource.create(**request, stream=True))


async def main():
    for api, form, request in json.loads(sys.argv[1]):
        handle = Supervisor().start(partial(work, api, form, request))
        events = []
        async for event in handle.events():
            events.append(event.to_dict())
            if events[-1].get("text") == "Stop me":
                await handle.stop()
        print(json.dumps({"outcome": (await handle.outcome()).to_dict(), "events": events[:-1]}))


asyncio.run(main())
