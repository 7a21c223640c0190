"""Asks the ledger the same question each tick, and sooner when there is news."""

from collections.abc import Callable, Iterable
from math import inf

from ..ledger.store import News
from .clerk import Clerk
from .clock import Cancel
from .log import warn
from .turn import turn

# News that names no runs may come all the time. Answering it takes at most a fifth of the time.
_REST_FACTOR = 4


class Poll:
    """`ask` gets the ids that the news named, or None to ask about everything."""

    def __init__(
        self,
        clerk: Clerk,
        what: str,
        ask: Callable[[set[str] | None], None],
        cares_for: Callable[[str], bool],
        *,
        goes_first: bool = False,
    ) -> None:
        self._clerk = clerk
        self._what = what
        self._ask = ask
        self._cares_for = cares_for
        self._goes_first = goes_first
        self._is_active = self._wants_all = self._is_failing = False
        self._named: set[str] = set()
        self._rested_at = -inf
        self._cancel_timer: Cancel | None = None

    def set_active(self, is_active: bool) -> None:
        with turn:
            if is_active == self._is_active:
                return
            self._is_active, self._wants_all, self._rested_at = is_active, False, -inf
            line = self._clerk.line
            (line.subscribe if is_active else line.unsubscribe)(self._hear)
            self._set_timer(self._clerk.timing.tick)

    def hurry(self, names: Iterable[str] | None = None) -> None:
        with turn:
            if names is None:
                self._wants_all = True
            else:
                self._named.update(names)
            self._clerk.soon(self._perform, first=self._goes_first)

    def _hear(self, news: News) -> None:
        ours = news and [name for name in news if self._cares_for(name)]
        if ours != []:
            self.hurry(ours)

    def _perform(self) -> None:
        now, tick = self._clerk.clock.now, self._clerk.timing.tick
        with turn:
            wants_all, named, began = self._wants_all, self._named, now()
            self._wants_all, self._named = False, set()
            if wants_all and began < self._rested_at:
                wants_all = False
                self._set_timer(self._rested_at - began)
        if not (self._is_active and (wants_all or named)):
            return
        try:
            self._ask(None if wants_all else named)
            self._is_failing = False
        except Exception as error:
            if not self._is_failing:  # Once for an outage, not once a tick.
                warn(f"{self._what} failed, and will be tried again each tick", error)
            self._is_failing = True
        if wants_all:
            with turn:
                self._rested_at = now() + min(_REST_FACTOR * (now() - began), tick)
                self._set_timer(tick)

    def _set_timer(self, delay: float) -> None:
        if self._cancel_timer:
            self._cancel_timer()
        self._cancel_timer = self._clerk.clock.after(delay, self._tick) if self._is_active else None

    def _tick(self) -> None:
        self._rested_at = -inf
        self.hurry()
