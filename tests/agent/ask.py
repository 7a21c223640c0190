"""Asks an Agent each prompt, and prints its outcome: ask.py AT_FIRST_TOKEN PROMPT...

Time stands still until the first token, so even on a slow machine no deadline fires before it.
Then the run is stopped (`stop`), or has one of its limits cut short (`timeout`, `idle_timeout`).
"""

import asyncio
import json
import sys
import time

from run_terminal import Agent, Supervisor

action, *prompts = sys.argv[1:]
first_token_at, stops = [], []


class Watching(Supervisor):
    async def run(self, work, **options):
        async def watched(run):
            def emit(text, keep=run.emit):
                keep(text)
                first_token_at.append(time.monotonic())
                if action == "stop":
                    stops.append(asyncio.create_task(self.stop(run.run_id)))

            run.emit = emit
            return await work(run)

        return await super().run(watched, **options)


async def main():
    supervisor = Watching(
        clock=lambda: time.monotonic() - first_token_at[0] if first_token_at else 0
    )
    agent = Agent(instructions="Be brief", supervisor=supervisor)
    limits = {action: 0.1} if action.endswith("timeout") else {}
    for prompt in prompts:
        outcome = await agent.astart(prompt, return_outcome=True, grace=None, **limits)
        print(json.dumps(outcome.to_dict()), flush=True)
    await asyncio.to_thread(sys.stdin.read)  # Stays alive, so that exiting closes no connection.


asyncio.run(main())
