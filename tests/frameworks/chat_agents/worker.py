"""A worker whose work is a framework's agent, under `remember=True`.

Its one argument is JSON: the `agent`, which names a file beside this one, whether it `approves`,
the `url` of the provider, its `dialects`, and the URL for `checkpoints`. With a `ledger`, which has
the options of the order `open`, it serves at once, and over HTTP too if it has `protocols`.

An agent's file has `answer(run, setting)`, which gives the model's last text. It may have
`prepared(setting)`, which lasts as long as the worker.
"""

import asyncio
import json
import socket
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from random import random
from types import SimpleNamespace
from zlib import crc32

from run_terminal import Supervisor, open_ledger
from tools.chats.server import jobs_of, serve, tell

given = SimpleNamespace(**json.loads(sys.argv[1]))
agent = import_module(f"{__package__}.{given.agent}")
gates, go = {}, asyncio.Event()


async def reply(run):
    async def reach(gate):
        if gate in gates.get(run.key, ()):
            gates[run.key].remove(gate)
            tell(note="waits", gate=gate, **who)
            await go.wait()

    async def act(name, id, order):
        call = {"name": name, "id": id, "order": order, **who}
        tell(note="effect", wanted_at=began_at, **call)
        await reach(f"runs {name}")
        await asyncio.sleep(random() * getattr(given, "tool_seconds", 0))
        tell(note="effect ended", **call)
        return f"paid {order}"

    who = {"key": run.key, "run_id": run.run_id, "attempt": run.attempt}
    which, began_at = "resume" if run.resumes else "first", time.monotonic()
    setting = SimpleNamespace(
        **vars(given),
        dialect=given.dialects[crc32(run.key.encode()) % len(given.dialects)],
        model=f"{run.run_id}#{run.attempt}",  # So the provider knows who asks.
        tools={"a": False, "b": False, "refund": given.approves},  # Whether each needs approval.
        act=act,
        before_tool=lambda name: reach(f"is about to run {name}"),
        after_message=lambda: reach(f"{which} has a message"),
    )
    await reach(f"{which} begins")
    text = await agent.answer(run, setting)
    await reach(f"{which} returns")
    return text


@asynccontextmanager
async def serving_routes(supervisor):
    """Gives their port. A chat's id is its key."""
    import uvicorn
    from starlette.routing import Mount, Router

    from run_terminal.web import chat_routes

    def mount(protocol):
        routes = chat_routes(supervisor, "reply", authorize=lambda _, chat: chat, protocol=protocol)
        return Mount(f"/{protocol}", routes)

    app = Router([*map(mount, given.protocols)])
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        yield listener.getsockname()[1]
        server.should_exit = True
        await serving


async def main():
    async def open(_, target, lease, drain_wait=0, holds=(), tick=None):
        """Each chat in `holds` waits once at each of its gates, until the order `go`."""

        async def register(_):
            supervisor.register("reply", reply)

        async def drain(_, wait):
            await supervisor.drain(wait)

        ledger = stack.enter_context(open_ledger(target))
        supervisor = Supervisor(ledger, lease=lease, **{"tick": tick} if tick else {})
        drains.push_async_callback(supervisor.drain, drain_wait)
        jobs.update(jobs_of(supervisor), register=register, drain=drain)
        if getattr(given, "protocols", None):
            port = await stack.enter_async_context(serving_routes(supervisor))
            jobs["port"] = lambda _: asyncio.sleep(0, port)
        gates.update(holds)
        go.clear()

    async def let_go(_):
        go.set()

    jobs = {"open": open, "go": let_go}
    async with AsyncExitStack() as stack, AsyncExitStack() as drains:
        if hasattr(agent, "prepared"):
            await stack.enter_async_context(agent.prepared(given))
        if hasattr(given, "ledger"):
            await open(0, **given.ledger)
            await jobs["register"](0)
        await serve(jobs, drains.aclose)


asyncio.run(main())
