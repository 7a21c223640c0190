"""Plays one situation for each line of its input, and prints what came of it.

The supervisor's clock moves only where a situation moves it, so a slow machine fires no deadline.
"""

import asyncio
import json
import sys

from integrations import INTEGRATIONS

from run_terminal import Supervisor

IDLE = 0.02
begun = []


async def play(integration, dialect, url, prompt, stop=False):
    time, result = [0], {}
    supervisor = Supervisor(clock=lambda: time[0])

    async def take_long():
        time[0] += 100 * IDLE
        await asyncio.sleep(3 * IDLE)  # The timer looks at the clock meanwhile.

    def tool(name, action=lambda: asyncio.sleep(0)):
        async def call() -> str:
            """A tool."""
            begun.append(name)
            await action()
            return "a tool's result"

        call.__name__ = name
        return call

    async def fail():
        raise KeyError("id")

    async def be_stopped():
        await handle.stop()
        await asyncio.sleep(3 * IDLE)

    async def work(run):
        def touch(keep=run.touch):
            time[0] += IDLE / 2
            keep()

        def paused(keep=run.paused):
            if prompt == "hosted":
                waits.append(asyncio.create_task(take_long()))
                waits[-1].add_done_callback(lambda _: report({"go_on": True}))
            return keep()

        if prompt == "think":
            run.touch = touch
        run.paused = paused
        tools = [tool(name) for name in ("quick", "again", "pay")]
        tools += [tool("slow", take_long), tool("broken", fail), tool("stopping", be_stopped)]
        result["text"] = await INTEGRATIONS[integration](run, url, dialect, prompt, tools)

    waits = []
    handle = supervisor.start(work, timeout=500 * IDLE, idle_timeout=IDLE, grace=None)
    async for _ in handle.stream():
        if stop:
            await handle.stop()
        while prompt.startswith("stall") and supervisor.open_runs and not stop:
            time[0] += IDLE / 10
            await asyncio.sleep(IDLE / 10)
    outcome = await handle.outcome()
    await asyncio.gather(*waits)
    extras = {"retryable": outcome.retryable, "idle_periods": time[0] / IDLE, "tools": begun}
    return outcome.to_dict() | extras | {"result": result.get("text")}


def report(fields):
    print(json.dumps(fields), flush=True)


async def main():
    while line := await asyncio.to_thread(sys.stdin.readline):
        report(await play(**json.loads(line)))
        begun.clear()


asyncio.run(main())
