"""`RunHandle`: a run that goes on by itself, and that anyone may read, await or stop."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable

from ..contract.checks import check_boolean
from ..contract.errors import ContractError
from ..contract.event import RunEvent
from ..contract.outcome import RunOutcome
from .runtime.blocking import block_on
from .runtime.reading import Reading, readable

StopFunction = Callable[[str | None], Awaitable[bool]]


class RunHandle(ABC):
    """It works from any event loop, or without one. A reader who leaves does not stop the run."""

    def __init__(
        self, run_id: str, key: str | None, stop: StopFunction, is_new: bool = False
    ) -> None:
        self._stop = stop
        self.run_id = run_id
        self.key = key
        self.is_new = is_new  # The call that gave this handle has started the run.

    def events(self, after: int = 0, *, until_drained: bool = False) -> Reading[RunEvent]:
        """The events after that number, as they come. The last one is always the `end`.

        With `until_drained`, it raises `DrainingError` if the run outlasts this supervisor's drain.
        """
        seen = _check_after(after, "the number of the last event that you have")
        events = self._events(seen, check_boolean("until_drained", until_drained))
        return readable(events, size_of)

    def stream(self, after: int = 0) -> Reading[str]:
        """The pieces that were emitted, without the first `after`, and then each new one."""
        return readable(self._pieces(_check_after(after, "a whole number of pieces to skip")), len)

    @abstractmethod
    async def outcome(self) -> RunOutcome: ...

    def outcome_sync(self) -> RunOutcome:
        return block_on(self.outcome)

    async def stop(self, detail: str | None = None) -> bool:
        """Tells whether this stop became the run's terminal."""
        return await self._stop(detail)

    def stop_sync(self, detail: str | None = None) -> bool:
        return block_on(lambda: self.stop(detail))

    @abstractmethod
    def _events(self, after: int, until_drained: bool) -> AsyncGenerator[RunEvent, None]: ...

    @abstractmethod
    def _pieces(self, after: int) -> AsyncGenerator[str, None]: ...


def size_of(event: RunEvent) -> int:
    """About how many characters it takes. One that is no piece may well be large."""
    return 4000 if event.text is None else 60 + len(event.text)


def _check_after(after: int, expected: str) -> int:
    if type(after) is not int or after < 0:
        raise ContractError("not_a_count", "after", after, expected)
    return after
