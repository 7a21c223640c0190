"""The worker processes, behind something like a load balancer."""

import asyncio
import json
import signal
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from .notes import Note, Notes

LONGEST_LINE = 1 << 26
ROOT = Path(__file__).parents[2]
_GONE = {"error": "gone"}


class Worker:
    def __init__(self, name: str, language: str, process: Process, notes: Notes) -> None:
        self.name, self.language, self.process = name, language, process
        self.is_doomed = False
        self.ready = asyncio.get_running_loop().create_future()
        self._notes, self._tickets = notes, count(1)
        self._open: dict[int, tuple[asyncio.Future[Note], Any]] = {0: (self.ready, None)}
        self.listening = asyncio.create_task(self._listen())

    async def ask(self, order: Note, on_event: Callable[[Note], None] | None = None) -> Note:
        """Gives a note with an `answer` or an `error`."""
        if self.listening.done() or self.process.stdin.is_closing():
            return _GONE
        ticket, answer = next(self._tickets), asyncio.get_running_loop().create_future()
        self._open[ticket] = answer, on_event
        self.process.stdin.write(json.dumps({"ticket": ticket, **order}).encode() + b"\n")
        return await asyncio.shield(answer)

    def signal(self, number: signal.Signals) -> None:
        self.is_doomed |= number == signal.SIGKILL
        with suppress(ProcessLookupError):
            self.process.send_signal(number)

    async def _listen(self) -> None:
        while (line := await self.process.stdout.readline()).endswith(b"\n"):
            said = json.loads(line) | {"by": self.name}
            if "note" in said:
                self._notes.append(said)
            elif "event" in said:
                self._open[said["ticket"]][1](said)
            else:
                self._open.pop(said["ticket"])[0].set_result(said)
        for answer, _ in self._open.values():
            answer.set_result(_GONE)
        if (status := await self.process.wait()) and not self.is_doomed:
            self._notes.add("trouble", what=f"{self.name} ended with status {status}")


class Fleet:
    def __init__(self, notes: Notes, folder: Path, command: Callable[[str], list[str]]) -> None:
        """`command` starts a worker in a language."""
        self.serving: list[Worker] = []
        self._all: list[Worker] = []
        self._notes, self._folder, self._command = notes, folder, command
        self._numbers = count(1)
        self.url = ""  # Of the workers' routes, while it is balancing.

    async def hire(self, language: str) -> Worker:
        name = f"{language}{next(self._numbers)}"
        command = self._command(language)
        with (log := self._folder / f"{name}.log").open("w") as errors:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, stderr=errors, cwd=ROOT, limit=LONGEST_LINE
            )
        self._all.append(worker := Worker(name, language, process, self._notes))
        assert "answer" in await worker.ready, log.read_text()
        self.serving.append(worker)
        return worker

    async def pick(self, random: Random) -> Worker:
        while not self.serving:
            await asyncio.sleep(0.02)
        return self.serving[int(random.random() * len(self.serving))]

    @asynccontextmanager
    async def balancing(self, random: Random) -> AsyncIterator[None]:
        """Passes each connection to the routes of some worker."""

        async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            with closing(writer), suppress(OSError, asyncio.CancelledError):
                if port := (await (await self.pick(random)).ask({"do": "port"})).get("answer"):
                    back, forth = await asyncio.open_connection("127.0.0.1", port)
                    await asyncio.gather(_pass_on(reader, forth), _pass_on(back, writer))

        with closing(await asyncio.start_server(connect, "127.0.0.1", 0)) as server:
            self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            yield

    async def dismiss(self, worker: Worker, patience: float) -> None:
        self.serving.remove(worker)
        worker.process.stdin.close()
        if not (await asyncio.wait([worker.listening], timeout=patience))[0]:
            self._notes.add("trouble", what=f"{worker.name} did not leave after its drain")
            worker.signal(signal.SIGKILL)

    async def close(self) -> None:
        for worker in self._all:
            worker.signal(signal.SIGKILL)
            worker.process.stdin.close()
            await worker.listening


async def _pass_on(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while piece := await reader.read(1 << 16):
            writer.write(piece)
            await writer.drain()
