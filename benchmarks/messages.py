"""Prints the milliseconds that a burst on one key takes to be answered, without its delay.

messages.py TARGET (together | singly) MESSAGES
"""

import asyncio
import sys
import time
from collections.abc import Awaitable
from statistics import median

from run_terminal import Run, RunHandle, Supervisor, open_ledger

ROUNDS = 3


async def burst(supervisor: Supervisor, key: str, job: str, messages: int) -> float:
    async def work(run: Run) -> None:
        assert run.inputs == list(range(messages))

    def submit(number: int) -> Awaitable[RunHandle]:
        delay = 600 if number < messages - 1 else 0.001  # However slow it is, only the last works.
        return supervisor.submit(work, key=key, input=number, if_busy="collect", delay=delay)

    began = time.perf_counter()
    if job == "together":
        handles = await asyncio.gather(*map(submit, range(messages)))
    else:
        handles = [await submit(number) for number in range(messages)]
    assert (await handles[-1].outcome()).succeeded
    return 1000 * (time.perf_counter() - began)


async def main(target: str, job: str, messages: int) -> None:
    with open_ledger(target) as ledger:
        supervisor = Supervisor(ledger, ledger_timeout=60)
        await burst(supervisor, "the first prepares the statements", job, 3)
        print(median([await burst(supervisor, str(key), job, messages) for key in range(ROUNDS)]))
        await supervisor.drain()


asyncio.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3])))
