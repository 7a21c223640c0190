"""What a chat takes in the ledger when a framework remembers it."""

import asyncio
import json
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from run_terminal import open_ledger
from run_terminal.conformance.stores import throwaway_ledger
from tools.chats.fleet import Fleet, Worker
from tools.chats.integrations import INTEGRATIONS
from tools.chats.model import Model
from tools.chats.notes import Notes
from tools.chats.provider import Provider

from .figures import Figure, Stores

NAMES = ("langgraph-py", "langgraph-ts", "agents-py", "agents-ts")
SHORT, LONG = 5, 50  # Turns.


def measure(stores: Stores) -> Iterator[Figure]:
    def sizes(name: str) -> list[float]:
        with tempfile.TemporaryDirectory() as folder:
            return asyncio.run(_sizes(name, Path(folder), stores["PostgreSQL"]))

    with ThreadPoolExecutor(2) as threads:
        for name, (small, large) in zip(NAMES, threads.map(sizes, NAMES), strict=True):
            what = f"{name}: a chat of {LONG} turns against {SHORT}, a fifth with approvals, stored"
            yield Figure(what, "KB", large, small, at_most=15)


async def _sizes(name: str, folder: Path, server: str | None) -> list[float]:
    notes, integration, target = Notes(), INTEGRATIONS[name], str(folder / "runs.db")
    with (
        Provider(Model(notes, seed=1, longest_pause=0), notes, reuses_ids=False) as provider,
        throwaway_ledger(server) as checkpoints,
    ):
        setting = {"url": provider.root, "dialects": integration.dialects[:1]}
        setting |= {"checkpoints": checkpoints, "ledger": {"target": target, "lease": 60}}
        fleet = Fleet(notes, folder, lambda _: integration.command(**setting))
        try:
            worker, totals = await fleet.hire(integration.language), [0.0]
            for turns in (SHORT, LONG):
                await _chat(worker, turns)
                with open_ledger(target, read_only=True) as ledger:
                    totals.append(sum(len(json.dumps(row)) for row in ledger.export_rows()) / 1000)
        finally:
            await fleet.close()
    return [later - earlier for earlier, later in pairwise(totals)]


async def _chat(worker: Worker, turns: int) -> None:
    async def send(run_id: str, **options: object) -> list[dict[str, str]]:
        said = []
        await worker.ask({"do": "submit", "key": f"{turns:03}", "run_id": run_id, **options})
        await worker.ask({"do": "read", "run_id": run_id, "after": 0}, said.append)
        outcome = said[-1]["event"]["outcome"]
        assert outcome["reason"] == "completed", outcome
        return outcome.get("requests") or []

    for turn in range(1, turns + 1):
        run_id, asks = f"{turns:03}/{turn:03}", turn % 5 == 0
        requests = await send(run_id, input="refund" if asks else "talk")
        assert bool(requests) == asks
        if asks:
            await send(f"{run_id}+", input={e["id"]: True for e in requests}, resumes=run_id)
