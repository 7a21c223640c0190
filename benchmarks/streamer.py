"""One party of the suite `events`: streamer.py TARGET JOB [NUMBER...]"""

import asyncio
import json
import sys
import time
from statistics import quantiles

from run_terminal import Ledger, Run, RunHandle, Supervisor, open_ledger


async def told_to_go() -> None:
    print("ready", flush=True)
    await asyncio.to_thread(sys.stdin.read)


async def own(ledger: Ledger, runs: int, idle: int, rate: int, seconds: int) -> None:
    """Each piece is the time at which it was emitted. It prints when each idle run was stopped."""
    supervisor, done = Supervisor(ledger, keep_events=600, lease=3), asyncio.Event()
    working, stopped_at = asyncio.Queue[Run](), {}

    async def work(run: Run) -> None:
        run.on_stop(lambda: stopped_at.update({run.run_id: time.time()}))
        working.put_nowait(run)
        await done.wait()

    names = [f"run-{n}" for n in range(runs)] + [f"idle-{n}" for n in range(idle)]
    handles = [supervisor.start(work, run_id=name) for name in names]
    begun = [await working.get() for _ in names]
    talking = [run for run in begun if run.run_id.startswith("run")]
    await told_to_go()
    began, emitted, total = time.time(), 0, runs * rate * seconds
    while emitted < total or len(stopped_at) < idle:
        await asyncio.sleep(0.002)
        # Each piece has the time at which it was due, so a late emitter counts against us.
        for number in range(emitted, min(int((time.time() - began) * runs * rate), total)):
            talking[number % runs].emit(f"{began + (number + 1) / runs / rate:.4f} ")
            emitted += 1
    await asyncio.sleep(0.3)  # A thousand seals at once are another benchmark.
    done.set()
    await asyncio.gather(*(handle.outcome() for handle in handles))
    print(json.dumps(stopped_at))


async def read(ledger: Ledger, runs: int) -> None:
    supervisor, delays, span = Supervisor(ledger), [], [0.0, 0.0]

    async def follow(handle: RunHandle) -> None:
        async for event in handle.events():
            if event.text:
                span[1], due = time.time(), float(event.text)
                span[0] = span[0] or due
                delays.append(span[1] - due)

    handles = [await supervisor.attach(f"run-{number}") for number in range(runs)]
    print("ready", flush=True)
    began = time.time()
    await asyncio.gather(*map(follow, handles))
    took, delay = 1000 * (time.time() - began), 1000 * quantiles(delays, n=100)[98]
    rate = len(delays) / (span[1] - span[0])
    print(json.dumps({"pieces": len(delays), "delay": delay, "rate": rate, "took": took}))


async def churn(ledger: Ledger) -> None:
    supervisor, told = Supervisor(ledger, keep_events=1), asyncio.create_task(told_to_go())

    async def work(run: Run) -> None:
        for _ in range(5):
            run.emit("word ")
            await asyncio.sleep(0.05)

    async def call() -> None:
        while not told.done():
            await supervisor.run(work)

    await asyncio.gather(*(call() for _ in range(200)))
    await supervisor.drain()


with open_ledger(sys.argv[1]) as opened:
    job = {"own": own, "read": read, "churn": churn}[sys.argv[2]]
    asyncio.run(job(opened, *map(int, sys.argv[3:])))
