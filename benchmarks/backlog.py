"""One job of the suite `backlogs`, which prints its figures: backlog.py TARGET JOB SIZE"""

import asyncio
import json
import sys
import time
from statistics import median

from run_terminal import Ledger, Run, Supervisor, open_ledger


async def nothing(_: Run) -> None:
    pass


async def forever(_: Run) -> None:
    await asyncio.Future()


async def milliseconds(*jobs: object) -> float:
    began = time.perf_counter()
    await asyncio.gather(*jobs)
    return 1000 * (time.perf_counter() - began)


async def send(ledger: Ledger, owed: float) -> list[float]:
    supervisor, sent, times = Supervisor(ledger), [], []
    await supervisor.run(nothing)

    async def note(_: object) -> None:
        sent.append(time.perf_counter())

    began, sending = time.perf_counter(), asyncio.create_task(supervisor.deliver(note))
    while len(sent) < min(owed, 500):
        times.append(await milliseconds(supervisor.run(nothing, key="another")))
        await asyncio.sleep(0.02)
    rate = len(sent) / (sent[-1] - began)
    await asyncio.gather(supervisor.drain(), sending)
    return [rate, median(times)]


async def supersede(ledger: Ledger, starts: float) -> list[float]:
    supervisor = Supervisor(ledger)
    await supervisor.run(nothing, key="chat")
    rivals = [supervisor.run(forever, key="chat") for _ in range(int(starts))]
    return [await milliseconds(*rivals, supervisor.run(nothing, key="chat"))]


async def crowd(ledger: Ledger, tick: float) -> list[float]:
    supervisor = Supervisor(ledger, tick=tick, lease=600)

    async def call() -> None:
        for _ in range(25):
            await supervisor.run(nothing)

    for _ in range(10_000):
        supervisor.start(forever)
    await supervisor.run(nothing)  # It comes after all the others.
    taken = await milliseconds(*(call() for _ in range(200)))
    await supervisor.drain()
    return [taken]


with open_ledger(sys.argv[1]) as opened:
    job = {"send": send, "supersede": supersede, "crowd": crowd}[sys.argv[2]]
    print(json.dumps(asyncio.run(job(opened, float(sys.argv[3])))))
