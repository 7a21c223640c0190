"""Looks each tick for the runs that have no owner, and takes those whose names are registered."""

import asyncio
import contextlib
from collections.abc import Callable

from ...ledger.errors import LedgerError
from ...ledger.ops.turns import StoredRun
from ...ledger.ops.writes.start import new_token
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from ..runtime.loops import Waiters
from .leases import Leases
from .poll import Poll
from .scheduler import Scheduler

# It gets the runs, their token, and when they were asked for. It calls back once it has them.
Adopt = Callable[[list[StoredRun], int, float, Callable[[], None]], None]


class Takeovers:
    def __init__(
        self,
        scheduler: Scheduler,
        leases: Leases,
        names: Callable[[], list[str]],
        is_open_here: Callable[[str], bool],
        adopt: Adopt,
    ) -> None:
        self._scheduler, self._leases = scheduler, leases
        self._names, self._is_open_here, self._adopt = names, is_open_here, adopt
        self._poll = Poll(scheduler, "a look for ownerless runs", self._look, lambda _: False)
        self._is_over = False
        self._under_way = 0
        self._waiters = Waiters()

    def begin(self) -> None:
        if not self._is_over:
            self._poll.set_active(True)
            self._poll.hurry()

    def stop(self) -> None:
        self._is_over = True
        self._poll.set_active(False)

    async def idle(self) -> None:
        """Until each run that has been taken is open here, unless its loop has closed meanwhile."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._scheduler.timing.timeout):
                await self._waiters.until(lambda: not self._under_way)

    def _look(self, _: object) -> None:
        connection, leases = self._scheduler.connection, self._leases
        try:
            found = connection.ownerless(self._names())
        except LedgerError as error:
            if error.code != "closed":
                raise
            return self.stop()
        with dispatch:  # A run that is still winding down here is taken when it has left.
            run_ids = [each for each in found if not self._is_open_here(each)]
            if self._is_over or not run_ids:
                return None
            self._under_way += 1
        token, asked_at, taken = new_token(), self._scheduler.clock.now(), []
        try:
            for each in connection.take_over(run_ids, leases.owner, token, leases.lease_ms):
                if isinstance(each, LedgerError):
                    warn("a run that has no owner cannot be read", each)
                else:
                    taken.append(each)
        finally:
            self._adopt(taken, token, asked_at, self._note_adoption)
        return self._poll.hurry([""])  # There may be more.

    def _note_adoption(self) -> None:
        with dispatch:
            self._under_way -= 1
        self._waiters.wake()
