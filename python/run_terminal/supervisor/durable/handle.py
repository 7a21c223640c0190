"""The handle of a run that is known only from the ledger: another process's, or one that ended."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from ...contract.event import RunEvent
from ...contract.outcome import RunOutcome
from ..handle import RunHandle, StopById
from .event_readers import EventReaders

_PAST_ALL_EVENTS = 2**31 - 1


class StoredHandle(RunHandle):
    def __init__(self, run_id: str, readers: EventReaders, stop: StopById) -> None:
        super().__init__(run_id)
        self._readers = readers
        self._stop = stop

    async def outcome(self) -> RunOutcome:
        [end] = [event async for event in self._events(_PAST_ALL_EVENTS)]
        assert end.outcome
        return end.outcome

    async def stop(self, detail: str | None = None) -> bool:
        return await self._stop(self.run_id, detail)

    def _events(self, after: int) -> AsyncGenerator[RunEvent, None]:
        return self._readers.read(self.run_id, min(after, _PAST_ALL_EVENTS))

    async def _pieces(self, after: int) -> AsyncGenerator[str, None]:
        async with aclosing(self._events(0)) as events:
            async for event in events:
                if event.type == "text" and event.text and (after := after - 1) < 0:
                    yield event.text
