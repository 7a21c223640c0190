"""Plays one situation for each line of its input, and prints what came of it.

The supervisor's clock moves only where a situation moves it, so a slow machine fires no deadline.
"""

import asyncio
import json
import sys
from importlib import import_module
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

from run_terminal import RunFailedError, Supervisor
from run_terminal.testing import ManualClock

IDLE = 30
begun = []


class WatchedClock(ManualClock):
    """Activity reads the clock, so a reading shows that a chunk has arrived and has counted."""

    def __init__(self):
        super().__init__()
        self.was_read = asyncio.Event()

    def now(self):
        self.was_read.set()
        return super().now()


class Play:
    def __init__(self, memory, module, cue=None, again=False, token_budget=None, **given):
        self.answer = import_module(f"integrations.{module.removesuffix('.py')}").answer
        self.cue, self.again, self.token_budget = cue, again, token_budget
        self.clock = WatchedClock() if cue == "pace" else ManualClock()
        self.handle = self.result = None
        actions = {"slow": self.take_long, "broken": self.fail, "stopping": self.be_stopped}
        tools = [tool(name, actions.get(name)) for name in ("quick", "refund", *actions)]
        usual = {"accept": [], "memory": memory, "tools": tools, "requests": []}
        self.setting = SimpleNamespace(**usual | given)

    async def work(self, run):
        self.setting.run = run
        try:
            self.result = await self.answer(self.setting)
        except RunFailedError:
            if not self.again:
                raise
            self.result = await self.answer(self.setting)

    async def alone(self):
        try:
            await self.work(None)
        except Exception as error:
            return {"result": None, "error": repr(error)}
        return {"result": self.result, "error": None}

    async def followed(self):
        limits = {"timeout": 500 * IDLE, "idle_timeout": IDLE, "token_budget": self.token_budget}
        self.handle = Supervisor(clock=self.clock).start(self.work, grace=None, **limits)
        cues = {"pace": self.pace, "idle at the stall": self.idle_at_the_stall}
        meanwhile = [asyncio.create_task(cues[self.cue]())] if self.cue in cues else []
        events = []
        async for event in self.handle.events():
            events.append(event.to_dict())
            await self.heed(event.type)
        for task in meanwhile:
            task.cancel()
        extras = {"retryable": event.outcome.retryable, "idle_periods": self.clock.now() / IDLE}
        return event.outcome.to_dict() | extras | {"events": events, "result": self.result}

    async def heed(self, kind):
        match self.cue, kind:
            case "stop at text", "text":
                await self.handle.stop()
            case "idle at text", "text":
                await self.idle()
            case "go on at text", "text":
                await self.tell("go_on")
            case "take long at a tool call", "tool_call":
                await self.take_long()
                await self.tell("go_on")

    async def pace(self):
        """The provider sends each piece of reasoning only when the last one has counted."""
        await self.tell("stalled")
        while True:
            await self.clock.advance(IDLE / 4)
            self.clock.was_read.clear()
            await self.tell("go_on")
            await self.clock.was_read.wait()

    async def idle(self):
        """Keep-alives arrive meanwhile. Only the budget ends a run that takes them for progress."""
        ended = asyncio.ensure_future(self.handle.outcome())
        while not ended.done():
            await self.clock.advance(IDLE / 10)
            await asyncio.sleep(0.003)

    async def idle_at_the_stall(self):
        await self.tell("stalled")
        await self.idle()

    async def tell(self, path):
        opener = build_opener(ProxyHandler({}))
        await asyncio.to_thread(lambda: opener.open(f"{self.setting.url}/{path}").close())

    async def take_long(self):
        await self.clock.advance(100 * IDLE)

    async def fail(self):
        raise KeyError("id")

    async def be_stopped(self):
        await self.handle.stop()
        await asyncio.sleep(0.05)


def tool(name, action):
    async def call(cents: int) -> str:
        """A tool."""
        begun.append(f"{name} {cents}")
        if action:
            await action()
        return "a tool's result"

    call.__name__ = name
    return call


async def play(alone=False, then=False, **given):
    memory, how = {}, Play.alone if alone else Play.followed
    if "grants" in given:
        paused = await how(Play(memory, **given))
        begun.clear()
        resumed = await how(Play(memory, requests=paused["requests"], **given))
        return resumed | {"earlier_events": paused["events"]}
    if then:
        await how(Play(memory, **given))
        begun.clear()
        given |= {"prompt": "Go on", "cue": None}
    return await how(Play(memory, **given))


async def main():
    answers, sys.stdout = sys.stdout, sys.stderr  # Some frameworks print.
    while line := await asyncio.to_thread(sys.stdin.readline):
        report = await play(**json.loads(line))
        print(json.dumps(report | {"tools": begun}), file=answers, flush=True)
        begun.clear()


asyncio.run(main())
