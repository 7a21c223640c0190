"""Each fault meets a turn with two parallel tools and an approval, at every step of that turn.

The promises are judged from outside: by the provider's requests, the tools' effects and the events.
CHAT_SEED draws other dialects, orders of the calls and routes. CHAT_FAULTS=kill,stop plays those.
"""

import asyncio
import os
import signal
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from functools import partial
from itertools import pairwise
from random import Random

import psycopg
import pytest

from run_terminal import Supervisor, open_ledger
from run_terminal.contract.project import MAY_HAVE_RUN
from tests.frameworks.strict_provider import THINKING, StrictProvider, chat_in, why_refused
from tools.chats.fleet import Fleet
from tools.chats.integrations import INTEGRATIONS
from tools.chats.notes import Notes

SEED = os.environ.get("CHAT_SEED", "0")
# One worker suffers them all, so the kill is the last.
FAULTS = "stop,supersede,drain,hurried,freeze,kill"
# These share nearly all of their code with an integration that meets every fault.
FEWER = dict.fromkeys(("bare-graph-py", "bare-graph-ts", "kit-py", "kit-ts"), "stop,kill")
DEADLY = ("freeze", "kill")
LEASE, PATIENCE = 3, float(os.environ.get("CHAT_PATIENCE", "120"))
TOOLS = ("a", "b", "refund")
NEWER, LAST = "Never mind", "Thanks"


def steps_of(integration):
    """Each is the gates at which a chat waits: in the worker, or in the provider."""
    runs = ["first", *["resume"] * integration.approves]
    in_a_run = ["begins", "returns", *["has a message"] * ("after a message" in integration.hooks)]
    at_a_tool = ["runs", *["is about to run"] * ("before a tool" in integration.hooks)]
    return [
        *([f"{run} {step}"] for run in runs for step in in_a_run),
        *(
            [f"{step} the {what}"]
            for step in ("asks for", "streams")
            for what in ("calls", "answer")
        ),
        *(
            [f"{step} {name}" for name in names]
            for step in at_a_tool
            for names in (["a", "b"], ["a"], ["refund"])
        ),
    ]


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", INTEGRATIONS)
def test_the_promises_hold(name, subtests, tmp_path):
    async def play(checkpoints):
        setting = {"url": model.root, "dialects": integration.dialects, "checkpoints": checkpoints}
        fleet = Fleet(notes, tmp_path, lambda _: integration.command(**setting))
        try:
            workers = [await fleet.hire(integration.language) for _ in ("old", "new")]
            for fault in os.environ.get("CHAT_FAULTS", FEWER.get(name, FAULTS)).split(","):
                with open_ledger(path := tmp_path / f"{fault}.db") as ledger:
                    scene = Scene(fault, integration, model, notes, workers, ledger, path)
                    await scene.play(checkpoints)
                for chat in scene.chats:
                    with subtests.test(chat.key):
                        judge(scene, chat)
        finally:
            await fleet.close()

    integration, notes = INTEGRATIONS[name], Notes()
    with Model(notes) as model, integration.checkpoints() as checkpoints:
        asyncio.run(play(checkpoints))
    assert model.refusals == []
    assert [each for each in notes if each["note"] == "trouble"] == []


class Model(StrictProvider):
    """It calls each tool, and again only if it is told that the tool did not run."""

    def __init__(self, notes):
        super().__init__()
        self.notes, self.chats = notes, {}

    def steps_for(self, request):
        said, thinks = chat_in(request), "max_tokens" in request
        if refusal := why_refused(said, thinks):
            self.refusals.append((refusal, said))
            return [{"status": 400, "message": refusal}]
        chat = self.chats[next(each.text for each in said if each.kind == "user")]
        chat.requests.append(said)
        over = {name for name, fate in fates_in(said).values() if fate != "none"}
        left = [name for name in chat.order if name not in over]
        if len(left) > 1 and not chat.is_all_at_once:
            left = [name for name in left if name != "refund"]
        what, number = "calls" if left else "answer", len(chat.requests)
        first, rest = {"text": f"{'Wait' if left else 'Done'} {number}"}, {"text": f", {chat.key}."}
        calls = [{"call": [name, f'{{"order": "{name}"}}']} for name in left]
        wait = partial(self.wait, chat, request["model"].partition("#")[0])
        wait(f"asks for the {what}")
        ending = [*calls, {"finish": "tool_calls" if left else "stop"}]
        beginning = [*(THINKING if thinks else ()), first]
        return [
            *beginning,
            lambda _: wait(f"streams the {what}", text=first["text"]),
            rest,
            *ending,
        ]

    def wait(self, chat, run_id, gate, **more):
        if gate in chat.gates and not chat.waits():
            self.notes.add("waits", key=chat.key, run_id=run_id, gate=gate, **more)
            while not (chat.scene.go.wait(0.1) or self.closing.is_set()):
                pass


class Chat:
    """A user who approves all."""

    def __init__(self, scene, gates):
        self.scene, self.gates = scene, gates
        self.key = f"[{scene.fault} {SEED}: {' and '.join(gates)}]"
        self.random = Random(self.key)
        self.order, self.is_all_at_once = self.random.sample(TOOLS, 3), self.random.random() < 0.6
        self.requests, self.messages, self.live, self.turns = [], [], {}, []
        scene.model.chats[f"Refund {self.key}"] = self

    def notes(self, kind):
        return [e for e in self.scene.notes if e["note"] == kind and e["key"] == self.key]

    def waits(self):
        return self.notes("waits")

    def is_still(self):
        """It waits at its gates, and all that could go on beside them is on its screen."""
        if len(waits := self.waits()) < len(self.gates):
            return False
        ledger, [*_, held] = self.scene.ledger, waits
        events = [each for run_id in self.live for each in ledger.events(run_id)]
        if "text" in held:
            return any(each.type == "text" and held["text"] in each.text for each in events)
        if not (names := {gate.split()[-1] for gate in self.gates} & set(TOOLS)):
            return True
        is_resumed = held["run_id"] != next(iter(self.live))
        has_all = self.is_all_at_once and (is_resumed or not self.scene.integration.approves)
        shown = {each.id for each in events if each.type == "tool_result"}
        done = {each["name"] for each in self.notes("effect") if each["id"] in shown}
        return done >= set(TOOLS if has_all else "ab") - names

    async def send(self, input, **options):
        async def read():
            await submitted
            events, order = [], {"run_id": run_id, "after": 0, "until_drained": False}
            reader = self.scene.new if self.scene.fault in DEADLY else worker
            await ask(reader, "read", lambda said: events.append(said["event"]), **order)
            return events

        self.messages += [] if options else [input]
        run_id, worker = f"{self.key} {len(self.live)}", self.random.choice(self.scene.serving)
        order = {"run_id": run_id, "key": self.key, "input": input, **options}
        submitted = asyncio.create_task(ask(worker, "submit", **order))
        self.live[run_id] = asyncio.create_task(read())
        await submitted

    async def play(self):
        for message in (f"Refund {self.key}", LAST):
            await self.send(message)
            while True:
                *earlier, run_id = self.live
                outcome = (await self.live[run_id])[-1]["outcome"]
                if len(self.live) > len(earlier) + 1:
                    continue
                if not outcome.get("requests"):
                    break
                assert len(self.live) < 9, f"{self.key} asks for ever"
                await self.send({each["id"]: True for each in outcome["requests"]}, resumes=run_id)
            assert self.waits(), f"{self.key} never came to its step: {outcome}"


async def ask(worker, job, on_event=None, /, **options):
    said = await worker.ask({"do": job, **options}, on_event)
    assert "answer" in said, (job, options, said)
    return said["answer"]


class Scene:
    """It holds one chat at each step, so that one fault meets them all."""

    def __init__(self, fault, integration, model, notes, workers, ledger, path):
        self.fault, self.integration, self.model, self.notes = fault, integration, model, notes
        self.ledger, self.path, (self.old, self.new) = ledger, path, workers
        self.serving, self.go, self.struck_at = [self.old], threading.Event(), None
        self.chats = [Chat(self, gates) for gates in steps_of(integration)]

    async def play(self, checkpoints):
        lease = LEASE if self.fault in DEADLY else 10 * PATIENCE
        holds = {chat.key: chat.gates for chat in self.chats}
        ledger = {"target": str(self.path), "tick": 0.05}
        await ask(self.old, "open", **ledger, lease=lease, holds=holds)
        await ask(self.new, "open", **ledger, lease=10 * PATIENCE)
        await ask(self.old, "register")
        under_way = {}
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE), asyncio.TaskGroup() as tasks:
                under_way = {chat: tasks.create_task(chat.play()) for chat in self.chats}
                for chat in self.chats:
                    while not chat.is_still():
                        await asyncio.sleep(0.05)
                await self.strike(tasks, checkpoints)
        assert self.struck_at, [chat.key for chat in self.chats if not chat.is_still()]
        assert not [chat.key for chat, task in under_way.items() if task.cancelled()], "no answer"
        self.old.signal(signal.SIGCONT)
        await self.let_go()
        for worker in (self.old, self.new)[self.fault == "kill" :]:
            await asyncio.wait_for(ask(worker, "drain", wait=PATIENCE), PATIENCE)
        for chat in self.chats:
            chat.turns = await Supervisor(self.ledger).history(chat.key)

    async def strike(self, tasks, checkpoints):
        if self.fault == "kill":
            self.old.signal(signal.SIGKILL)
            await self.old.listening
        while self.fault == "freeze" and not await self.freeze(checkpoints):
            self.old.signal(signal.SIGCONT)
            await asyncio.sleep(0.05)
        await ask(self.new, "register")
        self.serving = [self.new, *[self.old] * (self.fault in ("stop", "supersede"))]
        if self.fault == "drain":
            tasks.create_task(ask(self.old, "drain", wait=PATIENCE))
            await asyncio.sleep(0)
        elif self.fault == "hurried":
            await ask(self.old, "drain", wait=0)
        for chat in self.chats:
            if self.fault == "stop":
                assert await ask(chat.random.choice(self.serving), "stop", key=chat.key)
            elif self.fault == "supersede":
                await chat.send(NEWER)
        self.struck_at = time.monotonic()
        if self.fault != "freeze":
            await self.let_go()

    async def freeze(self, checkpoints):
        """Not within a write, whose locks would hold up everyone."""
        with closing(sqlite3.connect(self.path, timeout=PATIENCE)) as database:
            database.execute("BEGIN IMMEDIATE")
            self.old.signal(signal.SIGSTOP)
            os.waitid(os.P_PID, self.old.process.pid, os.WSTOPPED)
        if not checkpoints:
            return True
        others = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND state <> 'idle'"
        with psycopg.connect(checkpoints) as server:
            return server.execute(f"SELECT count(*) {others}").fetchone() == (1,)

    async def let_go(self):
        if self.fault != "kill":
            await ask(self.old, "go")
        self.go.set()


def fate_of(told):
    if MAY_HAVE_RUN in told:
        return "unknown"
    return "none" if "did not run" in told else told


def fates_in(said):
    """The name and the fate of each call, by its id."""
    results = {each.id: each.text for each in said if each.kind == "result"}
    return {e.id: (e.text, fate_of(results[e.id])) for e in said if e.kind == "call"}


def judge(scene, chat):
    fault, turns, effects = scene.fault, chat.turns, chat.notes("effect")
    told = [each for each in chat.requests if ("user", LAST, None) in each][-1]
    struck = next(each for each in turns if each.run_id == chat.waits()[0]["run_id"])
    is_cut_short = fault == "stop" or (fault == "supersede" and not struck.resumes)
    # A framework's hook may come after the tool has been written down.
    may_be_marked = {gate.split()[-1] for gate in chat.gates if "about to" in gate}
    events = [event for turn in turns for event in standing(turn)]
    calls = [each.id for each in events if each.type == "tool_call"]

    # Answered.
    assert [each.text for each in told if each.kind == "user"] == chat.messages
    for turn in turns:
        reason = "cancelled" if turn is struck and is_cut_short else "completed"
        assert turn.outcome.reason == reason, turn.outcome
        if reason == "completed" and not turn.outcome.requests:
            assert turn.outcome.output == texts_of(turn)[-1]
            assert turn.outcome.output.startswith("Done")
    assert not turns[-1].outcome.requests
    texts = [text for turn in turns for text in texts_of(turn)]
    if chat.gates[0].endswith("returns"):
        assert len(chat.requests) == len(texts), "an answer was asked for again"

    # At most once, and the model is told the truth.
    fates = fates_in(told)
    began, ended = ({each["id"] for each in chat.notes(e)} for e in ("effect", "effect ended"))
    assert set(Counter(each["name"] for each in effects).values()) <= {1}
    assert began <= fates.keys()
    for id, (name, fate) in fates.items():
        if fate == "unknown":
            assert id in began or name in may_be_marked, f"{id} never began"
            assert fault not in ("supersede", "drain"), f"{id} was not let finish"
        elif id in began:
            assert (fate, id in ended) == (f"paid {name}", True)
        else:
            assert fate == "none", id
    if is_cut_short:
        so_far = turns[: turns.index(struck) + 1]
        old = {each.id for turn in so_far for each in turn.events if each.type == "tool_call"}
        late = {e["name"] for e in effects if e["id"] in old and e["at"] > scene.struck_at}
        assert late <= may_be_marked

    # Approved means done.
    approved = {
        request["tool_call_id"]
        for asking, turn in pairwise(turns)
        if turn.resumes
        for request in asking.outcome.requests
    }
    if scene.integration.approves:
        assert {each["id"] for each in effects if each["name"] == "refund"} <= approved
    if fault != "stop":
        assert "none" not in [fates[id][1] for id in approved]
    assert sorted(name for name, fate in fates.values() if fate != "none") == list(TOOLS)

    # One story: the live stream, a reload and the model's history.
    for turn in turns:
        assert chat.live[turn.run_id].result()[:-1] == [each.to_dict() for each in turn.events]
    assert [each.text for each in told if each.kind == "assistant"] == texts[:-1]
    if is_cut_short and chat.gates[0].endswith("has a message"):
        # The hook has kept that message from `follow`, and none of its calls can have begun.
        unheard = {each.id for each in struck.events if each.type == "tool_call"} - fates.keys()
        calls = [id for id in calls if id not in unheard]
    in_order = sorted if scene.integration.reorders_calls else list
    assert in_order(fates) == in_order(calls)
    results = [each for each in events if each.type == "tool_result"]
    shown = {each.id: each.output or each.error for each in results}
    assert len(shown) == len(results)
    assert shown.keys() <= fates.keys()
    for id, (_, fate) in fates.items():
        if id in shown:
            assert any(shown[id] in each.text for each in told if each.id == id), shown[id]
            assert fate_of(shown[id]) == fate
        else:  # Then the run's ending tells the screen.
            assert is_cut_short, f"the screen waits for {id}"
            assert fate == ("unknown" if id in struck.outcome.unfinished_tools else "none")

    # Apart.
    seen = repr([chat.requests, turns, events])
    assert not [other.key for other in scene.chats if other is not chat and other.key in seen]


def standing(turn):
    retracted = {each.message for each in turn.events if each.type == "retract"}
    return [each for each in turn.events if each.message not in retracted]


def texts_of(turn):
    texts = {}
    for each in standing(turn):
        if each.type == "text":
            texts[each.message] = texts.get(each.message, "") + each.text
    return list(texts.values())
