"""Asks an Agent each prompt, and prints its outcome: ask.py AT_FIRST_TOKEN PROMPT...

Time stands still until the first token, so even on a slow machine no deadline fires before it.
Then the run is stopped (`stop`), or time passes one of its limits (`timeout`, `idle_timeout`).
"""

import asyncio
import json
import sys

from run_terminal import Agent, Supervisor
from run_terminal.testing import ManualClock

action, *prompts = sys.argv[1:]


async def main():
    clock = ManualClock()
    supervisor = Supervisor(clock=clock)
    agent = Agent(instructions="Be brief", supervisor=supervisor)
    options = {"run_id": "a", "grace": None} | ({action: 30} if action.endswith("timeout") else {})
    for prompt in prompts:
        asked = asyncio.create_task(agent.astart(prompt, return_outcome=True, **options))
        if action != "nothing":
            await asyncio.sleep(0)
            await anext((handle := supervisor.handle("a")).stream())
            if action == "stop":
                await handle.stop()
            while not asked.done():
                await clock.advance(10)
                await asyncio.sleep(0.03)  # Keep-alives arrive meanwhile.
        print(json.dumps((await asked).to_dict()), flush=True)
    await asyncio.to_thread(sys.stdin.read)  # Stays alive, so that exiting closes no connection.


asyncio.run(main())
