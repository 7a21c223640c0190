"""A gateway's Python worker: worker.py LEDGER

It prints its port, and serves until its input ends. worker.mjs does the same in Node.

POST /chats/CHAT/messages  streams the reply to the text in the body
POST /chats/CHAT/stop      stops that chat's replies, on whichever worker
"""

import asyncio
import json
import socket
import sys
from functools import partial

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import StreamingResponse

from run_terminal import Delivery, Run, Supervisor, open_ledger

ledger = open_ledger(sys.argv[1])
supervisor = Supervisor(ledger, lease=3, recover_every=30, strict=True)
app = FastAPI()


async def model(text: str, run: Run) -> None:
    """Stands in for `follow` and a real model, so that the demo needs no key and no network."""
    for word in text.split():
        await asyncio.sleep(0.05)
        run.emit(f"{word} ")


async def reply(prompt: str, run: Run) -> None:
    if "weather" in prompt:
        await model("Let me check.", run)
        found = await supervisor.run(
            partial(model, "sunny"), parent=run, tags={"agent": "forecast"}
        )
        await model(f"It is {found.output if found.succeeded else 'hard to say'}", run)
    else:
        await model("Once upon a time " * 1000 if "story" in prompt else "You are welcome.", run)


@app.post("/chats/{chat}/messages")
async def message(chat: str, request: Request) -> StreamingResponse:
    work = partial(reply, (await request.body()).decode())
    handle = supervisor.start(
        work,
        key=chat,
        if_busy="queue",
        timeout=120,
        idle_timeout=30,
        tags={"chat": chat},
        deliver=True,
    )
    return StreamingResponse(handle.stream(), headers={"run-id": handle.run_id})


@app.post("/chats/{chat}/stop")
async def stop(chat: str) -> bool:
    return await supervisor.stop(key=chat, detail="user /stop")


async def send(delivery: Delivery) -> None:
    """The last word on each message. A real gateway posts it to its chat platform here."""
    outcome = delivery.outcome
    notices = {"completed": outcome.output, "cancelled": "Stopped."}
    text = notices.get(outcome.reason, "Sorry, that went wrong. Please ask again.")
    post = {"chat": delivery.tags["chat"], "text": text, "idempotency_key": delivery.run_id}
    print(json.dumps(post), flush=True)


async def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(server.serve([listener]))
        tasks.create_task(supervisor.deliver(send))
        print(listener.getsockname()[1], flush=True)
        await asyncio.to_thread(sys.stdin.read)
        await supervisor.drain(wait=25)
        server.should_exit = True


with ledger:
    asyncio.run(main())
