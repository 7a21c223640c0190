"""A user who has a real client in a browser's tab, and reaches the workers by their routes."""

import asyncio
import time
from typing import Any

from .fleet import Fleet, Worker
from .model import SCRIPTS
from .notes import Notes
from .user import User

PROTOCOLS = ("ai-sdk", "ai-sdk-7", "ai-sdk-6", "ag-ui")
ONLY_ADDING = ("ai-sdk", "ai-sdk-6")  # Their streams change nothing that they have shown.
_CUT_OFF = "terminated"  # What `fetch` says of a stream whose server has gone.


class Visitor(User):
    """It also watches each run as a `User` does, which gives the judge what the tab must show."""

    scenes_in_a_chat = 1  # An open tab would keep what a prune takes from the history.

    def __init__(
        self, name: str, fleet: Fleet, notes: Notes, seed: int, browser: Worker, protocol: str
    ) -> None:
        super().__init__(name, fleet, notes, seed)
        self._browser, self._protocol, self._tab = browser, protocol, 0

    async def _scene(self) -> None:
        self._tab = await self._open()
        await self._post("send", text=self._text())
        for _ in range(self._random.randint(1, 5)):
            await self._see_it_through()
            await self._random.choice([self._say, self._say, self._edit, self._regenerate])()
        await self._see_it_through()
        await self._order("close", tab=self._tab)

    async def _see_it_through(self) -> None:
        while True:
            while self._random.random() < 0.4:
                await asyncio.sleep(self._random.choice([0, 0.05, 0.3]) * self._random.random())
                await self._random.choice([self._stop, self._come_back, self._interrupt])()
            await self._compare()
            last = self._sent[-1]["run_id"]
            if not (requests := (await self._endings[last]).get("requests")):
                return
            approves = self._random.random() < 0.75
            answers = {each["id"]: approves for each in requests}
            await self._post("answer", approves, input=answers, resumes=last)

    async def _say(self) -> None:
        await self._post("send", text=self._text())

    async def _edit(self) -> None:
        at = self._random.randrange(len(said := self._said()))
        await self._post("edit", at, text=self._text(), replaces=said[at]["run_id"])

    async def _regenerate(self) -> None:
        last = self._said()[-1]
        await self._post("regenerate", input=last["input"], replaces=last["run_id"])

    async def _interrupt(self) -> None:
        """From a page that has not joined the reply, and so must load that when it has ended."""
        await self._use("reload", False)
        earlier = list(self._endings.values())
        await self._say()
        await asyncio.wait(earlier)
        await self._come_back()

    async def _stop(self) -> None:
        going = [run_id for run_id, ending in self._endings.items() if not ending.done()]
        await self._use("stop")
        for run_id in going:
            self._notes.add("stop", detail=None, run_id=run_id)
        await asyncio.wait(self._endings.values())

    async def _come_back(self) -> None:
        if self._protocol in ONLY_ADDING and "resumes" in self._sent[-1]:
            await asyncio.wait(self._endings.values())  # Its stream has no chunk for an answer.
        await self._use("reload")

    async def _compare(self) -> None:
        shown = await self._settle()
        await asyncio.wait(self._endings.values())
        if self._protocol in ONLY_ADDING and _has_a_retraction(await self._use("messages")):
            await self._use("reload")  # The promise is that such a client is alike after that.
            shown = await self._settle()
        views = {"the live screen": await self._use("messages")}
        live, self._tab = self._tab, await self._open()
        await self._settle()
        views |= {"a reload": await self._use("messages"), "history": await self._use("history")}
        await self._order("close", tab=self._tab)
        self._tab, run_ids = live, [each["run_id"] for each in self._sent]
        self._notes.add("tab", key=self._key, run_ids=run_ids, shown=shown, views=essence(views))

    async def _settle(self) -> list[str]:
        """It reconnects as the manual's page does. No other error is to be expected."""
        while True:
            shown, ending, error = await self._use("settle")
            if ending != "stream_failed" and error != _CUT_OFF:
                if error:
                    self._notes.add("error", key=self._key, job="tab", code=error)
                return shown
            await asyncio.sleep(0.05)
            await self._come_back()

    async def _post(self, command: str, *given: Any, text: str = "", **message: Any) -> None:
        if text:
            given, message = (*given, text), {"input": text, **message}
        at, status = time.monotonic(), await self._use("post", command, *given)
        assert status == 200, (self._key, command, await self._use("settle"))
        # The routes name the run, so the history tells which it is.
        worker, said = await self._insist({"do": "reload", "key": self._key})
        message |= {"run_id": said["answer"][-1]["run_id"], "key": self._key}
        self._notes.add("message", **message, at=at, acknowledged_at=said["at"])
        if "replaces" in message:
            del self._sent[[each["run_id"] for each in self._sent].index(message["replaces"]) :]
        self._follow(message, worker)

    def _text(self) -> str:
        return f"{self._key} {next(self._numbers)} {self._random.choice(list(SCRIPTS))}"

    def _said(self) -> list[dict[str, Any]]:
        return [each for each in self._sent if "resumes" not in each]

    async def _open(self) -> int:
        url = f"{self._fleet.url}/{self._protocol}"
        return await self._order("open", given=[self._protocol, self._key, [url], True])

    async def _use(self, command: str, *given: Any) -> Any:
        return await self._order("use", tab=self._tab, command=command, given=given)

    async def _order(self, do: str, **fields: Any) -> Any:
        said = await self._browser.ask({"do": do, **fields})
        assert "error" not in said, (self._key, fields, said["error"])
        return said["answer"]


def _has_a_retraction(messages: list[dict[str, Any]]) -> bool:
    return any(part["type"] == "data-retract" for each in messages for part in each["parts"])


def essence(value: Any) -> Any:
    """Without what means the same as its absence, and what only one of AG-UI's sides can know."""
    if isinstance(value, list):
        return [essence(each) for each in value]
    if not isinstance(value, dict):
        return value
    ignored = {"interrupts", "pendingToolCallIds", "runId"}
    ignored |= {"id", "error"} if value.get("role") == "tool" else set()
    ignored |= set() if value.get("providerExecuted") else {"providerExecuted"}
    kept = {name: essence(each) for name, each in value.items() if name not in ignored}
    return {name: each for name, each in kept.items() if each != {}}
