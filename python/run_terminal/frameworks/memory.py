"""What every `follow` does under `remember=True`: read the chat so far, and add to it."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Self

from ..contract.errors import ContractError
from ..contract.project import DID_NOT_RUN
from ..supervisor.durable.journal import Commit
from ..supervisor.run import Run
from .chat import Entry, Step, ToolCall, chat_of, last_step
from .guard import refuse_if_signalled

Item = dict[str, Any]

_NEVER_BEGAN = ("missing", DID_NOT_RUN)


class Memory:
    """A run's view of its key's chat. The values in its items are in the framework's own form."""

    def __init__(self, run: Run, framework: str, chat: list[Entry]) -> None:
        self._run, self._framework = run, framework
        self._latest: Commit | None = None
        self.chat = chat
        self.has_items = False  # Whether the run itself had remembered any when this was read.
        # A chat ends in a step only if this run resumes it, or an earlier attempt made it.
        self.step: Step | None = last_step(chat)

    @classmethod
    async def open(cls, run: Run, framework: str, output_of: Callable[[Any], Any]) -> Self:
        """`output_of` gives the part of a remembered result that is meant for the model."""
        run._driver.need_a_session("remember")
        if run.key is None:
            raise ContractError("needs_a_key", "key", None, "the key of the chat to remember")
        if run._driver.journal.is_remembering:  # A `follow` that failed may have left notes.
            await run.remember()
        turns = await run.history()
        refuse_if_signalled(run)
        memory = cls(run, framework, chat_of(turns, framework, output_of))
        if turns[-1].remembered:
            memory.has_items = True
            memory._close_calls_that_never_began()
        return memory

    def message(self, message: object, calls: Sequence[ToolCall]) -> None:
        self.remember({"message": message, "calls": calls})

    def result(self, id: str, result: object) -> None:
        self.remember({"id": id, "result": result})

    def other(self, other: object) -> None:
        self.remember({"other": other})

    def remember(self, *items: Item) -> None:
        """In one commit, with no wait. A later tool's mark, and the seal, are stored after it."""
        if items:
            self._latest = self._run._note(*({"by": self._framework, **item} for item in items))

    async def until_stored(self) -> None:
        if self._latest:
            await self._run._driver.is_stored_by(self._latest)

    def _close_calls_that_never_began(self) -> None:
        """Only those that are open on the screen, where an earlier attempt may have closed some."""
        results = self.step.results() if self.step else []
        ids = [call["id"] for call, kind, value in results if (kind, value) == _NEVER_BEGAN]
        if not ids:
            return
        transcript = self._run._driver.transcript
        events = map(json.loads, transcript.encoded(0, transcript.length))
        latest = {each["id"]: each["type"] for each in events if "id" in each}
        for id in ids:
            if latest.get(id) == "tool_call":
                self._run.tool_result(id, error=DID_NOT_RUN)


def refuse_own_chat(**given: object) -> None:
    """The arguments by which a framework is given a chat, each None if it was left out."""
    for name, value in given.items():
        if value is not None:
            expected = "nothing, since under `remember` the chat is made of the runs' inputs"
            raise ContractError("not_with_remember", name, value, expected)
