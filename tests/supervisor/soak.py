"""10,000 runs with mixed endings. Prints the reasons, and whatever is left over."""

import asyncio
import gc
import json
import sys
import threading
from collections import Counter

from run_terminal.supervisor.execution import Execution

from run_terminal import Supervisor, open_ledger


async def forever(run):
    await asyncio.Event().wait()


async def fail(run):
    raise ValueError


async def end_one(supervisor, number):
    limits = {"run_id": str(number), "timeout": 3600, "idle_timeout": 3600}

    async def stop_itself(run):
        await supervisor.stop(run.run_id)
        await forever(run)

    async def start_a_newer_turn(run):
        newer_turns.append(asyncio.create_task(supervisor.run(fail, key=run.key)))
        await forever(run)

    newer_turns = []
    work, options = [
        (lambda run: "done", {}),
        (fail, {}),
        (forever, {"timeout": 0.001}),
        (forever, {"idle_timeout": 0.001}),
        (stop_itself, {}),
        (start_a_newer_turn, {"key": str(number)}),
    ][number % 6]
    outcome = await supervisor.run(work, **limits | options)
    await asyncio.gather(*newer_turns)
    return outcome.reason


async def main(ledger):
    supervisor = Supervisor(ledger, lease=3600, ledger_timeout=600)
    reasons = Counter()
    for first in range(0, 10_000, 500):
        reasons.update(await asyncio.gather(*(end_one(supervisor, first + n) for n in range(500))))
    await asyncio.sleep(0)
    gc.collect()
    left = {
        "tasks": len(asyncio.all_tasks()) - 1,
        "threads": threading.active_count() - 1,
        "timers": sum(not timer.cancelled() for timer in asyncio.get_running_loop()._scheduled),
        "entries": len(supervisor.open_runs) + len(supervisor._runs_by_key),
        "executions": sum(isinstance(each, Execution) for each in gc.get_objects()),
        "unsealed": len(ledger.runs(sealed=False)) if ledger else 0,
    }
    print(json.dumps([reasons, left]))


if sys.argv[1:]:
    with open_ledger(sys.argv[1]) as ledger:
        asyncio.run(main(ledger))
else:
    asyncio.run(main(None))
