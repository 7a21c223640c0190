"""A gateway's Python worker: worker.py LEDGER

It prints its port, and serves until its input ends. worker.mjs does the same in Node.
Any worker can answer any request. A real one first checks that the chat or run is the user's.

POST /chats/CHAT/runs  starts a run for {"id", "input"}, and "resumes" if it answers an approval
GET  /chats/CHAT/runs  lists the chat's runs
POST /chats/CHAT/stop  stops them
GET  /runs/ID/events   streams a run's events, after the header Last-Event-ID
"""

import asyncio
import json
import socket
import sys
from functools import partial
from typing import Annotated, Any

import uvicorn
from fastapi import Body, FastAPI, Header, HTTPException
from fastapi.responses import StreamingResponse

from run_terminal import SSE_HEADERS, ContractError, Delivery, Run, Supervisor, open_ledger, to_sse

STORY = "Once upon a time, a shepherd counted her sheep: " + ", ".join(map(str, range(1, 1001)))

ledger = open_ledger(sys.argv[1])
supervisor = Supervisor(ledger, lease=3, keep_events=86_400)
app = FastAPI(openapi_url=None)


async def model(text: str, run: Run) -> None:
    """Stands in for `follow` and a real model, so that the example needs no key and no network."""
    message = run.message()
    for word in text.split():
        await asyncio.sleep(0.08)
        message.emit(f"{word} ")


async def reply(run: Run) -> None:
    (given,) = run.inputs
    if run.resumes:
        (request,) = (await supervisor.wait(run.resumes)).requests
        if given == {request["id"]: True}:
            run.tool_result(request["tool_call_id"], output="refunded")
            await model("Done. The money is on its way.", run)
        else:
            run.tool_result(request["tool_call_id"], output="denied")
            await model("All right, I have refunded nothing.", run)
    elif "refund" in given.lower():
        await model("That needs your approval.", run)
        run.message().tool_call(run.run_id, "refund", {"order": 7, "euros": 25})
        run.request_input([{"id": "refund", "tool_call_id": run.run_id, "message": "Refund €25?"}])
    elif "weather" in given.lower():
        await model("Let me check.", run)
        run.message().tool_call(run.run_id, "forecast", {"city": "Lisbon"})
        found = await supervisor.run(partial(model, "sunny"), parent=run)  # A sub-agent.
        sky = found.output.strip() if found.succeeded else "hard to say"
        run.tool_result(run.run_id, output=sky)
        await model(f"It is {sky} in Lisbon.", run)
    elif "story" in given.lower():
        await model(STORY, run)
    else:
        await model("Ask me about the weather, for a refund or for a story.", run)


@app.post("/chats/{chat}/runs")
async def submit(
    chat: str,
    id: Annotated[str, Body()],
    input: Annotated[Any, Body()],
    resumes: Annotated[str | None, Body()] = None,
) -> str:
    try:
        handle = await supervisor.submit(
            reply,
            run_id=id,
            key=chat,
            input=input,
            resumes=resumes,
            if_busy="queue",
            timeout=120,
            tags={"worker": "Python"},
            deliver=True,
        )
    except ContractError as refusal:
        raise HTTPException(400, refusal.code) from None
    return handle.run_id


@app.get("/chats/{chat}/runs")
def runs(chat: str) -> list[dict[str, Any]]:
    return [
        {"id": run.run_id, "inputs": ledger.inputs(run.run_id), "resumes": run.resumes, **run.tags}
        for run in ledger.runs(key=chat)
    ]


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
    text = notices.get(outcome.reason, "Sorry, that went wrong. Please ask again.")
    if outcome.succeeded and outcome.code == "input_lapsed":
        text = "That request has lapsed, so I have refunded nothing."
    post = {"chat": delivery.key, "text": text, "idempotency_key": delivery.run_id}
    print(json.dumps(post), flush=True)


async def main() -> None:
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
