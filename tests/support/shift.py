"""What an engineer on call may find in a ledger, put there by real supervisors."""

import asyncio
import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

from run_terminal import ProviderError, RunFailedError, Supervisor
from run_terminal.frameworks import following

POD = "support-gateway-production-eu-west-1-7d9f8b6c5d-{}.gateway.svc.cluster.local:1"
SONNET = "claude-sonnet-4-5-20250929"
TRACE = "Tool failed:\n  line 1\n  line 2"
PATIENT = {"lease": 600, "ledger_timeout": 600, "keep_events": 86_400}


def kill_a_worker(target):
    """Gives the ids of its two runs, of which only the first can be carried on."""
    script = Path(__file__).with_name("doomed_worker.py")
    command = [sys.executable, script, str(target), POD.format("dead1")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as worker:
        try:
            return json.loads(worker.stdout.readline())
        finally:
            worker.kill()


async def work_a_shift(ledger, target):
    """Gives the ids and keys that tests ask for."""
    made = SimpleNamespace()
    made.taken_over, made.lost = kill_a_worker(target)
    supervisor = Supervisor(ledger, name=POD.format("x2k4p"), recover_every=0.1, **PATIENT)
    supervisor.register("refund", lambda run: "Please check whether the refund has arrived.")
    for run_id in (made.taken_over, made.lost):
        await supervisor.wait(run_id)
    for scene in (_fail, _delegate, _chat, _mask_an_error, _stop_after_a_failure, _abandon):
        await scene(supervisor, made)
    await supervisor.drain()
    return made


def _of(tenant):
    return {"key": str(uuid4()), "tags": {"tenant": tenant}}


async def _fail(supervisor, made):
    async def be_limited(run):
        run.add_usage("gpt-5-mini", input_tokens=90, output_tokens=10)
        with following(run) as reply, reply.begin_call(SONNET):
            raise ProviderError(f"429 Too Many Requests (req_{uuid4().hex})", code="rate_limited")

    async def break_a_tool(run):
        raise RunFailedError(TRACE, code="tool_failed")

    await asyncio.gather(*(supervisor.run(be_limited, **_of("acme")) for _ in range(25)))
    made.traced = (await supervisor.run(break_a_tool, **_of("acme"))).run_id


async def _delegate(supervisor, made):
    async def look_up(run):
        run.add_usage("gpt-5", input_tokens=200, output_tokens=20)

    async def research(run):
        run.add_usage("gpt-5", input_tokens=400)
        children = await asyncio.gather(*(supervisor.run(look_up, parent=run) for _ in range(230)))
        made.children = [each.run_id for each in children]

    made.parent = (await supervisor.run(research, **_of("globex"))).run_id


async def _chat(supervisor, made):
    async def muse(run):
        run.emit("Let me")
        musing.set()
        await asyncio.Future()

    async def look(run):
        message = run.message()
        message.emit("I will look it up.")
        message.tool_call("call_1", "find_order", {"order": 1207})
        async with run.tool("call_1"):
            run.tool_result("call_1", {"paid": 125})
        message.emit("You paid 125.")
        message.tool_call("call_2", "refund", {"order": 1207})
        run.request_input([{"id": "a1", "tool_call_id": "call_2", "message": "Refund 125?"}])

    musing, chat = asyncio.Event(), _of("acme")
    turns = [await supervisor.run(lambda run: "Hello!", input=f"Hi {n}", **chat) for n in range(22)]
    turns.append(await supervisor.submit(muse, input="Where is my order?", **chat))
    await musing.wait()
    turns.append(await supervisor.run(look, input=[{"type": "text", "text": "It is 1207"}], **chat))
    answer = {"resumes": turns[-1].run_id, "input": {"a1": True}}
    turns.append(await supervisor.run(lambda run: "It is refunded.", **answer, **chat))
    made.key, made.turns = chat["key"], [each.run_id for each in turns]


async def _mask_an_error(supervisor, made):
    async def work(run):
        try:
            working.set()
            await asyncio.Future()
        except asyncio.CancelledError:
            raise ConnectionError("socket closed") from None

    working = asyncio.Event()
    handle = await supervisor.submit(work, grace=None, **_of("acme"))
    await working.wait()
    await handle.stop()
    made.masked = (await handle.outcome()).run_id


async def _stop_after_a_failure(supervisor, made):
    async def wind_down(run):
        with suppress(asyncio.CancelledError):
            working.set()
            await asyncio.Future()
        winding_down.set()
        await stopped.wait()

    async def work(run):
        supervisor.start(wind_down, parent=run, grace=None)
        await working.wait()
        raise RunFailedError(f"500 Server Error (req_{uuid4().hex})", code="provider_error")

    working, winding_down, stopped = (asyncio.Event() for _ in range(3))
    handle = await supervisor.submit(work, grace=None, **_of("acme"))
    await winding_down.wait()
    await handle.stop()
    stopped.set()
    made.stopped_late = (await handle.outcome()).run_id


async def _abandon(supervisor, made):
    def work(run):
        working.set()
        let_go.wait()

    working, let_go = threading.Event(), threading.Event()
    handle = await supervisor.submit(work, grace=0.01, **_of("acme"))
    await asyncio.to_thread(working.wait)
    await handle.stop()
    made.abandoned = (await handle.outcome()).run_id
    let_go.set()
