"""Work that does what a timeline tells it, and notes when it began and was interrupted."""

import asyncio
from contextlib import AbstractContextManager
from typing import Any

from .. import Run
from .contract import build_exception


class Puppet:
    def __init__(self, on_interrupt: str) -> None:
        self.began_at: float | None = None
        self.interrupted_at: float | None = None
        self._on_interrupt = on_interrupt
        self._loop = asyncio.get_running_loop()
        self._run: Run | None = None
        self._pauses: list[AbstractContextManager[None]] = []
        self._last_event: asyncio.Future[Any] = self._loop.create_future()

    @property
    def is_working(self) -> bool:
        return self._run is not None

    async def work(self, run: Run) -> str | None:
        self._run, self.began_at = run, self._loop.time()
        try:
            event = await self._await_last_event()
        finally:
            self._run = None
        if event["do"] == "throw":
            raise build_exception(event["thrown"])
        text: str | None = event.get("text")
        return text

    def obey(self, event: Any) -> None:
        assert self._run is not None
        match event["do"]:
            case "emit":
                self._run.emit(event.get("text"))
            case "touch":
                self._run.touch()
            case "pause":
                self._pauses.append(self._run.paused())
                self._pauses[-1].__enter__()
            case "resume" if self._pauses:
                self._pauses.pop(0).__exit__(None, None, None)
            case "return" | "throw":
                self._last_event.set_result(event)

    async def _await_last_event(self) -> Any:
        try:
            return await asyncio.shield(self._last_event)
        except asyncio.CancelledError:
            self.interrupted_at = self._loop.time()
            match self._on_interrupt:
                case "ignore":
                    return await self._last_event
                case "return":
                    return {"do": "return", "text": "late"}
                case "throw":
                    return {"do": "throw", "thrown": {"type": "Error", "message": "teardown"}}
            raise
