"""Lets users chat with workers of both languages, and harms the workers and the ledger meanwhile.

The seed decides what the users, the model and the harms draw, but not how they interleave.
"""

import asyncio
import json
import signal
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack, ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from random import Random

from run_terminal import LedgerError, open_ledger
from tests.support.scripts import LANGUAGES, script_command
from tests.support.sql import holding_the_lock
from tools.proxy import Proxy

from .fleet import LONGEST_LINE, Fleet, Worker
from .integrations import INTEGRATIONS, node_command
from .model import Model
from .notes import Notes
from .provider import Provider
from .user import User
from .visitor import PROTOCOLS, Visitor

HARMS = ("deploy", "kill", "freeze", "outage", "prune")
FLAWS = {
    "unnamed": "submit the work as a function",
    "unwritten": "run tools outside run.tool",
    "forgetful": "give the model no earlier turn",
}
_PATIENCE = 90  # For what should take a lease at most.
# What marks a start, an entry of a journal, a seal, and a takeover.
_WRITES = (b'"lease_ms"', b'"tool"', b'"remembered"', b'"seals"', b"taken_over")


@dataclass(frozen=True)
class Settings:
    seconds: float  # It goes on until each harm has been done once.
    seed: int = 1
    harms: Sequence[str] = HARMS
    flaw: str | None = None
    framework: str | None = None  # Without one, the workers have a hand-written loop.
    routes: bool = False  # Whether the users have real clients. It needs a framework.
    users: int = 12
    workers: int = 4
    lease: float = 3
    pause: float = 2  # Between harms, on average.


def play(target: str, folder: Path, settings: Settings) -> Notes:
    """It leaves the evidence in the folder: the notes, the ledger's runs and the workers' logs."""
    notes = Notes()
    with ExitStack() as stack:
        ledger = stack.enter_context(open_ledger(target))
        stack.callback(lambda: _write(folder / "ledger.jsonl", ledger.export_rows()))
        stack.callback(_write, folder / "notes.jsonl", notes)
        proxy = stack.enter_context(Proxy(target)) if "://" in target else None
        asyncio.run(_Play(target, proxy, folder, settings, notes).run())
    return notes


def _write(file: Path, rows: Iterable[object]) -> None:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))


class _Play:
    def __init__(
        self, target: str, proxy: Proxy | None, folder: Path, settings: Settings, notes: Notes
    ) -> None:
        self._target, self._proxy, self._settings, self._notes = target, proxy, settings, notes
        self._random, self._port = Random(settings.seed), 0
        self._integration, self._for_agents = INTEGRATIONS.get(settings.framework), {}
        self._fleet = Fleet(notes, folder, self._command)
        self._browsers = Fleet(notes, folder, lambda _: node_command("browser.mjs"))
        self._users = list[User]()
        self._pruned = set[str]()

    async def run(self) -> None:
        fleet, known = self._fleet, [self._integration.language] if self._integration else LANGUAGES
        async with AsyncExitStack() as stack:
            await self._serve_the_model(stack)
            stack.push_async_callback(fleet.close)
            first, *others = (known[at % len(known)] for at in range(self._settings.workers))
            if self._for_agents.get("checkpoints"):  # Two workers cannot make its tables at once.
                await fleet.hire(first)
            else:
                others.insert(0, first)
            await asyncio.gather(*map(fleet.hire, others))
            await self._invite_users(stack)
            await self._chat()
            await asyncio.gather(*(fleet.dismiss(each, _PATIENCE) for each in fleet.serving))

    async def _invite_users(self, stack: AsyncExitStack) -> None:
        names = [f"user{number}" for number in range(self._settings.users)]
        shared = self._fleet, self._notes, self._settings.seed
        if not self._settings.routes:
            self._users = [User(name, *shared) for name in names]
            return
        await stack.enter_async_context(self._fleet.balancing(Random(self._settings.seed)))
        stack.push_async_callback(self._browsers.close)
        browser, protocols = await self._browsers.hire("browser"), cycle(PROTOCOLS)
        self._users = [Visitor(name, *shared, browser, next(protocols)) for name in names]

    async def _serve_the_model(self, stack: AsyncExitStack) -> None:
        model = Model(self._notes, self._settings.seed)
        if integration := self._integration:
            provider = Provider(model, self._notes, integration.takes_repeated_ids)
            self._for_agents = {
                "url": stack.enter_context(provider).root,
                "dialects": integration.dialects,
                "checkpoints": stack.enter_context(integration.checkpoints()),
                "tool_seconds": 0.2,
                "protocols": PROTOCOLS if self._settings.routes else None,
            }
        else:
            server = await asyncio.start_server(model.answer, "127.0.0.1", 0, limit=LONGEST_LINE)
            stack.callback(server.close)
            self._port = server.sockets[0].getsockname()[1]

    async def _chat(self) -> None:
        settings, over = self._settings, asyncio.Event()
        ends_at = time.monotonic() + settings.seconds
        async with asyncio.TaskGroup() as tasks:
            chats = [tasks.create_task(user.play(over)) for user in self._users]
            while not over.is_set():
                for harm in self._random.sample(settings.harms, len(settings.harms)):
                    await asyncio.sleep(settings.pause * self._random.uniform(0.5, 1.5))
                    note = self._notes.add("harm", kind=harm)
                    note["victim"] = await getattr(self, f"_{harm}")()
                    note["until"] = time.monotonic()
                if time.monotonic() >= ends_at:
                    over.set()
            for stuck in (await asyncio.wait(chats, timeout=_PATIENCE))[1]:
                self._notes.add("trouble", what=f"user{chats.index(stuck)} is still waiting")
                stuck.cancel()

    def _command(self, language: str) -> list[str]:
        target, settings = self._proxy.url if self._proxy else self._target, self._settings
        wait = self._random.choice([0, 0.1, 5])
        if self._integration:
            ledger = {"target": target, "lease": settings.lease, "drain_wait": wait}
            return self._integration.command(**self._for_agents, ledger=ledger)
        arguments = map(str, [target, self._port, settings.lease, wait, settings.flaw])
        if language == "python":
            return [sys.executable, "-W", "error", "-m", "tools.chats.worker", *arguments]
        return script_command(language, Path(__file__).parent / "worker", *arguments)

    def _victim(self) -> Worker:
        return self._random.choice(sorted(self._fleet.serving, key=lambda each: each.name))

    def _length(self) -> float:
        """Shorter than a lease, or longer."""
        return self._settings.lease * self._random.choice([0.2, 1.3])

    async def _deploy(self) -> str:
        """Of one worker, or of all at once, so that their runs wait in the ledger."""
        old = [self._victim()] if self._random.random() < 0.75 else [*self._fleet.serving]
        await asyncio.gather(*(self._fleet.dismiss(each, _PATIENCE) for each in old))
        await asyncio.gather(*(self._fleet.hire(each.language) for each in old))
        return " ".join(each.name for each in old)

    async def _kill(self) -> str:
        self._fleet.serving.remove(worker := self._victim())
        worker.signal(signal.SIGKILL)
        await self._fleet.hire(worker.language)
        return worker.name

    async def _freeze(self) -> str:
        self._fleet.serving.remove(worker := self._victim())
        worker.signal(signal.SIGSTOP)
        await asyncio.sleep(self._length())
        worker.signal(signal.SIGCONT)
        self._fleet.serving.append(worker)
        return worker.name

    async def _outage(self) -> str:
        if self._proxy and self._random.random() < 0.5:
            for write in _WRITES:
                await asyncio.to_thread(self._proxy.lose_an_answer(write).wait, 0.3)
            seconds = self._length()
            lost = self._proxy.lose_an_answer(self._random.choice(_WRITES[:-1]), outage=seconds)
            await asyncio.to_thread(lost.wait, 1)
            self._proxy.lose_an_answer()
            self._proxy.drop()
            await asyncio.sleep(seconds)
            return "the network"
        await asyncio.to_thread(self._hold_the_lock, self._length())
        return "the lock"

    def _hold_the_lock(self, seconds: float) -> None:
        with holding_the_lock(self._target):
            time.sleep(seconds)

    async def _prune(self) -> None:
        age = time.monotonic() - min(user.needs_runs_since for user in self._users)
        before = datetime.now(UTC) - timedelta(seconds=age + 0.01)
        known = {each["run_id"] for each in self._notes if "acknowledged_at" in each}
        note = self._notes.add("prune", gone=[])

        def prune() -> set[str]:
            with open_ledger(self._target) as ledger:
                with suppress(LedgerError):  # It may have done a part.
                    ledger.prune(before)
                return {each for each in known - self._pruned if not ledger.get(each)}

        note["gone"] = sorted(await asyncio.to_thread(prune))
        self._pruned.update(note["gone"])
