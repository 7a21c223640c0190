"""Checked by mypy, never run: each `follow` gives its framework's own type."""

from typing import assert_type

import agents
from anthropic import AsyncAnthropic
from openai import AsyncOpenAI
from pydantic_ai import Agent

from run_terminal import Run
from run_terminal.frameworks import anthropic, openai, openai_agents, pydantic_ai


async def work(run: Run, client: AsyncOpenAI, claude: AsyncAnthropic) -> None:
    assert_type((await pydantic_ai.follow(run, Agent(output_type=int), "Hi")).output, int)
    assert_type((await pydantic_ai.follow(run, Agent(), "Hi", output_type=int)).output, int)
    assert_type(await openai_agents.follow(run, agents.Agent("a"), ""), agents.RunResultStreaming)
    assert_type(await openai.follow(run, client.responses.create(stream=True)), str)
    response = await openai.follow(run, client.responses.stream(model="m", input="Hi"))
    assert_type(response.output_text, str)
    assert_type((await openai.follow(run, client.responses, {"model": "m"})).output_text, str)
    assert_type((await openai.follow(run, client.chat.completions, {"model": "m"})).id, str)
    assert_type((await anthropic.follow(run, claude.messages, {"model": "m"})).id, str)
    stream = claude.messages.stream(model="m", messages=[], max_tokens=1)
    assert_type((await anthropic.follow(run, stream)).id, str)
