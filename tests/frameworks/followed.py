"""Plays one `follow` in the test's own process, on a clock that only the test moves."""

import asyncio
from types import SimpleNamespace

from run_terminal import Supervisor
from run_terminal.testing import ManualClock
from tests.frameworks.stage import in_words

IDLE = 30
HEL, LO, STOP, TOOLS = {"text": "Hel"}, {"text": "lo"}, {"finish": "stop"}, {"finish": "tool_calls"}
HELLO = [HEL, LO, STOP]


class Followed:
    def __init__(self, follow):
        self._follow, self.clock = follow, ManualClock()

    def __call__(self, *arguments, **options):
        return asyncio.run(self._play(arguments, options))

    async def take_long(self):
        await self.clock.advance(100 * IDLE)

    async def _play(self, arguments, options):
        got = SimpleNamespace(result=None)

        async def work(run):
            got.result = await self._follow(run, *arguments, **options)

        handle = Supervisor(clock=self.clock).start(work, idle_timeout=IDLE, grace=None)
        got.raw_events = [event.to_dict() async for event in handle.events()]
        got.events, got.outcome = in_words(got.raw_events), await handle.outcome()
        got.ending = got.outcome.reason, got.outcome.code, got.outcome.output
        return got
