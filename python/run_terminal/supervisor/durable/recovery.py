"""`recover_every`: seals the runs of dead owners, a page at a time between other calls."""

from functools import partial

from ...ledger.errors import LedgerError
from ...ledger.model.record import RunRecord
from ..runtime.clock import Cancel
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from .scheduler import Scheduler


class Recovery:
    def __init__(self, scheduler: Scheduler, interval: float, *, at_once: bool) -> None:
        self._scheduler = scheduler
        self._interval = interval
        self._pages: list[list[str]] = []
        self._is_over = False
        self._cancel_timer: Cancel | None = None
        (scheduler.soon if at_once else scheduler.with_the_next)(self._reap)

    def stop(self) -> None:
        with dispatch:
            self._is_over = True
            if self._cancel_timer:
                self._cancel_timer()

    def _reap(self) -> None:
        if self._is_over:
            return
        try:
            if not self._pages:
                self._pages = self._scheduler.connection.expired_pages()
            else:
                self._report(self._scheduler.connection.recover(self._pages.pop(0)))
        except Exception as error:
            if getattr(error, "code", None) == "closed":
                return
            self._pages = []
            warn("a recovery failed, and will be tried again", error)
        with dispatch:
            if self._pages:
                self._scheduler.soon(self._reap)
            elif not self._is_over:
                again = partial(self._scheduler.soon, self._reap)
                self._cancel_timer = self._scheduler.clock.after(self._interval, again)

    def _report(self, found: list[RunRecord | LedgerError]) -> None:
        for each in found:
            if isinstance(each, LedgerError):
                warn("a run whose lease ran out cannot be recovered", each)
            else:
                warn("it was sealed, since its owner's lease had run out", run_id=each.run_id)
