"""The operations that play a timeline against the real supervisor, in virtual time."""

import asyncio
from contextlib import nullcontext
from typing import Any

from .. import Ledger, open_ledger
from .stage import Stage
from .virtual_time import VirtualLoop

AREAS = [
    *("supervisor", "endings", "live_runs", "children", "busy_keys"),
    *("load", "shared_runs", "outages", "bounds", "events", "stored_events", "usage", "turns"),
    *("operators", "chats"),
]

_FIRST_WORKER = "one"
_VITALS = ("owner", "phase", "last_active_at")
_SUPERVISOR_KEYS = (
    *("reason", "output", "error", "terminal", "raised"),
    *("began_at", "interrupted_at", "ended_at", "stored", "sealed"),
)


def _supervisor(given: Any) -> object:
    report = _live(given | {"awaited": True})
    runs = [{key: run[key] for key in _SUPERVISOR_KEYS} for run in report["runs"]]
    return {"runs": runs, "stops": report["stops"]}


def _live(given: Any) -> Any:
    report = _events(given)
    del report["attachments"], report["answers"]
    for run in report["runs"]:
        del run["refused"]
    return report


def _events(given: Any) -> Any:
    report = _turns(given)
    for run in report["runs"]:
        del run["inputs"], run["submitted"]
    return report


def _turns(given: Any) -> Any:
    report = _operators(given)
    del report["ended"]
    return report | {"answers": _without_vitals(report["answers"])}


def _without_vitals(value: object) -> object:
    if isinstance(value, list):
        return list(map(_without_vitals, value))
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if key not in _VITALS}
    return value


def _operators(given: Any) -> Any:
    report = _play_on_a_ledger(given)[_FIRST_WORKER]
    del report["attempts"], report["histories"]
    for run in report["runs"]:
        del run["attempt"], run["calls"]
    return report


def _chats(given: Any) -> Any:
    reports = _play_on_a_ledger(given)
    for report in reports.values():
        del report["ended"], report["warned"]
        report["answers"] = _without_vitals(report["answers"])
    return reports


def _play_on_a_ledger(given: Any) -> Any:
    loop = VirtualLoop()
    with (
        open_ledger(given.get("target", ":memory:"), durable=False, clock=lambda: int(loop.now))
        if "ledger" in given
        else nullcontext() as ledger,
        asyncio.Runner(loop_factory=lambda: loop) as runner,
    ):
        return runner.run(_play(given, loop, ledger))


async def _play(given: Any, loop: VirtualLoop, ledger: Ledger | None) -> object:
    stages = {_FIRST_WORKER: Stage(loop, ledger, given)}
    try:
        for action in given["timeline"]:
            if action.get("busy"):
                loop.now = max(loop.now, action["at"])
            else:
                await loop.advance(action["at"])
            if (worker := action.get("worker", _FIRST_WORKER)) not in stages:
                stages[worker] = Stage(loop, ledger, given | {"name": worker})
            stages[worker].apply(action)
            await loop.settle()
        await loop.advance(given["until"])
        return {worker: stage.report() for worker, stage in stages.items()}
    finally:
        await _strike(loop, list(stages.values()))


async def _strike(loop: VirtualLoop, stages: list[Stage]) -> None:
    """End whatever the timeline has left going, so that no task or thread outlives it."""
    for stage in stages:
        stage.apply({"do": "restore"})
    await loop.settle()
    while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in tasks:
            task.cancel()
        await loop.settle()
    for stage in stages:
        stage.close()


OPERATIONS = {
    "supervisor": _supervisor,
    "live": _live,
    "events": _events,
    "turns": _turns,
    "operators": _operators,
    "chats": _chats,
}
