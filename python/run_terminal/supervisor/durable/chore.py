"""A job that comes round at an interval, and goes a page at a time between other calls."""

from collections.abc import Callable
from functools import partial

from ..runtime.clock import Cancel
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from .scheduler import Scheduler


class Chore:
    """`do_a_page` tells whether there is another. The chore ends once it `is_wanted` no more."""

    def __init__(
        self,
        scheduler: Scheduler,
        what: str,
        interval: float,
        do_a_page: Callable[[], bool],
        is_wanted: Callable[[], object] = lambda: True,
    ) -> None:
        self._is_wanted = is_wanted
        self._scheduler = scheduler
        self._what = what
        self._interval = interval
        self._do_a_page = do_a_page
        self._is_over = False
        self._cancel_timer: Cancel | None = None

    def begin(self, *, at_once: bool) -> None:
        if at_once:
            self._scheduler.soon(self._perform)
        else:
            self._scheduler.with_the_next(self._perform)

    def stop(self) -> None:
        with dispatch:
            self._is_over = True
            if self._cancel_timer:
                self._cancel_timer()

    def _perform(self) -> None:
        has_more = False
        self._is_over |= not self._is_wanted()
        try:
            has_more = not self._is_over and self._do_a_page()
        except Exception as error:
            if getattr(error, "code", None) == "closed":
                return
            warn(f"{self._what} failed, and will be tried again", error)
        with dispatch:
            again = partial(self._scheduler.soon, self._perform)
            if has_more:
                again()
            elif not self._is_over:
                self._cancel_timer = self._scheduler.clock.after(self._interval, again)
