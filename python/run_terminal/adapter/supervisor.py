"""The `supervisor` operation: a timeline, played against the real supervisor in virtual time."""

import asyncio
from collections.abc import Coroutine
from contextlib import nullcontext
from functools import partial
from typing import Any, cast

from .. import Ledger, RunOutcome, RunTerminal, Supervisor, UnrecordedOutcomeError, open_ledger
from .ledger import run_step
from .outage import FaultyLedger, LoopWorker
from .puppet import Puppet
from .serve import answer
from .virtual_time import VirtualLoop

_LIMITS = ("timeout", "idle_timeout", "grace")


def run_timeline(given: Any) -> object:
    loop = VirtualLoop()
    in_memory = partial(open_ledger, ":memory:", clock=lambda: int(loop.now))
    with (
        in_memory() if "ledger" in given else nullcontext() as ledger,
        asyncio.Runner(loop_factory=lambda: loop) as runner,
    ):
        return runner.run(_play(given, loop, ledger))


async def _play(given: Any, loop: VirtualLoop, ledger: Ledger | None) -> object:
    stage = _Stage(loop, ledger, given.get("ledger"))
    for event in given["timeline"]:
        if event.get("busy"):
            loop.now = max(loop.now, event["at"])
        else:
            await loop.advance(event["at"])
        stage.apply(event)
        await loop.settle()
    await loop.advance(given["until"])
    report = stage.report()
    while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in tasks:
            task.cancel()
        await loop.settle()
    return report


def _read_verdict(row: Any) -> RunOutcome | RunTerminal:
    return RunOutcome.from_dict(row) if "reason" in row else RunTerminal.from_dict(row)


class _Stage:
    def __init__(self, loop: VirtualLoop, ledger: Ledger | None, settings: Any) -> None:
        self._loop = loop
        self._ledger = ledger
        self._runs: list[tuple[str, Puppet, dict[str, object]]] = []
        self._stops: list[object] = []
        self._tasks: list[asyncio.Task[None]] = []
        if ledger is None:
            self._supervisor = Supervisor(clock=loop.time)
            return
        self._faulty = FaultyLedger(ledger)
        self._worker = worker = LoopWorker(self._faulty)

        class VirtualSupervisor(Supervisor):
            _worker_type = staticmethod(lambda: worker)

        self._supervisor = VirtualSupervisor(
            cast(Ledger, self._faulty),
            lease=settings["lease_ms"],
            tick=settings["tick_ms"],
            ledger_timeout=settings["timeout_ms"],
            clock=loop.time,
        )

    def apply(self, event: Any) -> None:
        match event["do"]:
            case "run":
                self._spawn(self._run(event))
            case "stop":
                self._spawn(self._stop(event))
            case "drain":
                self._spawn(self._supervisor.drain())
            case "elsewhere" if self._ledger:
                answer(partial(run_step, self._ledger), event["step"])
            case "outage" if self._ledger:
                self._faulty.mode = self._faulty.mode or event["mode"]
            case "restore" if self._ledger:
                self._worker.restore()
            case _:
                for run_id, puppet, _ in self._runs:
                    if run_id == event.get("run_id") and puppet.is_working:
                        puppet.obey(event)

    def report(self) -> object:
        runs = []
        for run_id, puppet, ending in self._runs:
            times = {"began_at": puppet.began_at, "interrupted_at": puppet.interrupted_at}
            stored = self._ledger and run_id and self._ledger.get(run_id)
            row = stored.to_dict() if stored else {"terminal": None, "sealed": False}
            runs.append(ending | times | {"stored": row["terminal"], "sealed": row["sealed"]})
        return {"runs": runs, "stops": list(self._stops)}

    def _spawn(self, coroutine: Coroutine[None, None, None]) -> None:
        self._tasks.append(self._loop.create_task(coroutine))

    async def _run(self, event: Any) -> None:
        puppet = Puppet(event.get("on_interrupt", "end"))
        ending: dict[str, object] = dict.fromkeys(
            ("reason", "output", "error", "terminal", "raised", "ended_at")
        )
        self._runs.append((event["run_id"], puppet, ending))
        options = {"grace": 1000} | {
            name: event[f"{name}_ms"] for name in _LIMITS if f"{name}_ms" in event
        }
        verdict = _read_verdict(event["classify"]) if "classify" in event else None
        try:
            outcome = await self._supervisor.run(
                puppet.work,
                event["run_id"],
                event.get("key"),
                classify=lambda _: verdict,
                **options,
            )
            ending |= outcome.to_dict()
        except Exception as error:
            if isinstance(error, UnrecordedOutcomeError):
                ending |= error.outcome.to_dict()
            ending["raised"] = getattr(error, "code", repr(error))
        ending["ended_at"] = self._loop.now

    async def _stop(self, event: Any) -> None:
        index = len(self._stops)
        self._stops.append(None)
        try:
            self._stops[index] = await self._supervisor.stop(
                event.get("run_id"), event.get("detail"), key=event.get("key")
            )
        except Exception as error:
            self._stops[index] = getattr(error, "code", repr(error))
