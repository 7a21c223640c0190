"""A reader's `agent.py` that needs no framework, so that both bots can share a chat."""

from openai import AsyncOpenAI

from run_terminal.frameworks.openai import follow

client = AsyncOpenAI()


async def reply(run):
    messages = []
    for turn in await run.history():
        messages.append({"role": "user", "content": turn.input})
        if turn.outcome and turn.outcome.output:
            messages.append({"role": "assistant", "content": turn.outcome.output})
    stream = client.chat.completions.create(model="small", messages=messages, stream=True)
    return await follow(run, stream)
