"""Times a burst of starts, a stop that comes right after it, and a drain: burst.py TARGET RUNS"""

import asyncio
import json
import sys
import time

from run_terminal import Run, Supervisor, open_ledger


async def main(target: str, runs: int) -> None:
    begun = asyncio.Semaphore(0)

    async def work(run: Run) -> None:
        begun.release()
        await asyncio.Future()

    with open_ledger(target) as ledger:
        supervisor = Supervisor(ledger)
        first = supervisor.start(work)
        await begun.acquire()
        began = time.perf_counter()
        for number in range(runs):
            supervisor.start(work, key=str(number))
        asked = time.perf_counter()
        assert await first.stop()
        stopped = time.perf_counter()
        for _ in range(runs):
            await begun.acquire()
        started = time.perf_counter()
        await supervisor.drain()
        times = {
            "start": started - began,
            "stop": stopped - asked,
            "drain": time.perf_counter() - started,
        }
        assert not ledger.runs(sealed=False)
    print(json.dumps({name: 1000 * seconds for name, seconds in times.items()}))


asyncio.run(main(sys.argv[1], int(sys.argv[2])))
