"""A worker that is to be killed in the midst of its tools: doomed_worker.py TARGET NAME.

Its ledger's clock is five minutes behind, so for everyone else its leases have already run out.
"""

import asyncio
import json
import sys
import time
from uuid import uuid4

from run_terminal import Supervisor, open_ledger


async def main(target, name):
    async def refund(run):
        run.add_usage("gpt-5", input_tokens=5000)
        run.message().tool_call("call_8Hq2LmX0pVt4Rz7K", "refund", {"order": 1207})
        await run.remember("I will refund it.")
        async with run.tool("call_8Hq2LmX0pVt4Rz7K"):
            await begun.wait()
            await asyncio.Future()

    begun = asyncio.Barrier(3)
    ledger = open_ledger(target, durable=False, clock=lambda: int(time.time() * 1000) - 300_000)
    supervisor = Supervisor(ledger, name=name, lease=280, ledger_timeout=600, keep_events=86_400)
    supervisor.register("refund", refund)
    handles = [
        await supervisor.submit(work, key=str(uuid4()), tags={"tenant": "initech"})
        for work in ("refund", refund)
    ]
    await begun.wait()
    print(json.dumps([each.run_id for each in handles]), flush=True)
    await asyncio.Future()


asyncio.run(main(*sys.argv[1:]))
