"""The loop that the manual builds from the kit."""

import re
from functools import cache
from pathlib import Path

from openai import AsyncOpenAI

PAGE = (Path(__file__).parents[3] / "docs/other-frameworks.md").read_text()
[SOURCE] = re.findall(r"^```python own_loop\.py\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
EXAMPLE = {}
exec(compile(SOURCE, "own_loop.py", "exec"), EXAMPLE)


@cache
def client_at(url):
    return AsyncOpenAI(base_url=f"{url}/v1", api_key="none")


async def answer(run, setting):
    async def perform(call):
        return await setting.act(call["name"], call["id"], call["input"]["order"])

    client, asks = client_at(setting.url), {"refund"}
    return await EXAMPLE["follow"](run, client, {"model": setting.model}, perform, asks)
