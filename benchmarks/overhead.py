"""What the Python supervisor adds to a run and to a token."""

import asyncio
from functools import partial
from typing import Any

from run_terminal import Run, Supervisor

from .measuring import in_turns

RUNS = 2000


class CountingLoop(asyncio.SelectorEventLoop):
    timers = 0

    def call_at(self, *arguments: Any, **options: Any) -> asyncio.TimerHandle:
        self.timers += 1
        return super().call_at(*arguments, **options)


async def _no_op(_: Run | None = None) -> str:
    return "done"


async def _supervised(supervisor: Supervisor) -> None:
    for _ in range(RUNS):
        await supervisor.run(_no_op, timeout=30)


async def _by_hand() -> None:
    for _ in range(RUNS):
        await asyncio.wait_for(asyncio.create_task(_no_op()), 30)


async def _stream(tokens: int, run: Run) -> None:
    for _ in range(tokens):
        run.emit("word ")


def measure() -> dict[str, Any]:
    supervisor = Supervisor()
    with asyncio.Runner() as runner:
        no_op = in_turns(
            lambda: runner.run(_supervised(supervisor)), lambda: runner.run(_by_hand()), rounds=9
        )
    with asyncio.Runner(loop_factory=CountingLoop) as runner:

        def stream(tokens: int) -> None:
            runner.run(supervisor.run(partial(_stream, tokens), timeout=60, idle_timeout=30))

        stream(1_000_000)
        timers = runner.get_loop().timers
        emit = in_turns(partial(stream, 1_000_000), partial(stream, 100_000), rounds=3)
    return {
        "no_op": [time / RUNS * 1e6 for time in no_op],
        "emit": [time * 1000 for time in emit],
        "timers": timers,
    }
