"""Asks the ledger the same question each tick, and sooner when there is news."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from math import inf

from ...ledger.model.event_pages import NEW_EVENTS
from ...ledger.stores.store import News
from ..runtime.clock import Cancel
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from .scheduler import Scheduler

_PAGE = 2000


class Sweep:
    """Goes round a changing set of ids a page at a time, so no look grows with their number."""

    def __init__(self, ids: Collection[str]) -> None:
        self._ids = ids
        self._left: list[str] = []

    @property
    def is_under_way(self) -> bool:
        return bool(self._left)

    @contextmanager
    def page(self) -> Iterator[list[str]]:
        """A page that fails comes again."""
        with dispatch:
            if len(self._ids) <= _PAGE or not self._left:
                self._left = list(self._ids)
            page = [each for each in self._left[-_PAGE:] if each in self._ids]
        yield page
        del self._left[-_PAGE:]


class Poll:
    """`ask` gets the ids that the news named, or None for a look of its own choice.

    It tells whether it has more to look at. Where news has names, that can wait for the next tick.
    News without names may come all the time, so each look for it is followed by a rest, which is
    `rest_factor` times as long.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        what: str,
        ask: Callable[[set[str] | None], bool | None],
        cares_for: Callable[[str], bool],
        *,
        goes_first: bool = False,
        rest_factor: int = 4,
    ) -> None:
        self._scheduler = scheduler
        self._what = what
        self._ask = ask
        self._cares_for = cares_for
        self._goes_first = goes_first
        self._rest_factor = rest_factor
        self._is_active = self._wants_all = self._is_failing = False
        self._named: set[str] = set()
        self._rested_at = -inf
        self._cancel_timer: Cancel | None = None

    def set_active(self, is_active: bool) -> None:
        with dispatch:
            if is_active == self._is_active:
                return
            self._is_active, self._wants_all, self._rested_at = is_active, False, -inf
            if is_active:
                self._scheduler.connection.subscribe(self._hear)
            else:
                self._scheduler.connection.unsubscribe(self._hear)
            self._set_timer(self._scheduler.timing.tick)

    def hurry(self, names: Iterable[str] | None = None) -> None:
        with dispatch:
            if names is None:
                self._wants_all = True
            else:
                self._named.update(names)
            self._scheduler.soon(self._perform, first=self._goes_first)

    def _hear(self, news: News) -> None:
        ours = news and [name for name in news if self._cares_for(name)]
        if ours != []:
            self.hurry(None if ours and NEW_EVENTS in ours else ours)

    def _perform(self) -> None:
        now, tick = self._scheduler.clock.now, self._scheduler.timing.tick
        with dispatch:
            wants_all, named, began = self._wants_all, self._named, now()
            self._wants_all, self._named = False, set()
            if wants_all and began < self._rested_at:
                wants_all = False
                self._set_timer(self._rested_at - began)
        if not (self._is_active and (wants_all or named)):
            return
        has_more = None
        try:
            if named:
                self._ask(named)
            has_more = wants_all and self._ask(None)
            self._is_failing = False
        except Exception as error:
            if not self._is_failing:  # Once for an outage, not once a tick.
                warn(f"{self._what} failed, and will be tried again each tick", error)
            self._is_failing = True
        if wants_all:
            with dispatch:
                rest = min(self._rest_factor * (now() - began), tick)
                self._rested_at = now() + rest
                self._set_timer(
                    rest if has_more and not self._scheduler.connection.names_its_news else tick
                )

    def _set_timer(self, delay: float) -> None:
        if self._cancel_timer:
            self._cancel_timer()
        self._cancel_timer = (
            self._scheduler.clock.after(delay, self._tick) if self._is_active else None
        )

    def _tick(self) -> None:
        self._rested_at = -inf
        self.hurry()
