"""`RunHandle`: a run that goes on by itself, and that anyone may read, await or stop."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator

from ..contract.errors import ContractError
from ..contract.outcome import RunOutcome
from .runtime.blocking import block_on


class RunHandle(ABC):
    """It works from any event loop. Cancelling a reader or a waiter does not stop the run."""

    def __init__(self, run_id: str) -> None:
        self.run_id = run_id

    def stream(self, after: int = 0) -> AsyncGenerator[str, None]:
        """The pieces that were emitted, without the first `after`, and then each new one."""
        if type(after) is not int or after < 0:
            raise ContractError("not_a_count", "after", after, "a whole number of pieces to skip")
        return self._read(after)

    @abstractmethod
    async def outcome(self) -> RunOutcome: ...

    def outcome_sync(self) -> RunOutcome:
        return block_on(self.outcome)

    @abstractmethod
    async def stop(self, detail: str | None = None) -> bool:
        """Tells whether this stop became the run's terminal."""

    def stop_sync(self, detail: str | None = None) -> bool:
        return block_on(lambda: self.stop(detail))

    @abstractmethod
    def _read(self, after: int) -> AsyncGenerator[str, None]: ...
