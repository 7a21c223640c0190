"""A chat's back end on FastAPI and Pydantic AI. Its twin is app.mts."""

import asyncio
import os
from pathlib import Path

import pydantic_ai as pai
from fastapi import FastAPI

from run_terminal import Supervisor, open_ledger
from run_terminal.frameworks.pydantic_ai import follow
from run_terminal.web import chat_routes, drain_on_shutdown

agent = pai.Agent("openai-chat:gpt-4o", output_type=[str, pai.DeferredToolRequests])


@agent.tool_plain
async def balance():
    return "25"


@agent.tool_plain
async def hang():
    await asyncio.Event().wait()


@agent.tool(requires_approval=True)
async def refund(context):
    with Path("refunds.txt").open("a") as file:
        print(context.deps, file=file)
    return "Refunded."


@agent.tool_plain
async def locate():
    raise pai.CallDeferred


async def reply(run):
    await follow(run, agent, remember=True, deps=run.key)


async def key_for(request, chat):
    user = request.headers.get("x-user")
    if user == "unknown":
        raise ValueError("private")
    return user == "anyone" or (user and f"{user}/{chat}")


def supervising(ledger):
    supervisor = Supervisor(ledger, tick=0.03)
    supervisor.register("python", reply)
    return supervisor


def mount(path, supervisor, **options):
    app.mount(f"/{path}", chat_routes(supervisor, "python", authorize=key_for, **options))


supervisor = supervising(open_ledger("chats.db"))
app = FastAPI(lifespan=drain_on_shutdown(supervisor, wait=float(os.environ.get("DRAIN_WAIT", 0))))
for protocol in ("ai-sdk", "ai-sdk-7", "ai-sdk-6", "ag-ui"):
    mount(protocol, supervisor, protocol=protocol)
mount("small", supervisor, max_body=1000, file_origins=[os.environ["FILES"]])

mount("draining", drained := supervising(open_ledger("chats.db")))
drained.drain_sync()
mount("down", Supervisor(closed := open_ledger("chats.db")))
closed.close()
