"""A supervisor's own connection to the ledger, which no other call of the process can hold up."""

import os
import platform
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ..contract.outcome import RunOutcome
from .errors import LedgerError
from .model.event_pages import Position
from .model.fields import to_lease_ms
from .ops import deliveries, events, leases, turns, waits
from .ops.rows import Found, read_each, to_outcome
from .ops.writes.commit import commit
from .ops.writes.events import EventsWrite
from .ops.writes.usage import UsageWrite
from .ops.writes.write import Answer, Write
from .outages import Outages, is_outage
from .stores.store import Answers, Mode, News, Patience, Row, Step, Store, rows_of
from .stores.watch import Watch


class SupervisorConnection:
    """It connects anew when it has been silent for `longest_silence` seconds."""

    def __init__(self, store: Store, watch: Watch | None, longest_silence: float) -> None:
        self.is_a_server = store.is_a_server
        self.is_read_only = store.options.read_only
        self.lock_timeout = store.options.lock_timeout
        self._store = store
        self._watch = watch
        self._now: Callable[[], float] = time.monotonic
        self._outages = Outages(0)
        self._patience = Patience(longest_silence / 2, longest_silence)

    def keep_time(self, now: Callable[[], float], lease: float) -> None:
        self._now, self._outages = now, Outages(lease / 3)

    @property
    def names_its_news(self) -> bool:
        return self._store.names_its_news

    @property
    def process_name(self) -> str:
        return f"{platform.node()}:{os.getpid()}"

    def milliseconds(self, name: str, seconds: float) -> int:
        return to_lease_ms(name, seconds)

    def seconds(self, milliseconds: int) -> float:
        return milliseconds / 1000

    def commit(
        self, writes: Sequence[Write], for_a_lock: float, meanwhile: Callable[[], None]
    ) -> list[Answer]:
        longest = self._patience
        patience = Patience(min(for_a_lock, longest.for_a_lock), longest.for_an_answer, meanwhile)
        return commit(partial(self._ask, patience=patience), writes)

    def version(self) -> object:
        return self._store.version(self._patience, by=self)

    def beat(
        self,
        run_ids: list[str],
        renew: bool,
        vitals: Mapping[str, leases.Vitals],
        tokens: Mapping[str, int],
    ) -> leases.Beat:
        return leases.beat(self._ask, run_ids, renew, vitals, tokens)

    def look(self, awaited: list[str], queued: list[str]) -> waits.Sighting:
        return waits.look(self._ask, awaited, queued, may_write=not self.is_read_only)

    def outcomes(self, run_ids: list[str]) -> dict[str, RunOutcome | LedgerError | None]:
        return read_each(to_outcome, rows_of(self._ask, "read", "outcomes", run_ids=run_ids))

    def expired_pages(self) -> list[list[str]]:
        return leases.expired_pages(self._ask)

    def recover(self, run_ids: list[str]) -> list[Found]:
        return leases.recover(self._ask, run_ids)

    def exchange(
        self,
        reports: Sequence[deliveries.Report],
        limit: int,
        terms: deliveries.Terms,
        save: deliveries.Save,
        to_renew: Sequence[deliveries.Delivery],
    ) -> deliveries.Exchange:
        first = [deliveries.renewal(to_renew, terms)] if to_renew else []
        return deliveries.exchange(self._ask, reports, limit, terms, save, *first)

    def save_progress(self, delivery: deliveries.Delivery, progress: str | None) -> bool:
        return deliveries.save_progress(self._ask, delivery, progress)

    def append_events(
        self, writes: Sequence[EventsWrite], usages: Sequence[UsageWrite]
    ) -> tuple[dict[str, events.Appended], set[str]]:
        return events.append(self._ask, writes, usages)

    def read_events(self, positions: Sequence[Position]) -> tuple[events.Pages, list[str]]:
        return events.read(self._ask, positions)

    def attend(self, run_ids: list[str]) -> None:
        if run_ids and not self.is_read_only:
            events.attend(self._ask, run_ids)

    def find_run(
        self, run_id: str | None, key: str | None, within_ms: int | None
    ) -> events.IdAndKey | None:
        return events.find_run(self._ask, run_id, key, within_ms)

    def read_lines(self, keys: list[str]) -> dict[str, list[Row]]:
        return turns.read_lines(self._ask, keys)

    def read_runs(self, run_ids: list[str], with_events: bool) -> dict[str, turns.FoundRun]:
        return turns.read_runs(self._ask, run_ids, with_events)

    def ownerless(self, names: list[str]) -> list[str]:
        return turns.ownerless(self._ask, names)

    def take_over(
        self, run_ids: list[str], owner: str, token: int, lease_ms: int
    ) -> list[turns.FoundRun]:
        return turns.take_over(self._ask, run_ids, owner, token, lease_ms)

    def expire_events(self) -> int:
        return events.expire(self._ask)

    def subscribe(self, tell: Callable[[News], None]) -> None:
        if self._watch:
            self._watch.subscribe(tell)

    def unsubscribe(self, tell: Callable[[News], None]) -> None:
        if self._watch:
            self._watch.unsubscribe(tell)

    def _ask(self, mode: Mode, /, *steps: Step, patience: Patience | None = None) -> Answers:
        asked_at, patience = self._now(), patience or self._patience
        if spared := self._outages.spared(asked_at):
            patience = patience._replace(spared_ms=self.milliseconds("outage", spared))
        try:
            answers = self._store.ask(mode, *steps, patience=patience, by=self)
        except LedgerError as error:
            if is_outage(error):
                self._outages.note_failure(asked_at, self._now())
            raise
        if mode == "write":
            self._outages.note_write(asked_at, self._now())
        return answers
