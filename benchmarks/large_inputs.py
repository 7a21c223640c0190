"""Sends inputs of 1 MB to one key while another chat goes on: large_inputs.py TARGET POLICY INPUTS

It prints the milliseconds, the megabytes that the process grew by, and that chat's longest wait.
"""

import asyncio
import json
import resource
import sys
import time
from typing import Any

from run_terminal import ContractError, Run, Supervisor, open_ledger

MEMORY_CAP = 3 * 10**9


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


async def main(target: str, if_busy: Any, inputs: int) -> None:
    async def work(run: Run) -> None:
        await released.wait()
        if not run.stopped:
            answered.extend(text[:8] for text in run.inputs)

    async def other_chat() -> None:
        while not released.is_set():
            asked = time.perf_counter()
            await supervisor.submit(lambda run: None, key="other", input="Hi")
            waits.append(time.perf_counter() - asked)
            await asyncio.sleep(0.02)

    released, waits, taken, answered, handles = asyncio.Event(), [0.0], [], list[str](), []
    with open_ledger(target) as ledger:
        supervisor = Supervisor(ledger)
        await supervisor.run(lambda run: None, key="other", input="It prepares the statements.")
        other = asyncio.create_task(other_chat())
        began, peak = time.perf_counter(), peak_megabytes()
        for number in range(inputs):
            text = f"{number:08}".ljust(999_998, "x")
            try:
                handles.append(await supervisor.submit(work, key="k", input=text, if_busy=if_busy))
                taken.append(text[:8])
            except ContractError as refusal:
                assert refusal.code == "too_many_inputs"
        released.set()
        await handles[-1].outcome()
        took = time.perf_counter() - began
        await other
        await supervisor.drain()
    assert answered == taken
    print(json.dumps([1000 * took, peak_megabytes() - peak, 1000 * max(waits)]))


resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
asyncio.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3])))
