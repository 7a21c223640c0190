"""Work that does what a timeline tells it, and notes when it began and was interrupted."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import date
from functools import partial
from math import nan
from typing import Any

from .. import ContractError, Message, Run, RunInterruptedError, RunOutcome, RunTerminal, Turn
from .thrown import build_exception


def read_verdict(row: Any) -> RunOutcome | RunTerminal:
    return RunOutcome.from_dict(row) if "reason" in row else RunTerminal.from_dict(row)


def describe_turns(turns: list[Turn]) -> list[object]:
    return [
        {name: getattr(turn, name) for name in ("run_id", "input", "resumes", "remembered")}
        | {
            "outcome": turn.outcome and turn.outcome.to_dict(),
            "begun": [each._asdict() for each in turn.begun],
            "cut_off_text": turn.cut_off_text,
            "replaced": describe_turns(turn.replaced),
            "events": [each.to_dict() for each in turn.events],
        }
        for turn in turns
    ]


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
        self._calls: list[dict[str, object]] = []
        self._tools: dict[str, asyncio.Future[Any]] = {}
        self._tasks: list[asyncio.Task[None]] = []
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
            case "emit" | "reason" | "tool_call" | "retract" | "tool_result" | "publish" | "show":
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
            case "begin_tool" | "remember" | "history":
                self._tasks.append(self._loop.create_task(self._call(self.run, action)))
            case "end_tool" if action["id"] in self._tools:
                self._tools.pop(action["id"]).set_result(action)
            case "return" | "throw":
                self._last_action.set_result(action)

    def report(self) -> dict[str, object]:
        return {
            "began_at": self._began_at,
            "interrupted_at": self._interrupted_at,
            "called_back_at": list(self._called_back_at),
            "refused": list(self._refused),
            "inputs": self.run and self.run.inputs,
            "attempt": self.run and self.run.attempt,
            "calls": [dict(each) for each in self._calls],
        }

    async def _call(self, run: Run, action: Any) -> None:
        call: dict[str, object] = {"at": None, "result": None, "raised": None}
        self._calls.append(call)
        try:
            if action["do"] == "begin_tool":
                async with run.tool(action["id"]):
                    call["at"] = self._loop.time()
                    await self._use_tool(run, action["id"])
                return
            if action["do"] == "remember":
                await run.remember(*map(_with_oddities, action["items"]))
            else:
                call["result"] = describe_turns(await run.history())
        except RunInterruptedError:
            call["raised"] = "interrupted"
        except Exception as error:
            call["raised"] = getattr(error, "code", repr(error))
        call["at"] = self._loop.time()

    async def _use_tool(self, run: Run, id: str) -> None:
        self._tools[id] = self._loop.create_future()
        action = await self._tools[id]
        if "value" in action:
            run.tool_result(id, action["value"])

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
            "show": (value,),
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
