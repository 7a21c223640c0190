"""A user, who plays one scene after another, and sends again whatever got no acknowledgement."""

import asyncio
import time
from collections.abc import Coroutine
from itertools import count
from random import Random
from typing import Any

from .fleet import Fleet, Worker
from .model import SCRIPTS
from .notes import Note, Notes

_REFUSALS = ("not_resumable", "not_replaceable", "already_started")


class User:
    scenes_in_a_chat = 12

    def __init__(self, name: str, fleet: Fleet, notes: Notes, seed: int) -> None:
        self.needs_runs_since = time.monotonic()  # It may yet read, repeat or edit them.
        self._name, self._fleet, self._notes = name, fleet, notes
        self._random, self._routes = Random(f"{name} {seed}"), Random(f"routes {name} {seed}")
        self._numbers = count(1)
        self._key = ""
        self._sent: list[Note] = []  # In this scene, and not replaced.
        self._endings: dict[str, asyncio.Future[Note]] = {}
        self._meanwhile: list[asyncio.Task[None]] = []

    async def play(self, over: asyncio.Event) -> None:
        try:
            for scene in count():
                self._key = f"{self._name}.{scene // self.scenes_in_a_chat}"
                self.needs_runs_since, self._sent, self._endings = time.monotonic(), [], {}
                await self._scene()
                while self._meanwhile:
                    await self._meanwhile.pop()
                await self._reload()
                if over.is_set():
                    return
        finally:
            for task in self._meanwhile:
                task.cancel()

    async def _scene(self) -> None:
        await self._say()
        moves = [self._say, self._burst, self._repeat, self._edit, self._stop, self._reload]
        moves += [self._trespass]
        while True:
            while self._random.random() < 0.4:
                await asyncio.sleep(self._random.choice([0, 0.05, 0.3]) * self._random.random())
                await self._random.choice(moves)()
            last = self._sent[-1]
            if not (requests := (await self._endings[last["run_id"]]).get("requests")):
                if self._random.random() < 0.9:
                    return
                await self._edit()
                continue
            if self._random.random() < 0.15:
                await self._say()  # The answer then comes too late.
            answers = {each["id"]: self._random.random() < 0.75 for each in requests}
            if not await self._send(input=answers, resumes=last["run_id"]) and (
                self._sent[-1] is last
            ):
                return

    async def _say(self, **options: str) -> None:
        script = self._random.choice(list(SCRIPTS))
        if_busy = self._random.choice([*["supersede"] * 5, "queue", "collect", "take_over"])
        text = f"{self._key} {next(self._numbers)} {script}"
        await self._send(input=text, if_busy=if_busy, **options)

    async def _burst(self) -> None:
        for _ in range(self._random.randint(2, 5)):
            await self._say()

    async def _edit(self) -> None:
        target = self._random.choice([each for each in self._sent if "resumes" not in each])
        earlier = self._sent[: self._sent.index(target)]
        await self._say(replaces=target["run_id"])
        self._sent = [*earlier, self._sent[-1]]

    async def _repeat(self) -> None:
        await self._submit(self._random.choice(self._sent))

    async def _stop(self) -> None:
        which = self._random.choice([{"key": self._key}, {"run_id": self._sent[-1]["run_id"]}])
        detail = f"stop {self._key} {next(self._numbers)}"
        await self._insist({"do": "stop", "detail": detail, **which})
        self._notes.add("stop", detail=detail, **which)

    async def _reload(self) -> None:
        since = time.monotonic()
        _, said = await self._insist({"do": "reload", "key": self._key})
        self._notes.add("reload", key=self._key, since=since, turns=said["answer"])

    async def _trespass(self) -> None:
        """Someone with another key has learnt the id of a run."""
        way = self._random.choice(["run_id", "resumes", "replaces"])
        order = {"do": "submit", "key": f"not {self._key}", "input": "stranger talk"}
        _, said = await self._insist(order | {way: self._sent[-1]["run_id"]})
        self._notes.add("trespass", key=self._key, way=way, refusal=said.get("error"))

    async def _send(self, **options: Any) -> bool:
        message = {"run_id": f"{self._key}/{next(self._numbers)}", "key": self._key, **options}
        note = self._notes.add("message", **message)
        copies = [self._submit(message) for _ in range(1 + (self._random.random() < 0.1))]
        worker, said = (await asyncio.gather(*copies))[0]
        if "error" in said:
            note["refusal"] = said["error"]
            return False
        note["acknowledged_at"] = said["at"]
        self._follow(message, worker)
        return True

    def _follow(self, message: Note, worker: Worker) -> None:
        self._sent.append(message)
        self._endings[message["run_id"]] = ending = asyncio.get_running_loop().create_future()
        self._spawn(self._watch(message["run_id"], worker, ending))
        self._spawn(self._watch(message["run_id"], None, ending))

    async def _submit(self, message: Note) -> tuple[Worker, Note]:
        worker, said = await self._insist({"do": "submit", **message})
        if said.get("answer"):
            self._notes.add("started", run_id=message["run_id"], by=worker.name)
        return worker, said

    async def _watch(
        self, run_id: str, worker: Worker | None, ending: asyncio.Future[Note]
    ) -> None:
        """A screen, which goes on with another worker when its stream breaks."""
        shown = self._notes.add("screen", run_id=run_id, events=[], times=[])

        def show(said: Note) -> None:
            shown["events"].append(said["event"])
            shown["times"].append(said["at"])
            if "outcome" in said["event"] and not ending.done():
                ending.set_result(said["event"]["outcome"])

        while not (shown["events"] and "outcome" in shown["events"][-1]):
            after = shown["events"][-1]["number"] if shown["events"] else 0
            worker = worker or await self._fleet.pick(self._routes)
            said = await worker.ask({"do": "read", "run_id": run_id, "after": after}, show)
            worker = await self._note_error("read", said) if "error" in said else None

    async def _insist(self, order: Note) -> tuple[Worker, Note]:
        while True:
            worker = await self._fleet.pick(self._routes)
            said = await worker.ask(order)
            if "answer" in said or said["error"] in _REFUSALS:
                return worker, said
            await self._note_error(order["do"], said)

    async def _note_error(self, job: str, said: Note) -> None:
        self._notes.add("error", key=self._key, job=job, code=said["error"], by=said.get("by"))
        await asyncio.sleep(0.05)

    def _spawn(self, job: Coroutine[Any, Any, None]) -> None:
        self._meanwhile.append(asyncio.create_task(job))
