"""Waits for others' runs: those that `wait` asks for, and those that are ahead of a queued run."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..contract.outcome import RunOutcome
from ..ledger.errors import LedgerError
from . import events as e
from .clerk import Clerk
from .loops import Waiters
from .poll import Poll
from .turn import turn

if TYPE_CHECKING:
    from .driver import Driver

_OUTCOMES_AT_ONCE = 20  # Each may be megabytes long.


@dataclass(slots=True)
class _Awaited:
    callers: int = 0
    answer: RunOutcome | LedgerError | None = None
    waiters: Waiters = field(default_factory=Waiters)


class Lookout:
    def __init__(self, clerk: Clerk) -> None:
        self._line = clerk.line
        self._awaited: dict[str, _Awaited] = {}
        self._queued: dict[str, Driver] = {}
        self._poll = Poll(clerk, "a look at the runs that are waited for", self._look, self._cares)

    async def outcome(self, run_id: str) -> RunOutcome:
        with turn:
            awaited = self._awaited.setdefault(run_id, _Awaited())
            awaited.callers += 1
            self._begin_with(run_id)
        try:
            await awaited.waiters.until(lambda: awaited.answer)
        finally:
            with turn:
                awaited.callers -= 1
                if not awaited.callers:
                    del self._awaited[run_id]
                    self._adjust()
        if isinstance(awaited.answer, LedgerError):
            raise awaited.answer
        assert awaited.answer
        return awaited.answer

    def mind(self, run: "Driver") -> None:
        """Once a queued run is the first of its key here, the ledger says when it may begin."""
        if run.state.phase == "queued" and run.is_first_of_key:
            self._queued[run.run_id] = run
            self._begin_with(run.run_id)

    def drop(self, run: "Driver") -> None:
        if self._queued.get(run.run_id) is run:
            del self._queued[run.run_id]
            self._adjust()

    def _begin_with(self, run_id: str) -> None:
        self._adjust()
        self._poll.hurry([run_id])

    def _adjust(self) -> None:
        self._poll.set_active(bool(self._awaited or self._queued))

    def _cares(self, run_id: str) -> bool:
        return run_id in self._awaited or bool(run_id and self._queued)

    def _look(self, named: set[str] | None) -> None:
        with turn:
            awaited = [each for each in named or self._awaited if each in self._awaited]
            queued = list(self._queued.values())
        try:
            ended, held_up = self._line.look(awaited, [run.run_id for run in queued])
        except LedgerError as error:
            if error.code == "closed":
                self._answer(dict.fromkeys(awaited, error))
            raise
        with turn:
            for run in queued:
                if run.run_id not in held_up:
                    self.drop(run)
                    run.send(e.KeyFreed())
        for first in range(0, len(ended), _OUTCOMES_AT_ONCE):
            self._answer(self._line.outcomes(ended[first : first + _OUTCOMES_AT_ONCE]))

    def _answer(self, answers: dict[str, RunOutcome | LedgerError | None]) -> None:
        for run_id, answer in answers.items():
            if answer and (awaited := self._awaited.get(run_id)):
                awaited.answer = answer
                awaited.waiters.wake()
