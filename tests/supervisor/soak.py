"""10,000 runs with mixed endings. Prints the reasons, and whatever is left over."""

import asyncio
import gc
import json
import sys
import threading
import weakref
from collections import Counter

from run_terminal import RunFailedError, RunOutcome, Supervisor, open_ledger

runs = weakref.WeakSet()


async def forever(run):
    runs.add(run)
    run.on_stop(lambda: run)
    await asyncio.Event().wait()


async def fail(run):
    raise RunFailedError("expected")


async def end_one(supervisor, number):
    limits = {"run_id": str(number), "timeout": 3600, "idle_timeout": 3600, "grace": None}

    async def stop_itself(run):
        await supervisor.stop(run.run_id)
        await forever(run)

    async def start_a_newer_turn(run):
        others.append(supervisor.start(fail, key=run.key, if_busy="take_over"))
        await forever(run)

    async def queue_two_turns(run):
        others.extend(supervisor.start(fail, key=run.key, if_busy="queue") for _ in range(2))

    async def leave_a_child_behind(run):
        others.append(supervisor.start(forever, parent=run, timeout=3600))
        await supervisor.run(fail, parent=run)

    async def lose_two_readers(run):
        run.emit("Hel")
        streams = [supervisor.handle(run.run_id).stream() for _ in range(2)]
        await asyncio.gather(*map(anext, streams))
        waiting = asyncio.ensure_future(anext(streams[0]))
        await asyncio.sleep(0)
        waiting.cancel()

    async def be_stopped_with_a_child(run):
        await supervisor.run(lambda _: supervisor.stop_sync(run.run_id), parent=run, grace=None)
        await forever(run)

    others = []
    work, options = [
        (lambda run: "done", {}),
        (fail, {}),
        (forever, {"timeout": 0.001}),
        (forever, {"idle_timeout": 0.001}),
        (stop_itself, {}),
        (start_a_newer_turn, {"key": str(number)}),
        (queue_two_turns, {"key": str(number)}),
        (leave_a_child_behind, {}),
        (lose_two_readers, {}),
        (be_stopped_with_a_child, {}),
    ][number % 10]
    outcome = await supervisor.run(work, **limits | options)
    await asyncio.gather(*(handle.outcome() for handle in others))
    return outcome.reason


def timers():
    return sum(isinstance(each, asyncio.TimerHandle) and not each.cancelled() for each in objects())


def objects():
    gc.collect()
    return gc.get_objects()


async def main(ledger):
    supervisor = Supervisor(ledger, lease=3600, ledger_timeout=600)
    reasons = Counter()
    for first in range(0, 10_000, 500):
        reasons.update(await asyncio.gather(*(end_one(supervisor, first + n) for n in range(500))))
    entries, unsealed = supervisor.open_runs, ledger.runs(sealed=False) if ledger else []
    await supervisor.drain()  # Until then, one thread waits for the next recovery.
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        thread.join(60)  # A thread ends a moment after the last thing that it does.
    gc.collect()
    for _ in range(5):  # The loop closes the streams that were dropped.
        await asyncio.sleep(0)
    left = {
        "tasks": len(asyncio.all_tasks()) - 1,
        "threads": threading.active_count() - 1,
        "timers": timers(),
        "entries": len(entries),
        "runs": len(runs),
        "outcomes": sum(isinstance(each, RunOutcome) for each in objects()),
        "keys": sum(type(each) is dict and "9996" in each for each in objects()),
        "unsealed": len(unsealed),
    }
    print(json.dumps([reasons, left]))


if sys.argv[1:]:
    with open_ledger(sys.argv[1]) as ledger:
        asyncio.run(main(ledger))
else:
    asyncio.run(main(None))
