"""Notes all that it does and is told: worker.py TARGET NOTES LEASE LEDGER_TIMEOUT SEED JOB"""

import asyncio
import contextlib
import json
import os
import sys
import time
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from run_terminal import (
    Delivery,
    KeyBusyError,
    RetryLaterError,
    Run,
    RunFailedError,
    RunHandle,
    RunOutcome,
    Supervisor,
    UnrecordedOutcomeError,
    open_ledger,
)

CALLERS, READERS, KEYS = 40, 4, 1000
STRANGER = "stranger"  # The key that asks for the runs and the approvals of others.
target, notes, job = sys.argv[1], Path(sys.argv[2]), sys.argv[6]
lease, ledger_timeout, random = int(sys.argv[3]), int(sys.argv[4]), Random(sys.argv[5])
file = os.open(notes, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
ledger = open_ledger(target)
supervisor = Supervisor(
    ledger, name=notes.name, lease=lease, ledger_timeout=ledger_timeout, keep_events=3600
)
numbers, is_leaving, chats = count(), asyncio.Event(), asyncio.TaskGroup()


def note(event: str, run_id: str, **fields: object) -> None:
    line = json.dumps({"event": event, "run_id": run_id, "at": time.monotonic(), **fields})
    os.write(file, f"{line}\n".encode())


def ending(outcome: RunOutcome) -> list[str | None]:
    return [outcome.reason, outcome.code, outcome.output]


async def work(run: Run) -> str:
    note("began", run.run_id)
    try:
        for piece in range(4):
            run.emit(f"{piece} ")
            await asyncio.sleep(random.uniform(0, 0.1))
        if random.random() < 0.1:
            raise RunFailedError("no credit", code="quota")
        return f"Hello from {run.run_id}"
    finally:
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.sleep(0.01)  # A clean-up, which the next turn must wait for too.
        note("left", run.run_id)


async def follow(handle: RunHandle) -> RunOutcome | None:
    return (await asyncio.gather(await_outcome(handle), stream(handle)))[0]


async def await_outcome(handle: RunHandle) -> RunOutcome | None:
    try:
        outcome = await handle.outcome()
    except UnrecordedOutcomeError as error:
        return note("told", handle.run_id, ending=ending(error.outcome), is_confirmed=False)
    except Exception as error:
        return note("raised", handle.run_id, call="follow", code=error.code)
    detail = outcome.terminal and outcome.terminal.detail
    note("told", handle.run_id, ending=ending(outcome), is_confirmed=True, detail=detail)
    return outcome


async def stream(handle: RunHandle) -> None:
    try:
        *said, end = [event async for event in handle.events()]
    except Exception as error:
        return note("raised", handle.run_id, call="follow", code=error.code)
    return note("streamed", handle.run_id, ending=ending(end.outcome), events=len(said))


async def call() -> None:
    while not is_leaving.is_set():
        run_id, key = f"{notes.name}-{next(numbers)}", random.randrange(KEYS)
        # The even keys are those on which no two turns may overlap.
        if_busy = random.choice([("queue", "take_over"), ("supersede", "reject")][key % 2])
        timeout = random.choice([0.2, 60, 60, 60])
        stopping = asyncio.create_task(perhaps_stop_our_own(run_id, str(key)))
        options = {"key": str(key), "timeout": timeout, "if_busy": if_busy, "deliver": True}
        try:
            outcome = await follow(supervisor.start(work, run_id=run_id, grace=None, **options))
        except KeyBusyError as error:
            outcome = note("raised", run_id, call="follow", code=error.code)
        await asyncio.sleep(0 if outcome else 0.2)
        await stopping


async def stop(run_id: str, key: str | None = None) -> None:
    detail = f"stop of {notes.name} {next(numbers)}"
    try:
        if await supervisor.stop(None if key else run_id, detail, key=key):
            note("stopped", run_id, key=key, detail=detail)
    except Exception as error:
        note("stop raised", detail)
        note("raised", "", call="stop", code=error.code)


async def perhaps_stop_our_own(run_id: str, key: str) -> None:
    """At once, while it is still starting, or later, while it is queued or at work."""
    if random.random() < 0.15:
        await asyncio.sleep(random.choice([0, random.uniform(0, 0.3)]))
        if run_id in supervisor.open_runs:
            await stop(run_id, random.choice([None, key]))


async def stop_the_runs_of_others() -> None:
    while not is_leaving.is_set():
        await asyncio.sleep(0.2)
        try:
            for run in await asyncio.to_thread(ledger.runs, limit=2):
                if not run.run_id.startswith(f"{notes.name}-"):
                    await stop(run.run_id)
        except Exception as error:
            note("raised", "", call="stop", code=error.code)


async def read(run_id: str) -> None:
    """From a random point, dropping the stream now and then, and attaching anew."""
    first = after = random.choice([0, 0, 1, 2, 9])
    events, has_attached = [], False
    while handle := await supervisor.attach(run_id):
        has_attached = True
        async with contextlib.aclosing(handle.events(after)) as reading:
            async for event in reading:
                events.append([after := event.number, event.text])
                if event.outcome:
                    return note(
                        "read", run_id, after=first, events=events, ending=ending(event.outcome)
                    )
                if random.random() < 0.3:
                    break
    return note("raised", run_id, call="read", code="run_deleted") if has_attached else None


async def read_the_runs_of_others() -> None:
    while not is_leaving.is_set():
        await asyncio.sleep(0.05)
        run_id = ""
        try:
            for run in await asyncio.to_thread(ledger.runs, limit=1):
                if not (run_id := run.run_id).startswith(f"{notes.name}-"):
                    await read(run_id)
        except Exception as error:
            note("raised", run_id, call="read", code=error.code)


async def reply(run: Run) -> None:
    note("began", run.run_id, inputs=run.inputs, resumes=run.resumes)
    await asyncio.sleep(random.uniform(0, 0.15))
    if not run.resumes and random.random() < 0.4:
        note("asked", run.run_id)
        run.request_input([{"id": "refund"}])


def new_id() -> str:
    return f"message-{notes.name}-{next(numbers)}"


async def submit(run_id: str, key: str, delay_ms: int = 0, **options: Any) -> RunHandle | None:
    note("offered", run_id)
    try:
        handle = await supervisor.submit(
            reply,
            run_id=run_id,
            key=key,
            input=run_id,
            delay=delay_ms / 1000,
            deliver=True,
            **options,
        )
    except Exception as error:
        return note(
            "raised", run_id, call="trespass" if key == STRANGER else "submit", code=error.code
        )
    resumes = options.get("resumes")
    note("submitted", run_id, got=handle.run_id, is_new=handle.is_new, key=key, resumes=resumes)
    return handle


async def converse(run_id: str, key: str, **options: Any) -> None:
    """Every worker that was sent a message answers its request, so the answers race."""
    if not (handle := await submit(run_id, key, **options)):
        return
    resumes = options.get("resumes")
    if resumes and random.random() < 0.5:
        if_busy = random.choice(["supersede", "collect", "take_over"])
        chats.create_task(converse(new_id(), key, if_busy=if_busy))
    if random.random() < 0.05:
        await submit(new_id() if resumes else run_id, STRANGER, resumes=resumes)
    if (outcome := await follow(handle)) and outcome.requests:
        await converse(new_id(), key, resumes=handle.run_id, delay_ms=random.choice([0, 20]))


async def take_messages() -> None:
    """Until the input ends, which is the sign to leave."""
    async with chats:
        while line := await asyncio.to_thread(sys.stdin.readline):
            chats.create_task(converse(**json.loads(line)))
        is_leaving.set()


async def send(delivery: Delivery) -> None:
    def lasts(trouble: str) -> bool:
        return time.monotonic() < float(delivery.tags.get(trouble, 0))

    if lasts("waits_until"):
        raise RetryLaterError(2)
    if lasts("fails_until") or (delivery.attempt == 1 and random.random() < 0.01):
        raise ConnectionError("the chat is away")
    if delivery.outcome.code in ("input_required", "input_lapsed"):  # However late it is by now.
        await submit(new_id(), delivery.key, resumes=delivery.run_id)
    told = {"ending": ending(delivery.outcome), "key": delivery.key, "inputs": delivery.inputs}
    note("sent", delivery.run_id, **told)


async def main() -> None:
    consumer = asyncio.create_task(supervisor.deliver(send, claim=lease, max_attempts=2))
    jobs = [stop_the_runs_of_others, *[call] * CALLERS, *[read_the_runs_of_others] * READERS]
    load = asyncio.gather(*(each() for each in jobs if job == "load"))
    print("ready", flush=True)
    messages = asyncio.create_task(take_messages())
    await is_leaving.wait()
    await asyncio.gather(supervisor.drain(wait=0.1), load, messages, consumer)


with ledger:
    asyncio.run(main())
