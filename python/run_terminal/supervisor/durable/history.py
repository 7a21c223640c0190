"""Reads a key's history, a page at a time between the supervisor's other calls."""

import asyncio
from functools import partial
from typing import TypeVar

from ...ledger.errors import LedgerError
from ...ledger.model.turn import Turn
from ...ledger.ops.turns import Place, StoredRun, to_line, to_turns
from ...ledger.outages import is_outage
from .scheduler import Scheduler
from .shared_read import SharedRead

T = TypeVar("T")

_MOST_KEYS = 10
_PAGE = 200


class History:
    """That for runs waits while the ledger is down, and leaves out the turns' events."""

    def __init__(self, scheduler: Scheduler, *, is_for_runs: bool) -> None:
        self._tick, self._is_for_runs = scheduler.timing.tick, is_for_runs
        read_runs = partial(scheduler.connection.read_runs, with_events=not is_for_runs)
        self._lines = SharedRead(scheduler, scheduler.connection.read_lines, _MOST_KEYS)
        self._runs = SharedRead(scheduler, read_runs, _PAGE)

    async def line_of(self, key: str, last: int | None, up_to: str | None) -> list[Place]:
        return to_line((await self._ask(self._lines, [key]))[key], last, up_to)

    async def turns(self, line: list[Place]) -> list[Turn]:
        runs = dict[str, StoredRun]()
        for first in range(0, len(line), _PAGE):
            run_ids = [each.run_id for each in line[first : first + _PAGE]]
            for run_id, run in (await self._ask(self._runs, run_ids)).items():
                if isinstance(run, LedgerError):
                    raise run
                runs[run_id] = run
        return to_turns(line, runs, with_events=not self._is_for_runs)

    async def _ask(self, read: SharedRead[T], names: list[str]) -> dict[str, T]:
        while True:
            try:
                return await read.of(names)
            except LedgerError as error:
                if not (self._is_for_runs and is_outage(error)):
                    raise
            await asyncio.sleep(self._tick)
