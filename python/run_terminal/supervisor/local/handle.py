"""The handle of a run whose work is in this process."""

from collections.abc import AsyncGenerator, Awaitable, Callable

from ...contract.outcome import RunOutcome
from ..handle import RunHandle
from ..runtime.loops import running_loop
from .driver import Driver


class LocalHandle(RunHandle):
    def __init__(self, driver: Driver, stop: Callable[[str, str | None], Awaitable[bool]]) -> None:
        super().__init__(driver.plan.run_id)
        self._driver = driver
        self._stop = stop

    async def outcome(self) -> RunOutcome:
        await self._driver.ended()
        return self._driver.outcome()

    def outcome_sync(self) -> RunOutcome:
        if self._driver.answer is None and running_loop() is self._driver.loop:
            raise RuntimeError(
                "outcome_sync would block the loop that the run needs: await outcome()"
            )
        return super().outcome_sync()

    async def stop(self, detail: str | None = None) -> bool:
        # Without a ledger, a later run may have taken the id.
        return self._driver.state.phase != "done" and await self._stop(self.run_id, detail)

    def _read(self, after: int) -> AsyncGenerator[str, None]:
        return self._driver.transcript.read(after)
