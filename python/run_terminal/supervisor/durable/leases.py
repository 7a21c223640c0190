"""Renews the leases of a supervisor's runs, and brings them the signals that others have stored."""

from math import inf

from ...contract.terminal import RunTerminal
from ...contract.usage import NO_USAGE, Usage
from ...ledger.errors import LedgerError
from ...ledger.model.record import RunRecord
from ..core import triggers as on
from ..runtime.dispatch import dispatch
from .owned import OwnedRun
from .poll import Poll, Sweep
from .scheduler import Scheduler

_PAGE = 2000


class Leases:
    def __init__(self, scheduler: Scheduler) -> None:
        self.lease_ms = scheduler.connection.milliseconds("lease", scheduler.timing.lease)
        self._scheduler = scheduler
        self._leased: dict[str, OwnedRun] = {}
        self._sweep = Sweep(self._leased)
        self._renewed_at = -inf
        self._overdue: list[str] = []  # The last renewal had to pass these over.
        self._usage_stored: dict[str, Usage] = {}
        self._version_read: object = None
        self._poll = Poll(
            scheduler, "a heartbeat", self._beat, self._leased.__contains__, goes_first=True
        )

    def add(self, run: OwnedRun, leased_at: float) -> None:
        if not self._leased:
            self._renewed_at = leased_at
            self._poll.set_active(True)
        self._leased[run.plan.run_id] = run
        run.send(on.Leased(leased_at + self._scheduler.timing.lease))

    def drop(self, run: OwnedRun) -> None:
        if self._leased.get(run.plan.run_id) is run:
            del self._leased[run.plan.run_id]
            self._usage_stored.pop(run.plan.run_id, None)
            self._poll.set_active(bool(self._leased))

    def share(self, record: RunRecord) -> None:
        if record.terminal and (run := self._leased.get(record.run_id)):
            run.send(on.Learned(record.terminal, record.sealed))

    def tell(self, run_id: str, terminal: RunTerminal) -> None:
        if run := self._leased.get(run_id):
            run.send(on.Learned(terminal))

    def _beat(self, named: set[str] | None) -> bool:
        """Most beats only read: a lease is renewed after a third of it."""
        asked_at, unreadable = self._scheduler.clock.now(), list[LedgerError]()
        if named is not None:
            self._ask(list(named), None, unreadable)
        elif 3 * (asked_at - self._renewed_at) >= self._scheduler.timing.lease:
            self._overdue = self._ask(list(self._leased), asked_at, unreadable)
            self._renewed_at = asked_at
        else:
            overdue = [run_id for run_id in self._overdue if run_id in self._leased]
            self._overdue = self._ask(overdue, asked_at, unreadable)
            if self._sweep.is_under_way or self._has_changed():
                with self._sweep.page() as page:
                    self._ask(page, None, unreadable)
        if unreadable:
            raise unreadable[0]
        return self._sweep.is_under_way

    def _has_changed(self) -> bool:
        before, self._version_read = self._version_read, self._scheduler.connection.version()
        return before != self._version_read

    def _ask(
        self, run_ids: list[str], renew_at: float | None, unreadable: list[LedgerError]
    ) -> list[str]:
        """Gives the runs that were to be renewed, and could not be."""
        unrenewed: list[str] = []
        for first in range(0, len(run_ids), _PAGE):
            page = run_ids[first : first + _PAGE]
            usage = {} if renew_at is None else self._new_usage(page)
            beat = self._scheduler.connection.beat(page, renew_at is not None, usage)
            unrenewed += beat.unrenewed
            with dispatch:
                for found in beat.must_stop.values():
                    self.share(found) if isinstance(found, RunRecord) else unreadable.append(found)
                if renew_at is not None:
                    until = renew_at + self._scheduler.timing.lease
                    self._extend(page, set(beat.unrenewed), until, usage)
        return unrenewed

    def _new_usage(self, run_ids: list[str]) -> dict[str, Usage]:
        runs = filter(None, map(self._leased.get, run_ids))
        used = ((run.plan.run_id, run.state.usage) for run in runs)
        return {
            each: now for each, now in used if now is not self._usage_stored.get(each, NO_USAGE)
        }

    def _extend(
        self, run_ids: list[str], but: set[str], until: float, usage: dict[str, Usage]
    ) -> None:
        for run_id in run_ids:
            if run_id not in but and (run := self._leased.get(run_id)):
                run.send(on.Leased(until))
                if run_id in usage:
                    self._usage_stored[run_id] = usage[run_id]
