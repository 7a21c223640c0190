"""How streams and trees of runs grow in cost with their size."""

import asyncio
import time
import tracemalloc
from collections.abc import Iterator
from functools import partial
from statistics import median
from typing import Any

from run_terminal import Run, RunHandle, Supervisor

from .figures import Figure, Stores
from .measuring import ask_node, in_turns


def measure(_: Stores) -> Iterator[Figure]:
    for language, costs in (("Python", _costs()), ("Node", ask_node("live_runs.mjs"))):
        what = f"{language}: 100 readers"
        yield Figure(f"{what}, 2,000 tokens against 200", "ms", *costs["stream"])
        yield Figure(f"{what} against one, memory for 10 MB", "MB", *costs["memory"])
        for shape in ("wide", "deep"):
            what = f"{language}: stopping a {shape} tree, 10,000 runs against 1,000"
            yield Figure(what, "ms", *costs[shape])


async def _stream(readers: int, tokens: int, size: int = 5) -> int:
    """Gives the memory that is traced when the last token has been read."""

    async def work(run: Run) -> None:
        for token in range(tokens):
            run.emit(str(token).ljust(size))
            await asyncio.sleep(0)  # So each reader is woken for each token.
        held.append(tracemalloc.get_traced_memory()[0])

    async def read(handle: RunHandle) -> int:
        count = 0
        async for _ in handle.stream():
            count += 1
        return count

    held: list[int] = []
    handle = Supervisor().start(work)
    assert await asyncio.gather(*(read(handle) for _ in range(readers))) == [tokens] * readers
    return held[0]


def _megabytes_held(readers: int) -> float:
    tracemalloc.start()
    held = asyncio.run(_stream(readers, 1000, size=10_000))
    tracemalloc.stop()
    return held / 1e6


async def _stop_tree(size: int, children_each: int) -> float:
    supervisor, grown = Supervisor(), asyncio.Semaphore(0)

    async def work(run: Run) -> None:
        for _ in range(children_each):
            if next(places, None) is None:
                break
            supervisor.start(work, parent=run, grace=None)
        grown.release()
        await asyncio.Future()

    places = iter(range(size))
    root = supervisor.start(work, grace=None)
    for _ in range(size + 1):
        await grown.acquire()
    began = time.perf_counter()
    await root.stop()
    await root.outcome()
    return (time.perf_counter() - began) * 1000


def _costs() -> dict[str, Any]:
    def stream(tokens: int) -> None:
        asyncio.run(_stream(100, tokens))

    def stop(size: int, children_each: int) -> float:
        return median(asyncio.run(_stop_tree(size, children_each)) for _ in range(3))

    streams = in_turns(partial(stream, 2000), partial(stream, 200), rounds=1)
    return {
        "stream": [seconds * 1000 for seconds in streams],
        "memory": [_megabytes_held(100), _megabytes_held(1)],
        "wide": [stop(size, size) for size in (10_000, 1000)],
        "deep": [stop(size, 1) for size in (10_000, 1000)],
    }
