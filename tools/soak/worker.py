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

from run_terminal import (
    Delivery,
    Run,
    RunFailedError,
    RunOutcome,
    Supervisor,
    UnrecordedOutcomeError,
    open_ledger,
)

CALLERS, READERS, KEYS = 40, 4, 1000
target, notes, job = sys.argv[1], Path(sys.argv[2]), sys.argv[6]
lease, ledger_timeout, random = int(sys.argv[3]), int(sys.argv[4]), Random(sys.argv[5])
file = os.open(notes, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
ledger = open_ledger(target)
supervisor = Supervisor(
    ledger,
    lease=lease,
    ledger_timeout=ledger_timeout,
    recover_every=1,
    keep_events=3600,
    strict=True,
)
numbers, is_leaving = count(), asyncio.Event()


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


async def call() -> None:
    while not is_leaving.is_set():
        run_id, key = f"{notes.name}-{next(numbers)}", random.randrange(KEYS)
        # The even keys are those on which no two turns may overlap.
        if_busy = random.choice([("queue", "take_over"), ("supersede", "reject")][key % 2])
        timeout = random.choice([0.2, 60, 60, 60])
        stopping = asyncio.create_task(perhaps_stop_our_own(run_id, str(key)))
        try:
            options = {"key": str(key), "timeout": timeout, "if_busy": if_busy, "deliver": True}
            handle = supervisor.start(work, run_id=run_id, grace=None, **options)
            *said, end = [event async for event in handle.events()]
            told = {"ending": ending(end.outcome), "events": len(said)}
            await handle.outcome()
            note("ended", run_id, **told, is_confirmed=True)
        except UnrecordedOutcomeError:
            note("ended", run_id, **told, is_confirmed=False)
        except Exception as error:
            note("raised", run_id, code=error.code)
            await asyncio.sleep(0.2)
        await stopping


async def stop(run_id: str, key: str | None = None) -> None:
    detail = f"stop of {notes.name} {next(numbers)}"
    try:
        if await supervisor.stop(None if key else run_id, detail, key=key):
            note("stopped", run_id, key=key, detail=detail)
    except Exception as error:
        note("raised", "", code=error.code)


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
            note("raised", "", code=error.code)


async def read(run_id: str) -> None:
    """From a random point, dropping the stream now and then, and attaching anew."""
    first = after = random.choice([0, 0, 1, 2, 9])
    events, has_attached = [], False
    while handle := await supervisor.attach(run_id):
        if not has_attached:
            note("attached", run_id)
        has_attached = True
        async with contextlib.aclosing(handle.events(after)) as stream:
            async for event in stream:
                events.append([after := event.number, event.text])
                if event.outcome:
                    return note(
                        "read", run_id, after=first, events=events, ending=ending(event.outcome)
                    )
                if random.random() < 0.3:
                    break
    return note("gave up", run_id, code="run_deleted") if has_attached else None


async def read_the_runs_of_others() -> None:
    while not is_leaving.is_set():
        await asyncio.sleep(0.05)
        run_id = ""
        try:
            for run in await asyncio.to_thread(ledger.runs, limit=1):
                if not (run_id := run.run_id).startswith(f"{notes.name}-"):
                    await read(run_id)
        except Exception as error:
            note("gave up", run_id, code=error.code)


async def reply(run: Run) -> None:
    note("began", run.run_id, inputs=run.inputs, resumes=run.resumes)
    await asyncio.sleep(random.uniform(0, 0.15))
    if not run.resumes and random.random() < 0.4:
        run.request_input([{"id": "refund"}])


async def submit(
    run_id: str, key: str, if_busy: str, delay_ms: int, resumes: str | None = None
) -> None:
    """Every worker that was sent a message answers its request, so the answers race."""
    options = {"key": key, "if_busy": if_busy, "delay": delay_ms / 1000, "resumes": resumes}
    note("offered", run_id)
    try:
        handle = await supervisor.submit(
            reply, run_id=run_id, input=run_id, deliver=True, **options
        )
    except Exception as error:
        return note("refused", run_id, code=error.code)
    note("submitted", run_id, got=handle.run_id, is_new=handle.is_new, resumes=resumes)
    try:
        outcome = await handle.outcome()
    except UnrecordedOutcomeError:
        return None
    except Exception as error:
        return note("unanswered", handle.run_id, code=error.code)
    if outcome.requests:
        await submit(f"{run_id}-{notes.name}-{next(numbers)}", key, if_busy, delay_ms, run_id)
    return None


async def take_messages() -> None:
    """Until the input ends, which is the sign to leave."""
    async with asyncio.TaskGroup() as tasks:
        while line := await asyncio.to_thread(sys.stdin.readline):
            tasks.create_task(submit(**json.loads(line)))
        is_leaving.set()


async def send(delivery: Delivery) -> None:
    if delivery.attempt == 1 and random.random() < 0.01:
        raise ConnectionError("the chat is away")
    note("sent", delivery.run_id, ending=ending(delivery.outcome), inputs=delivery.inputs)


async def main() -> None:
    consumer = asyncio.create_task(supervisor.deliver(send, claim=lease))
    jobs = [stop_the_runs_of_others, *[call] * CALLERS, *[read_the_runs_of_others] * READERS]
    load = asyncio.gather(*(each() for each in jobs if job == "load"))
    print("ready", flush=True)
    messages = asyncio.create_task(take_messages())
    await is_leaving.wait()
    await asyncio.gather(supervisor.drain(wait=0.1), load, messages, consumer)


with ledger:
    asyncio.run(main())
