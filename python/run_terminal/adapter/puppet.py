"""Work that does what a timeline tells it, and notes when it began and was interrupted."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import date
from functools import partial
from math import nan
from typing import Any

from .. import ContractError, Message, Run, RunOutcome, RunTerminal
from .thrown import build_exception


def read_verdict(row: Any) -> RunOutcome | RunTerminal:
    return RunOutcome.from_dict(row) if "reason" in row else RunTerminal.from_dict(row)


def _with_oddities(value: Any) -> object:
    """Three words stand for what JSON cannot carry."""
    if isinstance(value, dict):
        return {name: _with_oddities(member) for name, member in value.items()}
    if isinstance(value, list):
        return list(map(_with_oddities, value))
    cycle: list[object] = []
    cycle.append(cycle)
    return {"$date": date.min, "$nan": nan, "$cycle": cycle}.get(value, value)


class Puppet:
    def __init__(self, on_interrupt: str) -> None:
        self.run: Run | None = None
        self.is_working = False
        self._began_at: float | None = None
        self._interrupted_at: float | None = None
        self._called_back_at: list[float] = []
        self._refused: list[str] = []
        self._messages: dict[str, Message] = {}
        self._on_interrupt = on_interrupt
        self._loop = asyncio.get_running_loop()
        self._pauses: list[AbstractContextManager[None]] = []
        self._last_action: asyncio.Future[Any] = self._loop.create_future()

    async def work(self, run: Run) -> Any:
        self.run, self.is_working, self._began_at = run, True, self._loop.time()
        try:
            action = await self._await_last_action()
        finally:
            self.is_working = False
        if action["do"] == "throw":
            raise build_exception(action["thrown"])
        result = action.get("text", action.get("value"))
        return read_verdict(action["verdict"]) if "verdict" in action else result

    def obey(self, action: Any) -> None:
        assert self.run is not None
        match action["do"]:
            case "emit" | "reason" | "tool_call" | "retract" | "tool_result" | "publish":
                self._unless_refused(partial(self._say, self.run, action))
            case "add_usage":
                self.run.add_usage(action["model"], **action["counts"])
            case "touch":
                self.run.touch()
            case "request_input":
                self._unless_refused(partial(self.run.request_input, action.get("requests", ())))
            case "set_tags":
                self._unless_refused(partial(self.run.set_tags, action["tags"]))
            case "on_stop":
                self.run.on_stop(partial(self._call_back, action.get("thrown")))
            case "pause":
                self._pauses.append(self.run.paused(budget=action.get("budget", False)))
                self._pauses[-1].__enter__()
            case "resume" if self._pauses:
                self._pauses.pop(0).__exit__(None, None, None)
            case "return" | "throw":
                self._last_action.set_result(action)

    def report(self) -> dict[str, object]:
        return {
            "began_at": self._began_at,
            "interrupted_at": self._interrupted_at,
            "called_back_at": list(self._called_back_at),
            "refused": list(self._refused),
            "inputs": self.run and self.run.inputs,
        }

    def _unless_refused(self, call: Callable[[], None]) -> None:
        try:
            call()
        except ContractError as error:
            self._refused.append(f"{error.code} {error.field}")

    def _say(self, run: Run, action: Any) -> None:
        speaker: Any = run
        if "message" in action:
            speaker = self._messages.setdefault(action["message"], run.message())
        value = _with_oddities(action.get("value"))
        arguments = {
            "tool_call": (action.get("id"), action.get("name"), value),
            "tool_result": (action.get("id"), value, action.get("error")),
            "publish": (action.get("name"), value),
            "retract": (),
        }
        getattr(speaker, action["do"])(*arguments.get(action["do"], [action.get("text")]))

    def _call_back(self, thrown: Any) -> None:
        self._called_back_at.append(self._loop.time())
        if thrown:
            raise build_exception(thrown)

    async def _await_last_action(self) -> Any:
        try:
            return await asyncio.shield(self._last_action)
        except asyncio.CancelledError:
            self._interrupted_at = self._loop.time()
            match self._on_interrupt:
                case "ignore":
                    return await self._last_action
                case "return":
                    return {"do": "return", "text": "late"}
                case "throw":
                    return {"do": "throw", "thrown": {"type": "Error", "message": "teardown"}}
            raise
