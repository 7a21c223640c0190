"""Reads a key's history, a page at a time between the supervisor's other calls."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ...ledger.errors import LedgerError
from ...ledger.model.turn import Turn
from ...ledger.ops.turns import Place, StoredRun, to_turns
from ...ledger.outages import is_outage
from .scheduler import Scheduler

T = TypeVar("T")

_PAGE = 100


class History:
    """That for runs waits while the ledger is down, and leaves out the turns' events."""

    def __init__(self, scheduler: Scheduler, *, is_for_runs: bool) -> None:
        self._scheduler = scheduler
        self._is_for_runs = is_for_runs

    async def line_of(self, key: str, last: int | None, up_to: str | None) -> list[Place]:
        return await self._ask(partial(self._scheduler.connection.line_of, key, last, up_to))

    async def turns(self, line: list[Place]) -> list[Turn]:
        runs, with_events = dict[str, StoredRun](), not self._is_for_runs
        for first in range(0, len(line), _PAGE):
            run_ids = [each.run_id for each in line[first : first + _PAGE]]
            read = partial(self._scheduler.connection.read_runs, run_ids, with_events)
            runs |= await self._ask(read)
        return to_turns(line, runs, with_events=with_events)

    async def _ask(self, question: Callable[[], T]) -> T:
        while True:
            try:
                return await self._scheduler.call(question)
            except LedgerError as error:
                if not (self._is_for_runs and is_outage(error)):
                    raise
            await asyncio.sleep(self._scheduler.timing.tick)
