"""Reads other processes' runs from the ledger, in one query for all who wait for more events.

A reader asks for its next page only when it has used up the last, so a slow one holds up nobody.
"""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from ...contract.event import RunEvent
from ...ledger.errors import LedgerError, deleted
from ...ledger.model.event_pages import NEW_EVENTS, Page, Position, events_of
from ..errors import DrainingError
from ..runtime.dispatch import dispatch
from ..runtime.loops import Waiters
from .poll import Poll, Sweep
from .scheduler import Scheduler


@dataclass(slots=True)
class _Wanted:
    readers: int = 0
    page: Page | LedgerError | None = None
    round: int = 0  # That in which it got its page.
    outlasts_the_drain: bool = False
    waiters: Waiters = field(default_factory=Waiters)


class EventReaders:
    def __init__(self, scheduler: Scheduler) -> None:
        self._connection = scheduler.connection
        self._wanted: dict[str, dict[int, _Wanted]] = {}  # By run, and then by position.
        self._sweep = Sweep(self._wanted)
        self._poll = Poll(scheduler, "a look for events", self._look, self._cares, rest_factor=1)
        self._round = 0  # How many looks at all runs have begun.
        self._has_drained = False

    def note_drain(self) -> None:
        self._has_drained = True
        self._poll.hurry()

    async def read(
        self, run_id: str, key: str | None, after: int, until_drained: bool
    ) -> AsyncGenerator[RunEvent, None]:
        caught_up_in = None
        while True:
            page, round = await self._next_page(run_id, after, caught_up_in, until_drained)
            if page.key != key:
                raise deleted(run_id)
            if page.end:
                break
            for event in events_of(page):
                yield event
            after, caught_up_in = page.last_number, None if page.has_more else round
        yield page.end

    async def _next_page(
        self, run_id: str, after: int, caught_up_in: int | None, until_drained: bool
    ) -> tuple[Page, int]:
        with dispatch:
            wanted = self._wanted.setdefault(run_id, {}).setdefault(after, _Wanted())
            wanted.readers += 1
            self._poll.set_active(True)
            if caught_up_in is None:
                self._poll.hurry([run_id])
            elif caught_up_in < self._round:  # It has missed a look.
                self._poll.hurry()
        try:
            await wanted.waiters.until(
                lambda: wanted.page or (until_drained and wanted.outlasts_the_drain)
            )
        finally:
            with dispatch:
                wanted.readers -= 1
                if not (wanted.readers or wanted.page):
                    self._take(Position(run_id, after))
        if isinstance(wanted.page, LedgerError):
            raise wanted.page
        if not wanted.page:
            raise DrainingError
        return wanted.page, wanted.round

    def _cares(self, name: str) -> bool:
        return name == NEW_EVENTS or name in self._wanted

    def _look(self, named: set[str] | None) -> bool:
        if named is not None:
            self._look_at(list(named))
            return False
        with dispatch:  # Only here, since a reader between two pages must not reset the tick.
            self._poll.set_active(bool(self._wanted))
            self._round += 1
        with self._sweep.page() as run_ids:
            self._look_at(run_ids)
        return self._sweep.is_under_way

    def _look_at(self, run_ids: list[str]) -> None:
        with dispatch:
            asked = [Position(run, after) for run in run_ids for after in self._wanted.get(run, ())]
        try:
            pages, to_attend = self._connection.read_events(asked) if asked else ({}, [])
        except LedgerError as error:
            if error.code != "closed":
                self._tell_of_the_drain(asked)
                raise
            pages, to_attend = dict.fromkeys(asked, error), []
        with dispatch:
            for position, page in pages.items():
                if wanted := self._take(position):
                    wanted.page, wanted.round = page, self._round
                    wanted.waiters.wake()
        self._tell_of_the_drain(asked)
        self._connection.attend(to_attend)

    def _tell_of_the_drain(self, asked: list[Position]) -> None:
        """Those that are still waiting have had all that there is."""
        with dispatch:
            for run_id, after in asked if self._has_drained else ():
                if wanted := self._wanted.get(run_id, {}).get(after):
                    wanted.outlasts_the_drain = True
                    wanted.waiters.wake()

    def _take(self, position: Position) -> _Wanted | None:
        of_run = self._wanted.get(position.run_id, {})
        wanted = of_run.pop(position.after, None)
        if not of_run:
            self._wanted.pop(position.run_id, None)
        return wanted
