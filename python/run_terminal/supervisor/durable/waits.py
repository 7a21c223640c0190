"""Waits for others' runs: those that `wait` asks for, and those that are ahead of a queued run."""

from dataclasses import dataclass, field

from ...contract.outcome import RunOutcome
from ...ledger.errors import LedgerError
from ..core import triggers as on
from ..runtime.dispatch import dispatch
from ..runtime.loops import Waiters
from .owned import OwnedRun
from .poll import Poll, Sweep
from .scheduler import Scheduler

_OUTCOMES_AT_ONCE = 20  # Each may be megabytes long.


@dataclass(slots=True)
class _Awaited:
    callers: int = 0
    answer: RunOutcome | LedgerError | None = None
    waiters: Waiters = field(default_factory=Waiters)


class Waits:
    def __init__(self, scheduler: Scheduler) -> None:
        self._connection = scheduler.connection
        self._awaited: dict[str, _Awaited] = {}
        self._queued: dict[str, OwnedRun] = {}
        # News names the run that has ended, so each queued run is also found by its blocker.
        self._blockers: dict[str, str] = {}
        self._blocked: dict[str, str] = {}
        self._sweeps = Sweep(self._awaited), Sweep(self._queued)
        self._poll = Poll(
            scheduler, "a look at the runs that are waited for", self._look, self._cares
        )

    async def outcome(self, run_id: str) -> RunOutcome:
        with dispatch:
            awaited = self._awaited.setdefault(run_id, _Awaited())
            awaited.callers += 1
            self._begin_with(run_id)
        try:
            await awaited.waiters.until(lambda: awaited.answer)
        finally:
            with dispatch:
                awaited.callers -= 1
                if not awaited.callers and self._awaited.get(run_id) is awaited:
                    del self._awaited[run_id]
                    self._adjust()
        if isinstance(awaited.answer, LedgerError):
            raise awaited.answer
        assert awaited.answer
        return awaited.answer

    def watch_if_first(self, run: OwnedRun) -> None:
        """Once a queued run is the first of its key here, the ledger says when it may begin."""
        if run.state.phase == "queued" and run.state.must_wait and run.is_first_of_key:
            self._queued[run.plan.run_id] = run
            self._begin_with(run.plan.run_id)

    def drop(self, run: OwnedRun) -> None:
        if self._queued.get(run.plan.run_id) is run:
            del self._queued[run.plan.run_id]
            self._note_blocker(run, None)
            self._adjust()

    def _begin_with(self, run_id: str) -> None:
        self._adjust()
        self._poll.hurry([run_id])

    def _adjust(self) -> None:
        self._poll.set_active(bool(self._awaited or self._queued))

    def _cares(self, run_id: str) -> bool:
        return run_id in self._awaited or bool(run_id and self._queued)

    def _look(self, named: set[str] | None) -> bool:
        if named is None:
            with self._sweeps[0].page() as awaited, self._sweeps[1].page() as queued:
                self._look_at(awaited, queued)
        else:
            with dispatch:
                awaited = [each for each in named if each in self._awaited]
                named |= {self._blocked.get(each, "") for each in named}
            self._look_at(awaited, [each for each in named if each in self._queued])
        return any(sweep.is_under_way for sweep in self._sweeps)

    def _look_at(self, awaited: list[str], queued: list[str]) -> None:
        runs = [run for run in map(self._queued.get, queued) if run]
        try:
            ended, blockers = (
                self._connection.look(awaited, queued) if awaited or queued else ([], {})
            )
        except LedgerError as error:
            if error.code == "closed":
                self._answer(dict.fromkeys(awaited, error))
            raise
        with dispatch:
            for run in runs:
                if blocker := blockers.get(run.plan.run_id):
                    self._note_blocker(run, blocker)
                else:
                    self.drop(run)
                    run.send(on.KeyFreed())
        for first in range(0, len(ended), _OUTCOMES_AT_ONCE):
            self._answer(self._connection.outcomes(ended[first : first + _OUTCOMES_AT_ONCE]))

    def _note_blocker(self, run: OwnedRun, blocker: str | None) -> None:
        self._blocked.pop(self._blockers.pop(run.plan.run_id, ""), None)
        if blocker and run.plan.run_id in self._queued:
            self._blockers[run.plan.run_id], self._blocked[blocker] = blocker, run.plan.run_id

    def _answer(self, answers: dict[str, RunOutcome | LedgerError | None]) -> None:
        with dispatch:
            for run_id, answer in answers.items():
                if answer and (awaited := self._awaited.pop(run_id, None)):
                    awaited.answer = answer
                    awaited.waiters.wake()
            self._adjust()
