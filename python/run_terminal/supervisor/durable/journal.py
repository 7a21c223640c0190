"""The write of a run's new journal entries, and what its caller learns of it."""

from collections.abc import Callable

from ...ledger.model.journal import NewEntry
from ...ledger.ops.writes.journal import JournalWrite
from ...ledger.ops.writes.write import Write, Written
from ...ledger.outages import is_outage
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from .owned import OwnedRun
from .requests import Parts, RunRequest


class Commit:
    def __init__(self, on_settled: Callable[[], None]) -> None:
        self.is_stored: bool | None = None  # It is false if the run is sealed, or is another's.
        self._on_settled = on_settled

    @classmethod
    def refused(cls) -> "Commit":
        commit = cls(lambda: None)
        commit.settle(False)
        return commit

    def settle(self, is_stored: bool) -> None:
        self.is_stored = is_stored
        self._on_settled()


class JournalRequest(RunRequest):
    kind = "signal"

    def __init__(
        self, parts: Parts, run: OwnedRun, entries: list[NewEntry], commit: Commit
    ) -> None:
        super().__init__(parts, run)
        self.text_length = sum(len(each.value) for each in entries)
        self._commit = commit
        self._write = JournalWrite(run.plan.run_id, run.token, entries, *run.journal.tally)

    def next_write(self) -> Write | None:
        """After a failure, a later entry would stand there without those before it."""
        if self._run.journal.failure:
            self._commit.settle(False)
            return None
        return self._write

    def succeed(self, written: Written, asked_at: float) -> bool:
        self._share(written)
        run = written.run
        self._commit.settle(run is not None and run.token == self._run.token and not run.sealed)
        return False

    def fail(self, error: Exception) -> bool:
        if not is_outage(error):
            dispatch.afterwards(warn, "its journal is not stored", error, self._run.plan.run_id)
            self._run.journal.failure = error
            self._commit.settle(False)
        return is_outage(error)
