"""A Python worker. It takes one order a line, and reports one event a line."""

import asyncio
import json
import sys

from run_terminal import Agent, Run, Supervisor, open_ledger


def report(run_id: str, event: str) -> None:
    print(json.dumps({"run_id": run_id, "event": event}), flush=True)


async def pretend_model(prompt: str, run: Run) -> None:
    """Stands in for a provider, so that the demo needs no key and no network."""
    run.emit("Let me see")
    report(run.run_id, "streaming")
    if prompt == "answer":
        run.emit(": 42.")
    elif prompt == "ramble":
        while True:
            await asyncio.sleep(0.05)
            run.emit(".")
    else:
        await asyncio.Event().wait()


async def serve(agent: Agent, order: dict) -> None:
    if order.pop("do") == "stop":
        await agent.supervisor.stop(order["run_id"], "user /stop")
    else:
        outcome = await agent.astart(order.pop("prompt"), return_outcome=True, **order)
        report(order["run_id"], f"{outcome.reason}, with {outcome.output[:15]!r}")


async def main(path: str) -> None:
    with open_ledger(path) as ledger:
        agent = Agent(handler=pretend_model, supervisor=Supervisor(ledger, lease=3))
        async with asyncio.TaskGroup() as tasks:
            while line := await asyncio.to_thread(sys.stdin.readline):
                tasks.create_task(serve(agent, json.loads(line)))
            await agent.supervisor.drain()


asyncio.run(main(sys.argv[1]))
