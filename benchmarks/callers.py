"""Callers that each make one keyed no-op run after another. It prints the runs a second.

callers.py TARGET CALLERS SECONDS [deliver | submit]
"""

import asyncio
import sys
import time
import uuid
from typing import Any

from run_terminal import Run, RunOutcome, Supervisor, open_ledger

MESSAGE, ANSWER = "word " * 20, "word " * 200


async def main(target: str, callers: int, seconds: float, mode: str = "") -> None:
    delivers = mode == "deliver"
    options: Any = {"deliver": True} if delivers else {}
    done = 0

    async def work(run: Run) -> str | None:
        return ANSWER if delivers else None

    async def count(_: object = None) -> None:
        nonlocal done
        done += 1

    async def submit(work: Any, key: str) -> RunOutcome:
        return await (await supervisor.submit(work, key=key, input=MESSAGE)).outcome()

    async def call(key: str) -> None:
        run = submit if mode == "submit" else supervisor.run
        while time.perf_counter() < ends_at:
            assert (await run(work, key=key, **options)).succeeded
            if not delivers:
                await count()

    with open_ledger(target) as ledger:
        # The default of `keep_output` differs between the releases that are compared.
        supervisor = Supervisor(ledger, ledger_timeout=60, keep_output=False)
        await supervisor.run(work, key="the first run prepares the statements")
        sending = [asyncio.create_task(supervisor.deliver(count))] if delivers else []
        began = time.perf_counter()
        ends_at = began + seconds
        await asyncio.gather(*(call(uuid.uuid4().hex) for _ in range(callers)))
        while delivers and ledger.runs(delivery="owed", limit=1):
            await asyncio.sleep(0.02)
        print(done / (time.perf_counter() - began))
        await asyncio.gather(supervisor.drain(), *sending)


asyncio.run(main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), *sys.argv[4:]))
