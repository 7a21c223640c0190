"""The work of the suite `sending`: sender.py store TARGET, send PIECES or show TURNS"""

import asyncio
import json
import sys
import time
import tracemalloc
from collections.abc import AsyncIterable
from typing import Any

from run_terminal import Run, Supervisor, open_ledger, to_messages, to_sse


async def store(target: str) -> None:
    """Each token is read before the next comes, so each is stored by itself."""

    async def work(run: Run) -> None:
        pieces = supervisor.handle(run.run_id).stream()
        for _ in range(1000):
            run.emit("word ")
            await anext(pieces)

    with open_ledger(target, durable=False) as ledger:
        supervisor = Supervisor(ledger, keep_events=600)
        assert (await supervisor.run(work)).output == "word " * 1000


async def seconds_to_read(reading: AsyncIterable[object]) -> float:
    began = time.process_time()
    async for _ in reading:
        pass
    return time.process_time() - began


async def send(pieces: str) -> None:
    async def work(run: Run) -> None:
        for _ in range(int(pieces)):
            run.emit("word ")

    handle, figures = Supervisor().start(work), {}
    assert (await handle.outcome()).succeeded
    for protocol in ("ai-sdk", "ag-ui", "events"):
        rounds = [
            [await seconds_to_read(each) for each in (to_sse(handle, protocol), handle.events())]
            for _ in range(3)
        ]
        tracemalloc.start()
        held = max([tracemalloc.get_traced_memory()[0] async for _ in to_sse(handle, protocol)])
        tracemalloc.stop()
        figures[protocol] = [*map(min, zip(*rounds, strict=True)), held]
    print(json.dumps(figures))


async def show(turns: str) -> None:
    async def work(run: Run) -> None:
        run.message().tool_call("call", "look_up", {})
        run.tool_result("call", "found")
        for _ in range(100):
            run.emit("word ")

    async def seconds_to_show(protocol: Any) -> float:
        began = time.process_time()
        assert len(to_messages(await supervisor.history("chat"), protocol)) >= 2 * int(turns)
        return time.process_time() - began

    with open_ledger(":memory:") as ledger:
        supervisor, figures = Supervisor(ledger, keep_events=600), {}
        for _ in range(int(turns)):
            await supervisor.run(work, key="chat", input="Hi")
        for protocol in ("ai-sdk", "ag-ui"):
            figures[protocol] = min([await seconds_to_show(protocol) for _ in range(5)])
    print(json.dumps(figures))


asyncio.run({"store": store, "send": send, "show": show}[sys.argv[1]](sys.argv[2]))
