"""A worker that holds one chat at each step of a turn, so that one fault meets them all.

Its tools and steps leave lines in a file. A chat waits at its step until there is a file `go`.
"""

import asyncio
import json
import sys
from pathlib import Path
from random import Random

import pydantic_ai as pai
from pydantic_ai.capabilities import AbstractCapability

from run_terminal import ContractError, DrainingError, Supervisor, open_ledger
from run_terminal.frameworks.pydantic_ai import follow

_IN_EACH_RUN = ("begins", "asks", "streams", "has a message", "returns")
STEPS = [
    *(f"first {step}" for step in (*_IN_EACH_RUN, "runs both tools", "runs one tool")),
    *(f"resume {step}" for step in (*_IN_EACH_RUN, "runs the refund")),
]


class Worker:
    """A chat's key is the step at which it waits, if this worker `waits`."""

    def __init__(self, ledger, folder, seed, *, waits, lease=60):
        self.folder, self.seed, self.waits = Path(folder), seed, waits
        self.supervisor = Supervisor(ledger, lease=lease, tick=0.05)
        self.agent = pai.Agent(
            "anthropic:m",
            instructions="Be exact.",
            tools=[self.tool("a"), self.tool("b"), self.tool("refund")],
            output_type=[str, pai.DeferredToolRequests],
            capabilities=[Steps(self)],
        )

    def begin(self):
        self.supervisor.register("reply", self.reply)

    def message_of(self, key):
        names = Random(f"{self.seed} {key}").sample(["a", "b", "refund"], 3)
        return f"In the chat '{key}', do {' '.join(names)}"

    async def talk(self, key):
        """As a user who approves all, until the chat moves on. Any post may be a repeat."""
        options = {"run_id": key, "input": self.message_of(key)}
        while True:
            try:
                handle = await self.supervisor.submit("reply", key=key, **options)
            except DrainingError:
                return
            except ContractError as error:
                assert error.code == "not_resumable"
                return
            if (outcome := await handle.outcome()).code != "input_required":
                return
            answers = {each["id"]: True for each in outcome.requests}
            options = {"run_id": f"{outcome.run_id}+", "input": answers, "resumes": outcome.run_id}

    async def reply(self, run):
        await self.reach(run, "begins")
        await follow(run, self.agent, remember=True, deps=run)
        await self.reach(run, "returns")

    def tool(self, name):
        async def act(ctx: pai.RunContext):
            run = ctx.deps
            write(self.folder, "began", run.key, name, ctx.tool_call_id, run.run_id)
            if name == "refund":
                await self.reach(run, "runs the refund")
            else:
                await self.reach(run, "runs both tools", name)
                if name == Random(f"{self.seed} slow").choice("ab"):
                    await self.reach(run, "runs one tool")
            write(self.folder, "ended", run.key, name, ctx.tool_call_id, run.run_id)
            return f"{name} is done"

        return pai.Tool(act, name=name, requires_approval=name == "refund")

    async def reach(self, run, step, *more):
        if self.waits and run.key == f"{'resume' if run.resumes else 'first'} {step}":
            write(self.folder, "waits", run.key, *more)
            while not (self.folder / "go").exists():
                await asyncio.sleep(0.02)


class Steps(AbstractCapability):
    def __init__(self, worker):
        self.worker = worker

    async def before_model_request(self, ctx, request_context):
        await self.worker.reach(ctx.deps, "asks")
        return request_context

    async def wrap_run_event_stream(self, ctx, *, stream):
        async for event in stream:
            yield event
            if isinstance(event, pai.PartStartEvent) and isinstance(event.part, pai.TextPart):
                await self.worker.reach(ctx.deps, "streams")

    async def after_model_request(self, ctx, *, request_context, response):
        await self.worker.reach(ctx.deps, "has a message")
        return response


def write(folder, *words):
    with (folder / "lines").open("a") as lines:
        lines.write(json.dumps(words) + "\n")


async def main(folder, seed, lease):
    with open_ledger(Path(folder) / "runs.db") as ledger:
        worker = Worker(ledger, folder, seed, waits=True, lease=float(lease))
        worker.begin()
        await asyncio.gather(*map(worker.talk, STEPS))
        await worker.supervisor.drain(30)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
