"""`recover_every`: seals the runs of dead owners, a page at a time between other calls."""

from functools import partial

from ..ledger.errors import LedgerError
from ..ledger.record import RunRecord
from .clerk import Clerk
from .clock import Cancel
from .log import warn
from .turn import turn


class Reaper:
    def __init__(self, clerk: Clerk, interval: float, *, at_once: bool) -> None:
        self._clerk = clerk
        self._interval = interval
        self._pages: list[list[str]] = []
        self._is_over = False
        self._cancel_timer: Cancel | None = None
        (clerk.soon if at_once else clerk.with_the_next)(self._reap)

    def stop(self) -> None:
        with turn:
            self._is_over = True
            if self._cancel_timer:
                self._cancel_timer()

    def _reap(self) -> None:
        if self._is_over:
            return
        try:
            if not self._pages:
                self._pages = self._clerk.line.expired_pages()
            else:
                self._report(self._clerk.line.recover(self._pages.pop(0)))
        except Exception as error:
            if getattr(error, "code", None) == "closed":
                return
            self._pages = []
            warn("a recovery failed, and will be tried again", error)
        with turn:
            if self._pages:
                self._clerk.soon(self._reap)
            elif not self._is_over:
                again = partial(self._clerk.soon, self._reap)
                self._cancel_timer = self._clerk.clock.after(self._interval, again)

    def _report(self, found: list[RunRecord | LedgerError]) -> None:
        for each in found:
            if isinstance(each, LedgerError):
                warn("a run whose lease ran out cannot be recovered", each)
            else:
                warn("it was sealed, since its owner's lease had run out", run_id=each.run_id)
