"""Stores what runs have used within half a second, and sooner where another write can take it."""

from collections.abc import Iterable

from ...ledger.ops.writes.usage import UsageWrite
from ...ledger.ops.writes.write import Write, Written
from ...ledger.outages import is_outage
from ..runtime.clock import Cancel
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from .batches import Request
from .owned import OwnedRun
from .scheduler import Scheduler
from .writer import Writer

_WAIT_MS = 500


class UsageWriter:
    def __init__(self, scheduler: Scheduler, writer: Writer) -> None:
        self._scheduler, self._writer = scheduler, writer
        self._unstored: dict[OwnedRun, None] = {}
        self._cancel_timer: Cancel | None = None

    def note(self, run: OwnedRun) -> None:
        """Its usage has changed. After its last write, its process may be about to exit."""
        with dispatch:
            self._unstored[run] = None
            if run.state.phase in ("sealing", "done"):
                self.store([run])
            elif not self._cancel_timer:
                wait = self._scheduler.connection.seconds(_WAIT_MS)
                self._cancel_timer = self._scheduler.clock.after(wait, self.store_all)

    def take(self, runs: Iterable[OwnedRun]) -> list[OwnedRun]:
        """Those with something to store. The caller does that, or notes them again."""
        taken = [run for run in runs if run in self._unstored]
        for run in taken:
            del self._unstored[run]
        if self._cancel_timer and not self._unstored:
            self._cancel_timer()
            self._cancel_timer = None
        return taken

    def store(self, runs: Iterable[OwnedRun]) -> None:
        """Ahead of their next writes."""
        for run in self.take(runs):
            self._writer.add(_UsageRequest(run))

    def store_all(self) -> None:
        with dispatch:
            self.store(self._unstored)

    def store_last(self, run: OwnedRun) -> None:
        """Ahead of its seal or its handover, even if a write that may yet fail has taken it."""
        if self.take([run]) or run.state.meter.usage:
            self._writer.add(_UsageRequest(run, needs_the_next=True))


class _UsageRequest(Request):
    kind = "signal"

    def __init__(self, run: OwnedRun, *, needs_the_next: bool = False) -> None:
        self.queue_name = run.plan.key or run.plan.run_id
        self.needs_the_next = needs_the_next
        self._run = run

    def next_write(self) -> Write:
        return usage_write(self._run)

    def succeed(self, written: Written, asked_at: float) -> bool:
        return False

    def fail(self, error: Exception) -> bool:
        if self.needs_the_next and self._run.state.phase != "done":
            return True  # The seal or the handover is tried again, and must not land without it.
        if not (is_outage(error) or getattr(error, "code", None) == "closed"):
            dispatch.afterwards(warn, "its usage is not stored", error, self._run.plan.run_id)
        return is_outage(error)


def usage_write(run: OwnedRun) -> UsageWrite:
    return UsageWrite(run.plan.run_id, run.token, run.state.meter.usage, run.own_meter.usage)
