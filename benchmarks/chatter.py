"""The jobs of the suite `chats`: chatter.py TARGET JOB NUMBER..."""

import asyncio
import json
import sys
import time
import uuid
from statistics import median, quantiles

from run_terminal import Run, Supervisor, open_ledger

MESSAGE, ANSWER = "word " * 20, "word " * 100
HISTORY, LAST_TURNS = 20, 9
target, job, numbers = sys.argv[1], sys.argv[2], [int(each) for each in sys.argv[3:]]
ledger = open_ledger(target)
is_about_owners = job.endswith(("waiting", "working"))
supervisor = Supervisor(ledger, lease=numbers[1] if is_about_owners else 30, ledger_timeout=60)


async def reply(run: Run) -> None:
    """The model calls a tool and then answers, and neither takes any time."""
    await run.history()
    run.message().tool_call("call", "look_up", MESSAGE)
    await run.remember({"call": MESSAGE})
    async with run.tool("call"):
        run.tool_result("call", MESSAGE)
        await run.remember({"result": MESSAGE})
    run.emit(ANSWER)
    await run.remember({"answer": ANSWER})


async def earlier_reply(run: Run) -> None:
    await run.remember({"call": MESSAGE}, {"result": MESSAGE}, {"answer": ANSWER})


async def turn(name: str, key: str) -> float:
    began = time.perf_counter()
    handle = await supervisor.submit(name, key=key, input=MESSAGE)
    assert (await handle.outcome()).succeeded
    return 1000 * (time.perf_counter() - began)


async def turns(callers: int, seconds: int) -> float:
    """Each chat has its history at the start, and gains the turns that are timed."""

    async def prepare() -> str:
        key = uuid.uuid4().hex
        for _ in range(HISTORY):
            await turn("earlier", key)
        return key

    async def call(key: str) -> int:
        done = 0
        while time.perf_counter() < began + seconds:
            await turn("reply", key)
            done += 1
        return done

    keys = await asyncio.gather(*(prepare() for _ in range(callers)))
    began = time.perf_counter()
    return sum(await asyncio.gather(*map(call, keys))) / (time.perf_counter() - began)


async def history(length: int) -> float:
    return median([await turn("reply", "chat") for _ in range(length)][-LAST_TURNS:])


async def delays(samples: int) -> list[float]:
    tools, pieces = list[float](), list[float]()

    async def work(run: Run) -> None:
        await run.remember("a call")
        for number in range(samples):
            await asyncio.sleep(0.003)
            began = time.perf_counter()
            async with run.tool(f"call-{number}"):
                run.tool_result(f"call-{number}")
            tools.append(time.perf_counter() - began)
            await asyncio.sleep(0.003)
            run.emit(str(time.perf_counter()))

    supervisor.register("work", work)
    async for piece in (await supervisor.submit("work")).stream():
        pieces.append(time.perf_counter() - float(piece))
    return [1000 * quantiles(each, n=100)[-1] for each in (tools, pieces)]


async def change_owners(runs: int) -> None:
    """The first worker holds its runs until its input ends. The second tells when it has them."""
    begun = 0

    async def work(run: Run) -> None:
        nonlocal begun
        begun += 1
        await asyncio.Future()

    async def until_all_are_here() -> None:
        while (len(supervisor.open_runs) if job.endswith("waiting") else begun) < runs:
            await asyncio.sleep(0.002)

    supervisor.register("work", work)
    if job.startswith("take"):
        print("ready", flush=True)
        await until_all_are_here()
        print(time.monotonic(), flush=True)
    else:
        delay = 600 if job == "waiting" else 0
        keys = map(str, range(runs))
        await asyncio.gather(*(supervisor.submit("work", key=key, delay=delay) for key in keys))
        await until_all_are_here()
        print("ready", flush=True)
    await asyncio.to_thread(sys.stdin.read)


async def main() -> None:
    supervisor.register("reply", reply)
    supervisor.register("earlier", earlier_reply)
    if is_about_owners:
        await change_owners(numbers[0])
    else:
        jobs = {"turns": turns, "history": history, "delays": delays}
        print(json.dumps(await jobs[job](*numbers)))
    await supervisor.drain(wait=30)


with ledger:
    asyncio.run(main())
