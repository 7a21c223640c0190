"""Group commit: whatever writes are waiting go into one transaction, and its answers become events.

A transaction waits only briefly for a lock. If it then fails, its lanes are tried again in halves,
by turns with new writes, until the lane that is at fault waits alone.
"""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import TYPE_CHECKING

from ..ledger.writes import Signal, Start, Stop, Write, Written
from . import events as e
from .backlog import Backlog, Lane
from .clerk import Clerk
from .heartbeat import Heartbeat
from .log import warn
from .lookout import Lookout
from .loops import Waiters
from .machine import no_answer
from .turn import turn

if TYPE_CHECKING:
    from .driver import Driver

_PASSING_FAULTS = ("locked", "unreachable", "disk_full", "read_only", "store_error")
_FIRST_LOCK_SECONDS = 0.1
_AGAIN_LOCK_SECONDS = 0.01


@dataclass(slots=True)
class StopRequest:
    write: Stop
    stopped_here: "list[Driver]" = field(default_factory=list)
    answer: bool | Exception | None = None
    waiters: Waiters = field(default_factory=Waiters)


Request = tuple["Driver", Signal | None] | StopRequest  # A start is worded only when it is sent.


@dataclass(slots=True)
class _Batch:
    lanes: list[Lane[Request]]
    requests: list[Request]
    writes: list[Write]
    asked_at: float
    answers: list[Written | Exception] = field(default_factory=list)

    def failing(self, lanes: list[Lane[Request]], error: Exception) -> "_Batch":
        failed = {id(request) for lane in lanes for request in lane.taken}
        places = [place for place, each in enumerate(self.requests) if id(each) in failed]
        requests, writes = [self.requests[at] for at in places], [self.writes[at] for at in places]
        return _Batch(lanes, requests, writes, self.asked_at, [error] * len(places))


class Writer:
    def __init__(self, clerk: Clerk, lookout: Lookout, on_delivery_due: Callable[[], None]) -> None:
        self.timing = clerk.timing
        self.answered_at = -inf  # When the ledger last answered a write.
        self._clerk = clerk
        self._now = clerk.clock.now
        self._lease_ms = clerk.line.milliseconds("lease", self.timing.lease)
        self._lookout = lookout
        self._on_delivery_due = on_delivery_due
        self._heartbeat = Heartbeat(clerk)
        self._backlog = Backlog[Request]()
        self._suspects: deque[list[Lane[Request]]] = deque()
        self._untold: _Batch | None = None

    def submit(self, run: "Driver", effect: e.Write) -> None:
        lane = run.key or run.run_id
        if isinstance(effect, e.Claim):
            self._backlog.add(lane, (run, None), "start")
        else:
            signal = Signal(run.run_id, effect.terminal, is_known=True)
            if isinstance(effect, e.Finish):
                signal.seals, signal.note = True, effect.note
                signal.code, signal.result, signal.emitted = run.what_to_keep()
            length = len(signal.result or "") + len(signal.emitted or "")
            self._backlog.add(lane, (run, signal), "signal", length)
        self._clerk.soon(self._write_new)

    def submit_stop(self, stop: StopRequest, lane: str) -> None:
        self._backlog.add(lane, stop, "stop")
        self._clerk.soon(self._write_new)

    async def answer_to(self, stop: StopRequest) -> bool:
        """Whether it became some run's terminal. Waits while the ledger answers other calls."""
        asked_at = self._now()
        while stop.answer is None:
            patience = max(asked_at, self.answered_at) + self.timing.timeout - self._now()
            if patience <= 0:
                _settle(stop, no_answer())
                break
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    await stop.waiters.until(lambda: stop.answer is not None)
        if not isinstance(stop.answer, Exception):
            return bool(stop.answer)
        if not stop.stopped_here:
            raise stop.answer
        warn("a stop took effect here, but the ledger did not confirm it", stop.answer)
        return True

    def release(self, run: "Driver") -> None:
        self._heartbeat.drop(run)
        self._lookout.drop(run)

    def _write_new(self) -> None:
        with turn:
            lanes = self._backlog.take()
        self._commit(lanes, _FIRST_LOCK_SECONDS)

    def _write_suspects(self) -> None:
        self._commit(self._suspects.popleft(), _AGAIN_LOCK_SECONDS)

    def _commit(self, lanes: list[Lane[Request]], for_a_lock: float) -> None:
        with turn:
            requests = [each for lane in lanes for each in lane.taken if _is_wanted(each)]
            batch = _Batch(lanes, requests, list(map(self._word, requests)), self._now())
        line = self._clerk.line
        try:
            if requests:
                batch.answers = line.commit(batch.writes, for_a_lock, self._tell_untold)
                self.answered_at = self._now()
        except Exception as error:
            batch = batch.failing(self._try_again(lanes, error, batch.asked_at), error)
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
        for write, answer in zip(batch.writes, batch.answers, strict=True):
            if isinstance(answer, Exception) and isinstance(write, Signal) and not write.seals:
                warn("the ledger did not take its signal", answer, run_id=write.run_id)
        with turn:
            for each in zip(batch.requests, batch.writes, batch.answers, strict=True):
                self._tell(*each, batch.asked_at)
            for lane in batch.lanes:
                self._backlog.done(lane)
            if self._backlog.has_ready:
                self._clerk.soon(self._write_new)
            if self._suspects:
                self._clerk.soon(self._write_suspects)

    def _try_again(
        self, lanes: list[Lane[Request]], error: Exception, asked_at: float
    ) -> list[Lane[Request]]:
        """Gives the lanes that have failed for good."""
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
        too_long_ago = self._now() - line.lock_timeout
        failed = [lane for lane in lanes if (lane.locked_since or 0) <= too_long_ago]
        if waiting := [lane for lane in lanes if lane not in failed]:
            rest = _FIRST_LOCK_SECONDS if line.is_a_server else 0
            self._clerk.clock.after(rest, partial(self._suspect, waiting))
        return failed

    def _suspect(self, lanes: list[Lane[Request]]) -> None:
        self._suspects.append(lanes)
        self._clerk.soon(self._write_suspects)

    def _word(self, request: Request) -> Write:
        if isinstance(request, StopRequest):
            return request.write
        run, signal = request
        if signal:
            return signal
        plan = run.plan
        is_alive = run.state.terminal is None and self._now() < run.state.budget_at
        return Start(
            run.run_id,
            run.key,
            self._lease_ms,
            supersedes=plan.supersedes and is_alive,
            rejects=plan.if_busy == "reject",
            asks_if_behind=plan.waits and run.is_first_of_key,
            parent=plan.parent.run_id if plan.parent else None,
            tags=plan.tags,
            delivers=plan.deliver,
        )

    def _tell(
        self, request: Request, write: Write, answer: Written | Exception, asked_at: float
    ) -> None:
        if isinstance(request, StopRequest):
            for record in () if isinstance(answer, Exception) else answer.records:
                self._heartbeat.share(record)
            _settle(request, answer if isinstance(answer, Exception) else answer.took_effect)
            return
        run, signal = request
        if isinstance(answer, Written) and (record := answer.records[0]).terminal:
            run.send(e.Learned(record.terminal, record.sealed))
        if signal and not signal.seals:
            run.send(e.Recorded())
        elif isinstance(answer, Exception):
            run.send(e.WriteFailed(answer, getattr(answer, "code", None) in _PASSING_FAULTS))
        elif isinstance(write, Start):
            self._admit(run, write, answer.is_behind, asked_at)
        else:
            run.send(e.Finished())
            if run.plan.deliver:
                self._on_delivery_due()

    def _admit(self, run: "Driver", start: Start, is_behind: bool, asked_at: float) -> None:
        if run.state.phase == "done":
            return
        self._heartbeat.add(run, asked_at)
        if not start.supersedes:
            run.spare_rivals()
        if start.asks_if_behind and not is_behind:
            run.send(e.KeyFreed())
        run.send(e.Leased(asked_at + self.timing.lease))
        self._lookout.mind(run)


def _is_wanted(request: Request) -> bool:
    """Not if its caller gave up waiting, or if its run's id turned out to be another's."""
    if isinstance(request, StopRequest):
        return request.answer is None
    return request[0].state.phase != "done"


def _settle(stop: StopRequest, answer: bool | Exception) -> None:
    with turn:
        if stop.answer is None:
            stop.answer = answer
            for run in stop.stopped_here:
                if answer is False:
                    run.send(e.StopRefused())
                run.send(e.Recorded())
    stop.waiters.wake()
