"""What every worker is: a chat server that takes orders on its input, and tells what it sees."""

import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any

from run_terminal import Supervisor

Jobs = dict[str, Callable[..., Awaitable[Any]]]


def tell(**fields: object) -> None:
    sys.stdout.write(json.dumps({"at": time.monotonic(), **fields}) + "\n")
    sys.stdout.flush()


def jobs_of(supervisor: Supervisor, work: Any = "reply") -> Jobs:
    async def submit(_: int, **options: Any) -> bool:
        return (await supervisor.submit(work, **options)).is_new

    async def stop(_: int, **options: Any) -> bool:
        return await supervisor.stop(**options)

    async def read(ticket: int, run_id: str, after: int, until_drained: bool = True) -> None:
        handle = await supervisor.attach(run_id)
        async with aclosing(handle.events(after, until_drained=until_drained)) as events:
            async for event in events:
                tell(ticket=ticket, event=event.to_dict())

    async def reload(_: int, key: str) -> list[dict[str, Any]]:
        return [
            {"run_id": turn.run_id, "events": [event.to_dict() for event in turn.events]}
            for turn in await supervisor.history(key)
        ]

    return {"submit": submit, "stop": stop, "read": read, "reload": reload}


async def serve(jobs: Jobs, at_the_end: Callable[[], Awaitable[object]]) -> None:
    """Until its input ends."""

    async def obey(ticket: int, do: str, **options: Any) -> None:
        try:
            tell(ticket=ticket, answer=await jobs[do](ticket, **options))
        except Exception as error:
            tell(ticket=ticket, error=getattr(error, "code", repr(error)))

    tell(ticket=0, answer="ready")
    async with asyncio.TaskGroup() as tasks:
        while line := await asyncio.to_thread(sys.stdin.readline):
            tasks.create_task(obey(**json.loads(line)))
        await at_the_end()
