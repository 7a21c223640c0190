"""Renews the leases of a supervisor's runs, and brings them the signals that others have stored."""

from math import inf

from ...contract.terminal import RunTerminal
from ...ledger.errors import LedgerError
from ...ledger.model.record import RunRecord
from ...ledger.ops.leases import Vitals
from ..core import triggers as on
from ..runtime.dispatch import dispatch
from .owned import OwnedRun
from .poll import Poll, Sweep
from .scheduler import Scheduler

_PAGE = 2000

_Reading = tuple[float, bool]  # A run's last activity, and whether it is paused.


class Leases:
    def __init__(self, scheduler: Scheduler, owner: str | None) -> None:
        self.owner = owner or scheduler.connection.process_name
        self.lease_ms = scheduler.connection.milliseconds("lease", scheduler.timing.lease)
        self._scheduler = scheduler
        self._leased: dict[str, OwnedRun] = {}
        self._sweep, self._sweep_of_timers = Sweep(self._leased), Sweep(self._leased)
        self._renewed_at = self._loops_checked_at = -inf
        self._overdue: list[str] = []  # The last renewal had to pass these over.
        self._stored: dict[str, _Reading] = {}
        self._version_read: object = None
        self._poll = Poll(
            scheduler, "a heartbeat", self._beat, self._leased.__contains__, goes_first=True
        )

    def add(self, run: OwnedRun, leased_at: float) -> None:
        if not self._leased:
            self._renewed_at = leased_at
            self._poll.set_active(True)
        self._leased[run.plan.run_id] = run
        until = leased_at + self._scheduler.timing.lease
        run.send(on.Adopted(until) if run.plan.is_adopted else on.Leased(until))

    def drop(self, run: OwnedRun) -> None:
        if self._leased.get(run.plan.run_id) is run:
            del self._leased[run.plan.run_id]
            self._stored.pop(run.plan.run_id, None)
            self._poll.set_active(bool(self._leased))

    def holds(self, run_id: str) -> bool:
        return run_id in self._leased

    def share(self, record: RunRecord) -> None:
        if record.terminal and (run := self._leased.get(record.run_id)):
            run.send(on.Learned(record.terminal, record.sealed, record.code == "input_lapsed"))

    def tell(self, run_id: str, terminal: RunTerminal) -> None:
        if run := self._leased.get(run_id):
            run.send(on.Learned(terminal))

    def _beat(self, named: set[str] | None) -> bool:
        """Most beats only read: a lease is renewed after a third of it."""
        asked_at, unreadable = self._scheduler.clock.now(), list[LedgerError]()
        if asked_at >= self._loops_checked_at + self._scheduler.timing.tick / 2:
            self._loops_checked_at = asked_at
            self._check_blocked_loops()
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

    def _check_blocked_loops(self) -> None:
        """This thread would otherwise renew for ever the leases of runs that should have ended."""
        with self._sweep_of_timers.page() as page:
            for run in filter(None, map(self._leased.get, page)):
                run.check_blocked_loop()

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
            readings = {} if renew_at is None else self._new_readings(page)
            vitals = {run_id: self._to_vitals(*each) for run_id, each in readings.items()}
            runs = filter(None, map(self._leased.get, page))
            named = {run.plan.run_id: run for run in runs if run.plan.name}
            tokens = {run_id: run.token for run_id, run in named.items()}
            beat = self._scheduler.connection.beat(page, renew_at is not None, vitals, tokens)
            unrenewed += beat.unrenewed
            with dispatch:
                for run_id in beat.displaced:
                    named[run_id].send(on.Displaced())
                for found in beat.must_stop.values():
                    if isinstance(found, RunRecord):
                        self.share(found)
                    else:
                        unreadable.append(found)
                if renew_at is not None:
                    until = renew_at + self._scheduler.timing.lease
                    self._extend(page, {*beat.unrenewed, *beat.displaced}, until, readings)
        return unrenewed

    def _new_readings(self, run_ids: list[str]) -> dict[str, _Reading]:
        readings = (
            (run.plan.run_id, (run.activity.touched_at, run.activity.is_paused))
            for run in filter(None, map(self._leased.get, run_ids))
            if run.activity.touched_at is not None
        )
        return {run_id: now for run_id, now in readings if now != self._stored.get(run_id)}

    def _to_vitals(self, touched_at: float, is_paused: bool) -> Vitals:
        return Vitals(silent_ms=self._scheduler.milliseconds_since(touched_at), is_paused=is_paused)

    def _extend(
        self, run_ids: list[str], but: set[str], until: float, readings: dict[str, _Reading]
    ) -> None:
        for run_id in run_ids:
            if run_id not in but and (run := self._leased.get(run_id)):
                run.send(on.Leased(until))
                if run_id in readings:
                    self._stored[run_id] = readings[run_id]
