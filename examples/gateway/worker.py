"""A gateway's Python worker: worker.py LEDGER

It prints its port, and serves until its input ends. worker.mjs does the same in Node.
Any worker can answer any request. A real one first checks that the chat or run is the user's.

POST /chats/CHAT/runs  starts a run for {"id", "input"}, and "resumes" if it answers an approval
GET  /chats/CHAT/runs  lists the chat's history
POST /chats/CHAT/stop  stops them
GET  /runs/ID/events   streams a run's events, after the header Last-Event-ID
"""

import asyncio
import json
import re
import socket
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any

import uvicorn
from fastapi import Body, FastAPI, Header, HTTPException
from fastapi.responses import StreamingResponse

from run_terminal import SSE_HEADERS, ContractError, Delivery, Run, Supervisor, open_ledger, to_sse

ledger = open_ledger(sys.argv[1])
supervisor = Supervisor(ledger, lease=3)
app = FastAPI(openapi_url=None)


async def model(text: str, run: Run, call: tuple[str, object] | None = None) -> None:
    """Stands in for a real model, so that the example needs no key and no network."""
    message = run.message()
    for word in text.split():
        await asyncio.sleep(0.08)
        message.emit(f"{word} ")
    if call:
        message.tool_call(run.run_id, *call)


async def forecast(run: Run) -> str:
    found = await supervisor.run(partial(model, "sunny"), parent=run)  # A sub-agent.
    return found.output.strip() if found.succeeded else "hard to say"


async def refund(run: Run) -> str:
    return "refunded"


async def reply(run: Run) -> None:
    """A script in the place of `follow(run, agent, remember=True)`. Either worker can go on."""
    run.publish("worker", "Python")
    *earlier, turn = await run.history()
    done = iter(turn.remembered)  # The steps of earlier attempts.

    async def say(text: str, call: tuple[str, object] | None = None) -> None:
        if not next(done, None):
            await model(text, run, call)
            await run.remember(text)

    async def use(call_id: str, tool: Callable[[Run], Awaitable[str]]) -> str:
        if result := next(done, None):
            return result
        if turn.begun:  # It was cut off, and may have taken effect.
            await run.remember("unknown")
            return "unknown"
        async with run.tool(call_id):
            run.tool_result(call_id, result := await tool(run))
            await run.remember(result)
        return result

    if turn.resumes:
        (request,) = earlier[-1].outcome.requests
        if turn.input != {request["id"]: True}:
            run.tool_result(request["tool_call_id"], "denied")
            await say("All right, I have refunded nothing.")
        elif await use(request["tool_call_id"], refund) == "refunded":
            await say("Done. The money is on its way.")
        else:
            await say("The refund may have gone through, so please check your account.")
    elif "refund" in turn.input.lower():
        await say("That needs your approval.", ("refund", {"order": 7, "euros": 25}))
        run.request_input([{"id": "refund", "tool_call_id": run.run_id, "message": "Refund €25?"}])
    elif "weather" in turn.input.lower():
        await say("Let me check.", ("forecast", {"city": "Lisbon"}))
        await say(f"It is {await use(run.run_id, forecast)} in Lisbon.")
    elif "story" in turn.input.lower():
        sheep = range(1, int(re.search("[0-9]{1,4}", f"{turn.input} 80")[0]) + 1)
        await say("Once upon a time, a shepherd counted her sheep:")
        for start in range(0, len(sheep), 10):
            await say(" ".join(f"{number}," for number in sheep[start : start + 10]))
        await say("and fell asleep.")
    else:
        await say("Ask me about the weather, for a refund or for a story.")


@app.post("/chats/{chat}/runs")
async def submit(
    chat: str,
    id: Annotated[str, Body()],
    input: Annotated[Any, Body()],
    resumes: Annotated[str | None, Body()] = None,
) -> str:
    try:
        handle = await supervisor.submit(
            "reply",
            run_id=id,
            key=chat,
            input=input,
            resumes=resumes,
            if_busy="queue",
            timeout=120,
            deliver=True,
        )
    except ContractError as refusal:
        raise HTTPException(400, refusal.code) from None
    return handle.run_id


@app.get("/chats/{chat}/runs")
async def runs(chat: str) -> list[dict[str, Any]]:
    turns = await supervisor.history(chat)
    return [{"id": turn.run_id, "input": turn.input, "resumes": turn.resumes} for turn in turns]


@app.post("/chats/{chat}/stop")
async def stop(chat: str) -> bool:
    return await supervisor.stop(key=chat, detail="user /stop")


@app.get("/runs/{run_id}/events")
async def events(run_id: str, last_event_id: Annotated[int, Header()] = 0) -> StreamingResponse:
    if not (handle := await supervisor.attach(run_id)):
        raise HTTPException(404)
    return StreamingResponse(to_sse(handle, "events", after=last_event_id), headers=SSE_HEADERS)


async def send(delivery: Delivery) -> None:
    """The last word on each message. A real gateway posts it to its chat platform here."""
    outcome = delivery.outcome
    notices = {"completed": outcome.output, "cancelled": "Stopped."}
    advice = " Please ask again." if outcome.retryable else ""
    text = notices.get(outcome.reason, f"Sorry, that went wrong.{advice}")
    if outcome.succeeded and outcome.code == "input_lapsed":
        text = "That request has lapsed, so I have refunded nothing."
    post = {"chat": delivery.key, "text": text, "idempotency_key": delivery.run_id}
    print(json.dumps(post), flush=True)


async def main() -> None:
    supervisor.register("reply", reply)
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(server.serve([listener]))
        tasks.create_task(supervisor.deliver(send))
        print(listener.getsockname()[1], flush=True)
        await asyncio.to_thread(sys.stdin.read)
        await supervisor.drain(wait=1)
        server.should_exit = True


with ledger:
    asyncio.run(main())
