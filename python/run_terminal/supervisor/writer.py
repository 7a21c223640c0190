"""Makes a supervisor's ledger calls, and turns their answers into events.

Writes are made one at a time and in order, off the event loop. A heartbeat that is due goes first.
"""

import asyncio
import contextlib
from collections import deque
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING

from ..contract.terminal import RunTerminal
from ..ledger.ledger import Ledger
from ..ledger.record import RunRecord
from ..ledger.signals import as_stored
from . import events as e
from .clock import Cancel, Clock
from .log import warn
from .loops import Waiters
from .machine import no_answer
from .state import LedgerTiming
from .turn import turn

if TYPE_CHECKING:
    from .driver import Driver

_PASSING_FAULTS = ("locked", "unreachable", "disk_full", "read_only", "store_error")


@dataclass(slots=True)
class StopRequest:
    run_id: str | None
    key: str | None
    terminal: RunTerminal
    stopped_here: "list[Driver]"
    answer: bool | Exception | None = None
    waiters: Waiters = field(default_factory=Waiters)


class Writer:
    def __init__(self, ledger: Ledger, clock: Clock, timing: LedgerTiming) -> None:
        self.timing = timing
        self.answered_at = -inf  # When the ledger last answered anything but a heartbeat.
        self._ledger = ledger
        self._clock = clock
        self._queue: deque[tuple[Driver, e.Write] | StopRequest] = deque()
        self._is_serving = False
        self._leased: dict[str, Driver] = {}
        self._renewed_at = -inf
        self._beat_at = inf
        self._cancel_beat: Cancel | None = None
        self._are_beats_failing = False

    def submit(self, run: "Driver", write: e.Write) -> None:
        self._enqueue((run, write))

    def submit_stop(self, stop: StopRequest) -> None:
        self._enqueue(stop)

    async def answer_to(self, stop: StopRequest) -> bool:
        """Whether it became some run's terminal. Waits while the ledger answers other calls."""
        asked_at = self._clock.now()
        while stop.answer is None:
            patience = max(asked_at, self.answered_at) + self.timing.timeout - self._clock.now()
            if patience <= 0:
                self._settle(stop, no_answer())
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
        if self._leased.get(run.run_id) is run:
            del self._leased[run.run_id]
            if not self._leased:
                self._schedule_beat()

    def _enqueue(self, request: "tuple[Driver, e.Write] | StopRequest") -> None:
        self._queue.append(request)
        if not self._is_serving:
            self._is_serving = True
            self._clock.after(0, self._serve)

    def _serve(self) -> None:
        while True:
            with turn:
                is_beat_due = self._clock.now() > self._beat_at
                self._is_serving = is_beat_due or bool(self._queue)
                if not self._is_serving:
                    return
            if is_beat_due:
                self._beat()
            elif isinstance(request := self._queue.popleft(), StopRequest):
                self._stop(request)
            else:
                self._write(*request)

    def _write(self, run: "Driver", write: e.Write) -> None:
        if run.state.phase == "done":  # It gave up waiting, or its id turned out to be another's.
            return
        try:
            match write:
                case e.Claim():
                    self._claim(run)
                case e.Record():
                    self._tell(run, self._ledger.observe(run.run_id, write.terminal), e.Recorded())
                case e.Finish():
                    if write.note:
                        self._ledger.observe(run.run_id, write.note)
                    self._tell(run, self._ledger.finish(run.run_id, write.terminal), e.Finished())
        except Exception as error:
            if isinstance(write, e.Record):
                warn("the ledger did not take its signal", error, run_id=run.run_id)
                run.send(e.Recorded())
            else:
                run.send(e.WriteFailed(error, getattr(error, "code", None) in _PASSING_FAULTS))

    def _claim(self, run: "Driver") -> None:
        asked_at, lease = self._clock.now(), self.timing.lease
        record = self._ledger.start(run.run_id, run.key, lease, run.plan.supersedes)
        with turn:
            if run.state.phase != "done":
                self._leased[run.run_id] = run
                if len(self._leased) == 1:
                    self._renewed_at = asked_at
                    self._schedule_beat()
            self._tell(run, record, e.Leased(asked_at + lease))

    def _tell(self, run: "Driver", record: RunRecord, event: e.Event) -> None:
        with turn:
            self.answered_at = self._clock.now()
            _share(record, run)
            run.send(event)

    def _stop(self, stop: StopRequest) -> None:
        if stop.answer is not None:  # Its caller gave up waiting.
            return
        try:
            if stop.run_id is not None:
                before = [self._ledger.get(stop.run_id)]
                after = [self._ledger.observe(stop.run_id, stop.terminal)]
            elif stop.key is not None:
                before = list(self._ledger.runs(key=stop.key, sealed=False))
                after = self._ledger.stop(stop.key, stop.terminal.detail)
        except Exception as error:
            self._settle(stop, error)
            return
        stored = as_stored(stop.terminal)
        had_it = {run.run_id for run in before if run and run.terminal == stored}
        has_it = {run.run_id for run in after if run.terminal == stored and not run.sealed}
        with turn:
            self.answered_at = self._clock.now()
            self._share_all(after)
            self._settle(stop, bool(has_it - had_it))

    def _settle(self, stop: StopRequest, answer: bool | Exception) -> None:
        with turn:
            if stop.answer is None:
                stop.answer = answer
                for run in stop.stopped_here:
                    if answer is False:
                        run.send(e.StopRefused())
                    run.send(e.Recorded())
        stop.waiters.wake()

    def _schedule_beat(self) -> None:
        if self._cancel_beat:
            self._cancel_beat()
        self._cancel_beat, self._beat_at = None, inf
        if self._leased:
            self._beat_at = self._clock.now() + self.timing.tick
            self._cancel_beat = self._clock.after(self.timing.tick, self._wake_for_beat)

    def _wake_for_beat(self) -> None:
        with turn:
            self._beat_at = -inf
            was_serving, self._is_serving = self._is_serving, True
        if not was_serving:
            self._serve()

    def _beat(self) -> None:
        """One call for all runs. Most beats only read: a lease is renewed after a third of it."""
        with turn:
            runs = list(self._leased.values())
        asked_at = self._clock.now()
        renew = 3 * (asked_at - self._renewed_at) >= self.timing.lease
        errors: list[Exception] = []
        if runs and self._ask_about(runs, asked_at if renew else None, errors) and renew:
            self._renewed_at = asked_at
        if errors and not self._are_beats_failing:  # Once for an outage, not once a tick.
            warn("a heartbeat failed, and will be tried again each tick", errors[0])
        self._are_beats_failing = bool(errors)
        with turn:
            self._schedule_beat()

    def _ask_about(
        self, runs: "list[Driver]", renew_at: float | None, errors: list[Exception]
    ) -> bool:
        """Tells whether the ledger answered. If not, each run minds its own lease."""
        try:
            run_ids = [run.run_id for run in runs]
            must_stop = self._ledger.heartbeat(run_ids, renew=renew_at is not None)
        except Exception as error:
            errors.append(error)
            if getattr(error, "code", None) != "corrupt" or len(runs) < 2:
                return False
            # One unreadable row must not cost the other runs their leases and their stops.
            halves = (runs[::2], runs[1::2])
            return sum(self._ask_about(half, renew_at, errors) for half in halves) > 0
        with turn:
            self._share_all(must_stop)
            if renew_at is not None:
                for run in runs:
                    run.send(e.Leased(renew_at + self.timing.lease))
        return True

    def _share_all(self, records: list[RunRecord]) -> None:
        for record in records:
            if run := self._leased.get(record.run_id):
                _share(record, run)


def _share(record: RunRecord, run: "Driver") -> None:
    if record.terminal:
        run.send(e.Learned(record.terminal, record.sealed))
