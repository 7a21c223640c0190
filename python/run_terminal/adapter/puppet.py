"""Work that does what a timeline tells it, and notes when it began and was interrupted."""

import asyncio
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from .. import Run, RunOutcome, RunTerminal
from .contract import build_exception


def read_verdict(row: Any) -> RunOutcome | RunTerminal:
    return RunOutcome.from_dict(row) if "reason" in row else RunTerminal.from_dict(row)


class Puppet:
    def __init__(self, on_interrupt: str) -> None:
        self.run: Run | None = None
        self.is_working = False
        self._began_at: float | None = None
        self._interrupted_at: float | None = None
        self._called_back_at: list[float] = []
        self._on_interrupt = on_interrupt
        self._loop = asyncio.get_running_loop()
        self._pauses: list[AbstractContextManager[None]] = []
        self._last_event: asyncio.Future[Any] = self._loop.create_future()

    async def work(self, run: Run) -> Any:
        self.run, self.is_working, self._began_at = run, True, self._loop.time()
        try:
            event = await self._await_last_event()
        finally:
            self.is_working = False
        if event["do"] == "throw":
            raise build_exception(event["thrown"])
        return read_verdict(event["verdict"]) if "verdict" in event else event.get("text")

    def obey(self, event: Any) -> None:
        assert self.run is not None
        match event["do"]:
            case "emit":
                self.run.emit(event.get("text"))
            case "touch":
                self.run.touch()
            case "request_input":
                self.run.request_input()
            case "on_stop":
                self.run.on_stop(partial(self._call_back, event.get("thrown")))
            case "pause":
                self._pauses.append(self.run.paused(budget=event.get("budget", False)))
                self._pauses[-1].__enter__()
            case "resume" if self._pauses:
                self._pauses.pop(0).__exit__(None, None, None)
            case "return" | "throw":
                self._last_event.set_result(event)

    def report(self) -> dict[str, object]:
        return {
            "began_at": self._began_at,
            "interrupted_at": self._interrupted_at,
            "called_back_at": list(self._called_back_at),
        }

    def _call_back(self, thrown: Any) -> None:
        self._called_back_at.append(self._loop.time())
        if thrown:
            raise build_exception(thrown)

    async def _await_last_event(self) -> Any:
        try:
            return await asyncio.shield(self._last_event)
        except asyncio.CancelledError:
            self._interrupted_at = self._loop.time()
            match self._on_interrupt:
                case "ignore":
                    return await self._last_event
                case "return":
                    return {"do": "return", "text": "late"}
                case "throw":
                    return {"do": "throw", "thrown": {"type": "Error", "message": "teardown"}}
            raise
