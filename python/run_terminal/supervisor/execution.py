"""One run from start to outcome (SUPERVISOR rules).

Signals come from any thread, and are merged under a lock. All else happens in `drive`, in order:
claim the run, do the work, record the cause, interrupt, wait out the grace, seal.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

from ..contract.merge import merge_run_terminal
from ..contract.outcome import RunOutcome
from ..contract.terminal import RunTerminal
from ..ledger.errors import LedgerError
from ..ledger.record import RunRecord
from ..ledger.signals import SUPERSEDED, stop_signal
from .classify import COMPLETED, Classify, judge_error
from .errors import UnrecordedOutcomeError
from .link import Link
from .run import Run, RunState
from .waiter import Waiter
from .watchdog import Watchdog
from .work import Work, WorkFunction

CALLER_CANCELLED = stop_signal("cancelled by the caller")


@dataclass(slots=True)
class Plan:
    run_id: str
    key: str | None
    timeout: float
    idle_timeout: float
    grace: float
    classify: Classify | None


class Execution:
    def __init__(self, plan: Plan, link: Link | None, clock: Callable[[], float]) -> None:
        self.run_id = plan.run_id
        self.key = plan.key
        self.is_over = False
        self.loop_thread = threading.get_ident()
        self._plan = plan
        self._link = link
        self._state = RunState()
        self._watchdog = Watchdog(clock, self.signal, plan.timeout)
        self._waiter = Waiter(lambda: self.signal(CALLER_CANCELLED))
        self._lock = threading.RLock()
        self._terminal: RunTerminal | None = None
        self._takes_signals = True
        self._cause_written: Future[Any] | None = None
        self._stored: RunRecord | None = None
        self._exit: BaseException | None = None

    def signal(self, terminal: RunTerminal, written: Future[Any] | None = None) -> bool:
        """Merge a signal and tell whether it won. `written` is its write, if one is on its way."""
        with self._lock:
            won = self._merge(terminal)
            if won and self._link:
                write = written or self._link.observe(self, terminal)
                self._cause_written = self._cause_written or write
            return won

    def supersede(self) -> None:
        """The newer run's start has already told the ledger."""
        self._merge(SUPERSEDED)

    def learn(self, record: RunRecord) -> None:
        self._stored = record
        if record.terminal:
            self._merge(record.terminal)

    def renew_lease(self, until: float) -> None:
        self._watchdog.renew_lease(until)

    async def drive(
        self, function: WorkFunction, claim: Future[None] | None, rivals: list["Execution"]
    ) -> RunOutcome:
        try:
            if self._link and claim:
                self._watchdog.watch()
                await self._waiter.attend(partial(self._link.answer, claim))
                self._watchdog.check_budget()
            for rival in rivals:
                rival.supersede()
            returned = await self._perform(function) if self._terminal is None else None
            self._close()
            return await self._seal(returned)
        finally:
            self._close()
            self._watchdog.cancel()
            self._waiter.after_calls(self._release)
            if to_reraise := self._exit or self._waiter.cancellation:
                raise to_reraise

    def _release(self) -> None:
        self.is_over = True
        if self._link:
            self._link.release(self)

    async def _perform(self, function: WorkFunction) -> str | None:
        """Do the work, and give what it returned if it completed before any signal."""
        run = Run(self.run_id, self.key, self._state, self._watchdog)
        work = Work(function, run, self._close)
        self._watchdog.watch(self._plan.idle_timeout)
        work.begin()
        await self._waiter.until(lambda: not self._takes_signals or self._terminal is not None)
        if self._terminal is not None:
            await self._interrupt(work)
        work.reap()
        if isinstance(work.error, KeyboardInterrupt | SystemExit):
            self._exit = work.error
        if self._terminal is not None:
            return None
        if work.error is not None:
            self._terminal, fallback = judge_error(work.error, self._plan.classify)
            return fallback
        self._terminal = COMPLETED
        return work.value

    async def _interrupt(self, work: Work) -> None:
        self._watchdog.watch(idle_timeout=inf)
        with self._lock:
            written = self._cause_written
        if self._link and written:
            # The ledger gets one tick to take the cause. An outage must not keep the work alive.
            written.add_done_callback(self._waiter.wake)
            await self._waiter.until(lambda: work.has_ended or written.done(), self._link.tick)
        self._state.stopped = True
        work.interrupt()
        await self._waiter.until(lambda: work.has_ended, self._plan.grace)

    async def _seal(self, returned: str | None) -> RunOutcome:
        self._watchdog.cancel()
        assert self._terminal is not None
        if self._link:
            try:
                await self._waiter.attend(partial(self._link.finish, self, self._terminal))
            except LedgerError as error:
                outcome = self._outcome(self._terminal, returned)
                raise UnrecordedOutcomeError(self.run_id, outcome, str(error)) from error
        return self._outcome(self._terminal, returned)

    def _outcome(self, ending: RunTerminal, returned: str | None) -> RunOutcome:
        if (stored := self._stored) and stored.terminal:
            ending = (
                stored.terminal if stored.sealed else merge_run_terminal(stored.terminal, ending)
            )
        is_output = returned is not None and ending.kind == "ok"
        return RunOutcome.from_terminal(ending, returned if is_output else self._state.output())

    def _merge(self, terminal: RunTerminal) -> bool:
        with self._lock:
            merged = merge_run_terminal(self._terminal, terminal)
            if not self._takes_signals or merged is self._terminal:
                return False
            self._terminal = merged
            self._state.takes_output = False
        self._waiter.wake()
        return True

    def _close(self) -> None:
        """The work is over or abandoned. From here on, only the ledger can change the ending."""
        if self._takes_signals:
            self._watchdog.check_budget()
            with self._lock:
                self._takes_signals = self._state.takes_output = False
        self._waiter.wake()
