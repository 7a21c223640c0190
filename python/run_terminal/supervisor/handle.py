"""`RunHandle`: a run that goes on by itself, and that anyone may read, await or stop."""

from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from ..contract.errors import ContractError
from ..contract.outcome import RunOutcome
from .blocking import block_on
from .driver import Driver
from .loops import running_loop


class RunHandle:
    """It works from any event loop. Cancelling a reader or a waiter does not stop the run."""

    def __init__(
        self, driver: Driver, stop: Callable[[str, str | None], Coroutine[Any, Any, bool]]
    ) -> None:
        self.run_id = driver.run_id
        self._driver = driver
        self._stop = stop

    def stream(self, after: int = 0) -> AsyncGenerator[str, None]:
        """The pieces that were emitted, without the first `after`, and then each new one."""
        if type(after) is not int or after < 0:
            raise ContractError("not_a_count", "after", after, "a whole number of pieces to skip")
        return self._driver.transcript.read(after)

    async def outcome(self) -> RunOutcome:
        await self._driver.ended()
        return self._driver.outcome()

    def outcome_sync(self) -> RunOutcome:
        if self._driver.answer is None and running_loop() is self._driver.loop:
            raise RuntimeError(
                "outcome_sync would block the loop that the run needs: await outcome()"
            )
        return block_on(self.outcome)

    async def stop(self, detail: str | None = None) -> bool:
        """Tells whether this stop became the run's terminal."""
        # Without a ledger, a later run may have taken the id.
        return self._driver.state.phase != "done" and await self._stop(self.run_id, detail)

    def stop_sync(self, detail: str | None = None) -> bool:
        return block_on(lambda: self.stop(detail))
