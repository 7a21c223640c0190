"""The handle of a run whose work is in this process."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from ...contract.event import RunEvent
from ...contract.outcome import RunOutcome
from ..errors import UnrecordedOutcomeError
from ..handle import RunHandle, StopFunction
from ..runtime.loops import running_loop
from .driver import Driver


class LocalHandle(RunHandle):
    def __init__(self, driver: Driver, stop: StopFunction, is_new: bool = False) -> None:
        super().__init__(driver.plan.run_id, driver.plan.key, stop, is_new)
        self._driver = driver

    async def outcome(self) -> RunOutcome:
        await self._driver.ended()
        if isinstance(self._driver.answer, UnrecordedOutcomeError) and self._driver.state.is_sealed:
            return await self._driver.confirmed_outcome()
        return self._driver.outcome()

    def outcome_sync(self) -> RunOutcome:
        if self._driver.answer is None and running_loop() is self._driver.loop:
            raise RuntimeError(
                "outcome_sync would block the loop that the run needs: await outcome()"
            )
        return super().outcome_sync()

    async def _events(self, after: int) -> AsyncGenerator[RunEvent, None]:
        transcript = self._driver.transcript
        async with aclosing(transcript.events(after)) as events:
            async for event in events:
                yield event
        outcome = await self._driver.confirmed_outcome()
        yield RunEvent(transcript.length + 1, "end", outcome=outcome)

    def _pieces(self, after: int) -> AsyncGenerator[str, None]:
        return self._driver.transcript.pieces(after)
