"""The handle of a run whose work is in this process. It follows a run that changes owners."""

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
        if self._driver.is_elsewhere:
            return await self._in_the_ledger().outcome()
        if isinstance(self._driver.answer, UnrecordedOutcomeError) and self._driver.state.is_sealed:
            return await self._driver.confirmed_outcome()
        return self._driver.outcome()

    def outcome_sync(self) -> RunOutcome:
        if self._driver.answer is None and running_loop() is self._driver.loop:
            raise RuntimeError(
                "outcome_sync would block the loop that the run needs: await outcome()"
            )
        return super().outcome_sync()

    async def _events(self, after: int, until_drained: bool) -> AsyncGenerator[RunEvent, None]:
        transcript = self._driver.transcript
        async with aclosing(transcript.events(after)) as events:
            async for event in events:
                yield event
        outcome = None if self._driver.is_elsewhere else await self._driver.confirmed_outcome()
        if outcome and not self._driver.ends_in_the_ledger:
            yield RunEvent(transcript.shown + 1, "end", outcome=outcome)
            return
        rest = self._in_the_ledger().events(
            max(after, transcript.shown), until_drained=until_drained
        )
        async with aclosing(rest):
            async for event in rest:
                yield event

    async def _pieces(self, after: int) -> AsyncGenerator[str, None]:
        async with aclosing(self._driver.transcript.pieces(after)) as pieces:
            async for piece in pieces:
                after += 1
                yield piece
        if self._driver.is_elsewhere or self._driver.ends_in_the_ledger:
            async with aclosing(self._in_the_ledger().stream(after)) as pieces:
                async for piece in pieces:
                    yield piece

    def _in_the_ledger(self) -> RunHandle:
        return self._driver.need_a_session("handle").handle_of(self.run_id, self.key, self._stop)
