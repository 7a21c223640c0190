"""Each fault meets a turn with two parallel tools and an approval, at every step of that turn.

The promises are judged from outside: by the provider's requests, the tools' lines and the events.
Set CHAT_SEEDS to play more orders of the calls.
"""

import asyncio
import json
import os
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from run_terminal import open_ledger
from run_terminal.contract.event import output_of
from run_terminal.contract.project import DID_NOT_RUN, MAY_HAVE_RUN
from run_terminal.frameworks.chat import NOT_APPROVED
from tests.frameworks.pydantic_ai_worker import STEPS, Worker, write
from tests.frameworks.strict_provider import chat_in, serve_strictly

LEASE, PATIENCE = 3, 90
NEWER, LAST = "Never mind", "Thanks"

provider = pytest.fixture(serve_strictly)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CHAT_SEEDS", "1"))))
@pytest.mark.parametrize("fault", ["kill", "freeze", "drain", "hurried drain", "stop", "supersede"])
def test_the_promises_hold(fault, seed, provider, tmp_path):
    with open_ledger(tmp_path / "runs.db") as ledger, process_for(fault, tmp_path, seed) as process:
        scene = Scene(fault, ledger, tmp_path, f"{fault} {seed}", process)
        chats = asyncio.run(asyncio.wait_for(scene.play(), PATIENCE))
    assert provider.refusals == []
    for key, turns in chats.items():
        try:
            judge(scene, key, turns, [chat_in(each) for each in provider.requests])
        except AssertionError as error:
            error.add_note(f"The fault came at the step '{key}'.")
            raise


@contextmanager
def process_for(fault, folder, seed):
    if fault not in ("kill", "freeze"):
        yield None
        return
    program = [sys.executable, "-m", "tests.frameworks.pydantic_ai_worker"]
    arguments = [folder, f"{fault} {seed}", str(LEASE)]
    with subprocess.Popen([*program, *arguments], cwd=Path(__file__).parents[2]) as process:
        try:
            yield process
        finally:
            process.kill()


class Scene:
    def __init__(self, fault, ledger, folder, seed, process):
        self.fault, self.ledger, self.folder, self.process = fault, ledger, folder, process
        self.old = Worker(ledger, folder, seed, waits=True)
        self.new = Worker(ledger, folder, seed, waits=False)
        self.seen_live = {}
        (folder / "lines").touch()

    def lines(self):
        return [json.loads(each) for each in (self.folder / "lines").read_text().split("\n")[:-1]]

    async def play(self):
        async with asyncio.TaskGroup() as tasks:
            if not self.process:
                self.old.begin()
                for key in STEPS:
                    tasks.create_task(self.old.talk(key))
            while not self.is_at_every_step():
                await asyncio.sleep(0.05)
            for key in STEPS:
                tasks.create_task(self.watch(key + "+" * key.startswith("resume")))
            await self.strike(tasks)
            await asyncio.gather(*map(self.go_on, STEPS))
        if self.fault == "freeze":
            self.let_go()
            self.process.send_signal(signal.SIGCONT)
            assert await asyncio.to_thread(self.process.wait, PATIENCE) == 0
        chats = {key: await self.new.supervisor.history(key) for key in STEPS}
        await self.old.supervisor.drain()
        await self.new.supervisor.drain()
        return chats

    def is_at_every_step(self):
        waiting = Counter(key for word, key, *_ in self.lines() if word == "waits")
        return (
            waiting == Counter([*STEPS, "first runs both tools"])
            and any(
                each.type == "tool_result" for each in self.ledger.events("first runs one tool")
            )
            and all(self.has_shown_its_text(key) for key in STEPS if key.endswith("streams"))
        )

    def has_shown_its_text(self, key):
        events = self.ledger.events(key + "+" * key.startswith("resume"))
        return any(each.type == "text" for each in events)

    async def watch(self, run_id):
        handle = await (self.new if self.process else self.old).supervisor.attach(run_id)
        self.seen_live[run_id] = [each async for each in handle.events() if each.type != "end"]

    async def strike(self, tasks):
        if self.fault == "kill":
            self.process.kill()
            self.process.wait()
        elif self.fault == "freeze":
            await asyncio.to_thread(self.freeze)
        self.new.begin()
        if self.fault == "drain":
            tasks.create_task(self.old.supervisor.drain(PATIENCE))
            await asyncio.sleep(0)
        elif self.fault == "hurried drain":
            await self.old.supervisor.drain()
        for key in STEPS:
            if self.fault == "stop":
                assert await self.new.supervisor.stop(key=key)
            elif self.fault == "supersede":
                await self.new.supervisor.submit("reply", run_id=f"{key}!", key=key, input=NEWER)
        write(self.folder, "fault", None)
        if self.fault != "freeze":
            self.let_go()

    def freeze(self):
        """Not within a write, since SQLite would then be locked for everyone."""
        with closing(sqlite3.connect(self.folder / "runs.db", timeout=PATIENCE)) as database:
            database.execute("BEGIN IMMEDIATE")
            self.process.send_signal(signal.SIGSTOP)
            os.waitpid(self.process.pid, os.WUNTRACED)

    def let_go(self):
        (self.folder / "go").touch()

    async def go_on(self, key):
        await self.new.talk(key)
        if self.fault == "supersede":
            await self.new.supervisor.wait(f"{key}!")
        await (await self.new.supervisor.submit("reply", key=key, input=LAST)).outcome()


def judge(scene, key, turns, requests):
    message, fault = scene.new.message_of(key), scene.fault
    requests = [each for each in requests if each[0].text == message]
    told, lines = requests[-1], scene.lines()
    began = [line[2:] for line in lines if line[:2] == ["began", key]]
    ended = {line[3] for line in lines if line[:2] == ["ended", key]}
    results = {each.id: each.text for each in told if each.kind == "result"}
    struck = next(each for each in turns if each.run_id == key + "+" * key.startswith("resume"))
    is_cut_short = fault == "stop" or (fault == "supersede" and not struck.resumes)

    # Answered, and apart.
    said = [message, *[NEWER] * (fault == "supersede"), LAST]
    assert [each.text for each in told if each.kind == "user"] == said
    for turn in turns:
        assert turn.outcome.reason == (
            "cancelled" if turn is struck and is_cut_short else "completed"
        )
    assert turns[-1].outcome.output == "Done."
    if key == "resume returns":
        assert len(requests) == len(said) + 1, "its answer was asked for again"

    # At most once. The model only calls a tool again if it was told that it did not run.
    times = Counter(name for name, _, _ in began)
    assert set(times.values()) <= {1}
    assert {id for _, id, _ in began} <= results.keys()
    for id, result in results.items():
        if any(id == each for _, each, _ in began):
            assert MAY_HAVE_RUN in result or (id in ended and result.endswith("is done"))
            assert fault not in ("supersede", "drain") or MAY_HAVE_RUN not in result
        else:
            assert DID_NOT_RUN in result or NOT_APPROVED in result
    if is_cut_short:
        late = [
            line for line in lines[lines.index(["fault", None]) :] if line[:2] == ["began", key]
        ]
        assert not late

    # Approved means done.
    if not is_cut_short:
        assert times == {"a": 1, "b": 1, "refund": 1}

    # One story.
    assert scene.seen_live[struck.run_id] == struck.events
    texts = [output_of((e.type, e.message, e.text) for e in turn.events) for turn in turns[:-1]]
    assert "".join(filter(None, texts)).replace("\n", "") == "".join(
        each.text for each in told if each.kind == "assistant"
    )
    events = [event for turn in turns for event in turn.events]
    shown = {each.id: each.output or each.error for each in events if each.type == "tool_result"}
    assert len(shown) == sum(each.type == "tool_result" for each in events)
    for id, result in results.items():
        if id in shown:
            assert shown[id] in result
        else:  # Then the run's ending tells the screen.
            assert is_cut_short
            assert (id in struck.outcome.unfinished_tools) == (MAY_HAVE_RUN in result)
    assert shown.keys() <= results.keys()
