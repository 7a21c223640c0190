"""Holds runs open until its input ends, and reports each stop: owner.py TARGET RUNS LEASE."""

import asyncio
import json
import os
import subprocess
import sys
import time

from run_terminal import Run, Supervisor, open_ledger


def report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def resident_bytes() -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) * 1024


async def main(target: str, runs: int, lease: float) -> None:
    begun = asyncio.Semaphore(0)

    async def work(run: Run) -> None:
        begun.release()
        try:
            await asyncio.Future()
        finally:
            report(run_id=run.run_id, at=time.time())

    with open_ledger(target) as ledger:
        supervisor, before = Supervisor(ledger, lease=lease), resident_bytes()
        async with asyncio.TaskGroup() as tasks:
            for number in range(runs):
                tasks.create_task(supervisor.run(work, f"run-{number}", None, 600, 600))
            for _ in range(runs):
                await begun.acquire()
            report(resident=resident_bytes() - before)
            await asyncio.to_thread(sys.stdin.read)
            await supervisor.drain()


asyncio.run(main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3])))
