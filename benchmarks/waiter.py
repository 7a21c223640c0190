"""Waits for runs, and delivers them, and reports when it hears of each: waiter.py TARGET RUNS"""

import asyncio
import json
import sys
import time

from run_terminal import Supervisor, open_ledger


def report(by: str, run_id: str | None) -> None:
    print(json.dumps({"by": by, "run_id": run_id, "at": time.time()}), flush=True)


async def main(target: str, runs: int) -> None:
    async def wait(run_id: str) -> None:
        report("wait", (await supervisor.wait(run_id)).run_id)

    async def send(delivery) -> None:
        report("deliver", delivery.run_id)

    with open_ledger(target) as ledger:
        supervisor = Supervisor(ledger)
        consumer = asyncio.create_task(supervisor.deliver(send))
        waits = asyncio.gather(*(wait(f"run-{number}") for number in range(runs)))
        report("ready", None)
        await asyncio.gather(waits, asyncio.to_thread(sys.stdin.read))
        await asyncio.gather(supervisor.drain(), consumer)


asyncio.run(main(sys.argv[1], int(sys.argv[2])))
