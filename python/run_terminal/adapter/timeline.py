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
    "operators",
]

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
    loop = VirtualLoop()
    with (
        open_ledger(given.get("target", ":memory:"), durable=False, clock=lambda: int(loop.now))
        if "ledger" in given
        else nullcontext() as ledger,
        asyncio.Runner(loop_factory=lambda: loop) as runner,
    ):
        return runner.run(_play(given, loop, ledger))


async def _play(given: Any, loop: VirtualLoop, ledger: Ledger | None) -> object:
    stage = Stage(loop, ledger, given)
    try:
        for action in given["timeline"]:
            if action.get("busy"):
                loop.now = max(loop.now, action["at"])
            else:
                await loop.advance(action["at"])
            stage.apply(action)
            await loop.settle()
        await loop.advance(given["until"])
        return stage.report()
    finally:
        await stage.strike()


OPERATIONS = {
    "supervisor": _supervisor,
    "live": _live,
    "events": _events,
    "turns": _turns,
    "operators": _operators,
}
