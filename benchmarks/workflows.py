"""The load of callers.py, as DBOS workflows that do nothing: workflows.py TARGET CALLERS SECONDS

With the further argument `chat`, each workflow is a turn of chatter.py. Its history is in memory,
so it reads none. With any other, each caller is one workflow that writes pieces to its stream.
Both of its stores flush each commit, as ours do.
"""

import asyncio
import os
import sys
import time
import uuid
from collections.abc import Awaitable, Callable
from functools import partial

from dbos import DBOS

target, callers, seconds = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])
DBOS(
    config={
        "name": "bench",
        "system_database_url": target if "://" in target else f"sqlite:///{target}",
        "dbos_system_schema": f"dbos_{uuid.uuid4().hex}",
        "run_admin_server": False,
        "enable_otlp": False,
        "log_level": "ERROR",
    }
)


@DBOS.workflow()
async def work() -> None:
    pass


MESSAGE, ANSWER = "word " * 20, "word " * 100
HISTORY = [[MESSAGE, {"call": MESSAGE}, {"result": MESSAGE}, {"answer": ANSWER}]] * 20


@DBOS.step()
async def ask_the_model(chat: list[object], said: dict[str, str]) -> dict[str, str]:
    return said


@DBOS.step()
async def look_up(call: dict[str, str]) -> dict[str, str]:
    return {"result": MESSAGE}


@DBOS.workflow()
async def reply(message: str) -> dict[str, str]:
    call = await ask_the_model([*HISTORY, message], {"call": MESSAGE})
    result = await look_up(call)
    return await ask_the_model([*HISTORY, message, call, result], {"answer": ANSWER})


async def repeat(job: Callable[[], Awaitable[object]], until: float) -> int:
    done = 0
    while time.perf_counter() < until:
        await job()
        done += 1
    return done


@DBOS.workflow()
async def stream(until: float) -> int:
    return await repeat(lambda: DBOS.write_stream_async("reply", "word "), until)


async def main() -> None:
    is_a_chat = sys.argv[4:] == ["chat"]
    job = partial(reply, MESSAGE) if is_a_chat else work
    await job()
    call = stream if sys.argv[4:] and not is_a_chat else partial(repeat, job)
    began = time.perf_counter()
    done = sum(await asyncio.gather(*(call(began + seconds) for _ in range(callers))))
    print(done / (time.perf_counter() - began), flush=True)
    os._exit(0)  # Its orderly shutdown takes longer than the measurement.


DBOS.launch()
asyncio.run(main())
