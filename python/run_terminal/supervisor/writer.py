"""Group commit: whatever writes are waiting go into one transaction, and its answers become events.

A transaction waits only briefly for a lock. If it then fails, its lanes are tried again in halves,
by turns with new writes, until the lane that is at fault waits alone. A lane whose requests must
outlast a failure rests for a tick.
"""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import TYPE_CHECKING

from ..ledger.errors import LedgerError
from ..ledger.outages import is_outage
from ..ledger.writes import Start, Stop, Written
from . import events as e
from .backlog import Backlog, Lane
from .clerk import Clerk
from .heartbeat import Heartbeat
from .log import warn
from .lookout import Lookout
from .loops import Waiters
from .machine import no_answer
from .requests import Request, SealRequest, SignalRequest, StartRequest, StopRequest
from .turn import turn

if TYPE_CHECKING:
    from .driver import Driver

_FIRST_LOCK_SECONDS = 0.1
_AGAIN_LOCK_SECONDS = 0.01


@dataclass(slots=True)
class _Batch:
    lanes: list[Lane]
    asked_at: float
    answers: dict[Request, Written | Exception]


class Writer:
    def __init__(self, clerk: Clerk, lookout: Lookout, on_delivery_due: Callable[[], None]) -> None:
        self.timing = clerk.timing
        self.now = clerk.clock.now
        self.answered_at = -inf  # When the ledger last answered a write.
        self.lease_ms = clerk.line.milliseconds("lease", self.timing.lease)
        self.heartbeat = Heartbeat(clerk)
        self.on_delivery_due = on_delivery_due
        self._clerk = clerk
        self._lookout = lookout
        self._backlog = Backlog()
        self._suspects: deque[list[Lane]] = deque()
        self._untold: _Batch | None = None
        self._is_failing = self._will_wake = False
        self._idle_waiters = Waiters()

    def submit(self, run: "Driver", effect: e.Write) -> None:
        if isinstance(effect, e.Claim):
            self._add(StartRequest(self, run))
        elif isinstance(effect, e.Finish):
            self._add(SealRequest(self, run, effect))
        else:
            self._add(SignalRequest(self, run, effect.terminal))

    def submit_stop(self, stop: Stop, lane: str, stopped_here: "list[Driver]") -> StopRequest:
        self._add(request := StopRequest(self, stop, lane, stopped_here))
        return request

    async def answer_to(self, stop: StopRequest, *, is_by_key: bool) -> bool:
        """Whether it became some run's terminal. Waits while the ledger answers other calls."""
        while stop.answer is None:
            patience = max(stop.asked_at, self.answered_at) + self.timing.timeout - self.now()
            if patience <= 0:
                stop.settle(no_answer())
                break
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    await stop.waiters.until(lambda: stop.answer is not None)
        if not isinstance(error := stop.answer, Exception):
            return bool(error)
        if not stop.stopped_here:
            raise error
        if is_by_key:
            raise _only_here(error)
        warn("a stop took effect here, but the ledger did not confirm it", error)
        return True

    async def idle(self) -> None:
        """Until no write is owed."""
        await self._idle_waiters.until(lambda: self._backlog.is_empty)

    def milliseconds(self, seconds: float) -> int:
        return self._clerk.line.milliseconds("age", seconds) if seconds > 0 else 0

    def admit(self, run: "Driver", start: Start, is_behind: bool, asked_at: float) -> None:
        self.heartbeat.add(run, asked_at)
        if not start.supersedes:
            run.spare_rivals()
        if start.asks_if_behind and not is_behind:
            run.send(e.KeyFreed())
        run.send(e.Leased(asked_at + self.timing.lease))
        self._lookout.mind(run)

    def release(self, run: "Driver") -> None:
        self.heartbeat.drop(run)
        self._lookout.drop(run)

    def _add(self, request: Request) -> None:
        self._backlog.add(request)
        self._clerk.soon(self._write_new)

    def _write_new(self) -> None:
        with turn:
            lanes = self._backlog.take()
        self._commit(lanes, _FIRST_LOCK_SECONDS)

    def _write_suspects(self) -> None:
        self._commit(self._suspects.popleft(), _AGAIN_LOCK_SECONDS)

    def _commit(self, lanes: list[Lane], for_a_lock: float) -> None:
        batch, line = _Batch(lanes, self.now(), {}), self._clerk.line
        with turn:
            worded = ((each, each.word(batch.asked_at)) for lane in lanes for each in lane.taken)
            writes = {request: write for request, write in worded if write}
        try:
            if writes:
                answers = line.commit(list(writes.values()), for_a_lock, self._tell_untold)
                batch.answers = dict(zip(writes, answers, strict=True))
                self.answered_at, self._is_failing = self.now(), False
        except Exception as error:
            batch.lanes, self._is_failing = self._try_again(lanes, error, batch.asked_at), True
            batch.answers = dict.fromkeys(writes, error)
        self._tell_untold()
        self._untold = batch
        # Answers set the event loop going, and this thread would then wait for the interpreter
        # while the server stood idle. So under load, the next transaction is sent first.
        if line.is_a_server and self._backlog.has_ready:
            self._clerk.soon(self._write_new)
        else:
            self._tell_untold()

    def _tell_untold(self) -> None:
        batch, self._untold = self._untold, None
        if not batch:
            return
        with turn:
            for lane in batch.lanes:
                self._backlog.done(lane, self._tell(lane, batch))
            if self._backlog.has_ready:
                self._clerk.soon(self._write_new)
            if self._suspects:
                self._clerk.soon(self._write_suspects)
            self._wake_later()
        self._idle_waiters.wake()

    def _tell(self, lane: Lane, batch: _Batch) -> list[Request]:
        """Gives the requests that must be sent again."""
        kept, fault = [], None
        for request in lane.taken:
            if isinstance(answer := batch.answers.get(request), Written):
                if request.succeed(answer, batch.asked_at):
                    kept.append(request)
            elif answer:
                is_in_doubt = getattr(answer, "is_in_doubt", False)
                request.is_in_doubt |= is_in_doubt
                if request.fail(answer):
                    kept.append(request)
                    fault = None if is_in_doubt else answer
        if fault:  # Those behind cannot overtake what is kept, so they share its fate.
            kept += [each for each in self._backlog.take_those_behind(lane) if each.fail(fault)]
        return kept

    def _wake_later(self) -> None:
        if self._backlog.has_resting and not self._will_wake:
            self._will_wake = True
            self._clerk.clock.after(self.timing.tick, self._wake)

    def _wake(self) -> None:
        with turn:
            self._will_wake = False
            self._backlog.wake(every_lane=not self._is_failing)
            self._clerk.soon(self._write_new)

    def _try_again(self, lanes: list[Lane], error: Exception, asked_at: float) -> list[Lane]:
        """Gives the lanes that have failed."""
        code, line = getattr(error, "code", None), self._clerk.line
        may_be_one_lane = code in ("store_error", "corrupt", None) or (
            code == "locked" and line.is_a_server
        )
        if code == "locked":
            for lane in lanes:
                lane.locked_since = asked_at if lane.locked_since is None else lane.locked_since
        if may_be_one_lane and len(lanes) > 1:
            self._suspects += (lanes[: len(lanes) // 2], lanes[len(lanes) // 2 :])
            return []
        if code != "locked":
            return lanes
        too_long_ago = self.now() - line.lock_timeout
        failed = [lane for lane in lanes if (lane.locked_since or 0) <= too_long_ago]
        if waiting := [lane for lane in lanes if lane not in failed]:
            rest = _FIRST_LOCK_SECONDS if line.is_a_server else 0
            self._clerk.clock.after(rest, partial(self._suspect, waiting))
        return failed

    def _suspect(self, lanes: list[Lane]) -> None:
        self._suspects.append(lanes)
        self._clerk.soon(self._write_suspects)


def _only_here(error: Exception) -> LedgerError:
    reach = "will reach others when the ledger is back" if is_outage(error) else "no others"
    message = f"the stop ended this supervisor's runs of the key, and {reach}: {error}"
    return LedgerError(getattr(error, "code", "store_error"), message)
