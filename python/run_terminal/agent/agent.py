"""`Agent`: a thin front on the supervisor. Tools and memory belong in a handler."""

from collections.abc import Awaitable, Callable
from typing import Literal, Unpack, overload

from ..contract.errors import ContractError
from ..contract.outcome import RunOutcome
from ..supervisor.core.classify import AgentWork
from ..supervisor.local.work import WorkResult
from ..supervisor.options import RunOptions
from ..supervisor.run import Run, WorkFunction
from ..supervisor.supervisor import Supervisor
from .errors import error_for

Handler = Callable[[str, Run], Awaitable[WorkResult] | WorkResult]


class Agent:
    """With no `handler(prompt, run)`, streams a reply from an OpenAI-compatible server."""

    def __init__(
        self,
        name: str | None = None,
        instructions: str | None = None,
        *,
        llm: str | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        handler: Handler | None = None,
        supervisor: Supervisor | None = None,
    ) -> None:
        if handler is None:
            from .chat import Chat  # The client is optional.

            handler = Chat(instructions, llm, base_url, api_key).reply
        self.name = name
        self.instructions = instructions
        self.supervisor = supervisor or Supervisor()
        self._handler = handler

    @overload
    def run(
        self, prompt: str, *, return_outcome: Literal[False] = False, **options: Unpack[RunOptions]
    ) -> str: ...
    @overload
    def run(
        self, prompt: str, *, return_outcome: Literal[True], **options: Unpack[RunOptions]
    ) -> RunOutcome: ...
    def run(
        self, prompt: str, *, return_outcome: bool = False, **options: Unpack[RunOptions]
    ) -> str | RunOutcome:
        """Block until the run ends. Gives its text or raises; or gives its `RunOutcome`."""
        outcome = self.supervisor.run_sync(self._work(prompt), **options)
        return outcome if return_outcome else _text_of(outcome)

    @overload
    async def astart(
        self, prompt: str, *, return_outcome: Literal[False] = False, **options: Unpack[RunOptions]
    ) -> str: ...
    @overload
    async def astart(
        self, prompt: str, *, return_outcome: Literal[True], **options: Unpack[RunOptions]
    ) -> RunOutcome: ...
    async def astart(
        self, prompt: str, *, return_outcome: bool = False, **options: Unpack[RunOptions]
    ) -> str | RunOutcome:
        """The asynchronous form of `run`."""
        outcome = await self.supervisor.run(self._work(prompt), **options)
        return outcome if return_outcome else _text_of(outcome)

    def _work(self, prompt: str) -> WorkFunction:
        if not isinstance(prompt, str):
            raise ContractError("not_text", "prompt", prompt)
        return AgentWork(self._handler, prompt)


def _text_of(outcome: RunOutcome) -> str:
    if outcome.succeeded:
        return "" if outcome.output is None else outcome.output
    own_error = outcome.exception if outcome.code else None  # With no code, a signal came first.
    if outcome.reason == "failed" and isinstance(own_error, Exception):
        raise own_error
    raise error_for(outcome) from own_error
