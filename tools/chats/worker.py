"""A worker with a hand-written loop, which drains when its input ends.

python -m tools.chats.worker TARGET MODEL_PORT LEASE DRAIN_WAIT FLAW
"""

import asyncio
import json
import sys
import time
from contextlib import nullcontext
from typing import Any

from run_terminal import Run, Supervisor, Turn, open_ledger

from .server import jobs_of, serve, tell

MAY_HAVE_RUN = "The tool was interrupted, and may have taken effect."
DID_NOT_RUN = "The tool did not run."
target, port, flaw = sys.argv[1], int(sys.argv[2]), sys.argv[5]
lease, drain_wait = float(sys.argv[3]), float(sys.argv[4])
ledger = open_ledger(target)
supervisor = Supervisor(ledger, lease=lease, keep_events=3600 if flaw == "unnamed" else None)

Json = dict[str, Any]


# The chat is a list of what the user said, and of the model's steps. A call gains `has_begun`,
# `is_approved` and `result` as these become known.


def add_item(chat: list[Json], item: Json) -> None:
    if "calls" in item:
        chat.append({**item, "calls": [{**call} for call in item["calls"]]})
    else:
        call_of(chat, item["id"])["result"] = item["result"]


def call_of(chat: list[Json], id: str) -> Json:
    return next((call for call in open_calls(chat) if call["id"] == id), {})


def open_calls(chat: list[Json]) -> list[Json]:
    return [call for step in chat[-1:] for call in step.get("calls", ()) if "result" not in call]


def chat_of(turns: list[Turn]) -> list[Json]:
    chat = list[Json]()
    for turn in turns:
        if turn.replaced:
            calls = [call for step in chat_of(turn.replaced) for call in step.get("calls", ())]
            chat.append({"discarded": [call for call in calls if call.get("has_begun")]})
        if turn.resumes:
            for id, answer in turn.input.items():
                call_of(chat, id)["is_approved"] = answer
        else:
            chat.append({"user": turn.input})
        for at, item in enumerate([*turn.remembered, None]):
            for id in (id for id, after in turn.begun if after == at):
                call_of(chat, id)["has_begun"] = True
            if item:
                add_item(chat, {**item, "of": turn.run_id})
        if turn.cut_off_text:
            chat.append({"text": turn.cut_off_text, "calls": [], "of": turn.run_id})
    return chat


def result_of(call: Json) -> str:
    return call.get("result", MAY_HAVE_RUN if call.get("has_begun") else DID_NOT_RUN)


def to_messages(chat: list[Json]) -> list[Json]:
    messages = []
    for step in chat:
        if "user" in step:
            messages.append({"role": "user", "text": step["user"]})
        elif "discarded" in step:
            results = {call["order"]: result_of(call) for call in step["discarded"]}
            messages.append({"role": "system", "results": results})
        else:
            calls = [{"id": call["id"], "order": call["order"]} for call in step["calls"]]
            messages.append(
                {"role": "model", "text": step["text"], "calls": calls, "of": step["of"]}
            )
            messages += [
                {"role": "tool", "id": call["id"], "result": result_of(call)}
                for call in step["calls"]
            ]
    return messages


async def ask_the_model(run: Run, chat: list[Json]) -> Json:
    request = {"run_id": run.run_id, "attempt": run.attempt, "messages": to_messages(chat)}
    message, text = run.message(), ""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        writer.write(json.dumps(request).encode() + b"\n")
        while "piece" in (part := json.loads(await reader.readline())):
            message.emit(part["piece"])
            text += part["piece"]
    finally:
        writer.close()
    if "refusal" in part:
        raise ValueError(part["refusal"])
    for call in part["calls"]:
        message.tool_call(call["id"], "pay", {"order": call["order"]})
    return {"text": text, "calls": part["calls"], "of": run.run_id}


async def reply(run: Run) -> None:
    async def keep(item: Json) -> None:
        await run.remember(item)
        add_item(chat, item)

    async def pay(call: Json) -> None:
        wanted_at = time.monotonic()
        async with nullcontext() if flaw == "unwritten" else run.tool(call["id"]):
            who = {"run_id": run.run_id, "attempt": run.attempt}
            tell(note="effect", order=call["order"], wanted_at=wanted_at, **who)
            await asyncio.sleep(call["seconds"])
            run.tool_result(call["id"], f"paid {call['order']}")
            await keep({"id": call["id"], "result": f"paid {call['order']}"})

    async def pay_all(calls: list[Json]) -> None:
        for error in await asyncio.gather(*map(pay, calls), return_exceptions=True):
            if error:
                raise error

    turns = await run.history()
    chat = chat_of(turns[-1:] if flaw == "forgetful" else turns)
    for call in open_calls(chat):  # They were cut off, or denied.
        if call.get("has_begun"):
            await keep({"id": call["id"], "result": MAY_HAVE_RUN})
        elif not call.get("is_approved", call["needs_approval"]):
            run.tool_result(call["id"], error=DID_NOT_RUN)
            await keep({"id": call["id"], "result": DID_NOT_RUN})
    await pay_all([call for call in open_calls(chat) if call.get("is_approved")])
    while not (waiting := open_calls(chat)) and chat[-1].get("calls") != []:
        await keep(await ask_the_model(run, chat))
        await pay_all([call for call in open_calls(chat) if not call["needs_approval"]])
    if waiting:
        run.request_input([{"id": call["id"], "tool_call_id": call["id"]} for call in waiting])


async def main() -> None:
    supervisor.register("reply", reply)
    jobs = jobs_of(supervisor, reply if flaw == "unnamed" else "reply")
    await serve(jobs, lambda: supervisor.drain(drain_wait))


with ledger:
    asyncio.run(main())
