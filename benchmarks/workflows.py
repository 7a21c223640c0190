"""The load of callers.py, as DBOS workflows that do nothing: workflows.py TARGET CALLERS SECONDS

With a further argument, each caller is one workflow that writes pieces to its stream instead.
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


async def repeat(job: Callable[[], Awaitable[None]], until: float) -> int:
    done = 0
    while time.perf_counter() < until:
        await job()
        done += 1
    return done


@DBOS.workflow()
async def stream(until: float) -> int:
    return await repeat(lambda: DBOS.write_stream_async("reply", "word "), until)


async def main() -> None:
    await work()
    call, began = stream if sys.argv[4:] else partial(repeat, work), time.perf_counter()
    done = sum(await asyncio.gather(*(call(began + seconds) for _ in range(callers))))
    print(done / (time.perf_counter() - began), flush=True)
    os._exit(0)  # Its orderly shutdown takes longer than the measurement.


DBOS.launch()
asyncio.run(main())
