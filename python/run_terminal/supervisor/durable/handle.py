"""The handle of a run that is known only from the ledger: another process's, or one that ended."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from ...contract.errors import ContractError
from ...contract.event import RunEvent, output_of
from ...contract.outcome import RunOutcome
from ..handle import RunHandle, StopFunction
from .event_readers import EventReaders

_PAST_ALL_EVENTS = 2**31 - 1


class StoredHandle(RunHandle):
    def __init__(
        self, run_id: str, key: str | None, readers: EventReaders, stop: StopFunction
    ) -> None:
        super().__init__(run_id, key, stop)
        self._readers = readers

    async def outcome(self) -> RunOutcome:
        [end] = [event async for event in self._events(_PAST_ALL_EVENTS, False)]
        assert end.outcome
        return end.outcome

    def _events(self, after: int, until_drained: bool) -> AsyncGenerator[RunEvent, None]:
        return self._readers.read(
            self.run_id, self.key, min(after, _PAST_ALL_EVENTS), until_drained
        )

    async def _pieces(self, after: int) -> AsyncGenerator[str, None]:
        said, last_number = list[tuple[str, int | None, str | None]](), 0
        asked = after
        async with aclosing(self._events(0, False)) as events:
            async for event in events:
                text = event.text if event.type == "text" else None
                if event.outcome and event.number > last_number + 1:
                    text = _rest_of(event.outcome.output, output_of(said) or "")
                    if text and after > 0:
                        expected = "0, since the run's pieces are not kept and cannot be counted"
                        raise ContractError("not_a_count", "after", asked, expected)
                if text and (after := after - 1) < 0:
                    yield text
                if event.type in ("text", "retract"):
                    said.append((event.type, event.message, text))
                last_number = event.number


def _rest_of(output: object, said: str) -> str | None:
    """One piece in place of the events that were not kept, or have expired."""
    return output[len(said) :] if isinstance(output, str) and output.startswith(said) else None
