"""All that a supervisor has because it has a ledger, set up together and wound down together."""

import asyncio
import contextlib
import weakref
from collections.abc import Awaitable, Callable, Sequence

from ...contract.errors import ContractError
from ...contract.terminal import RunTerminal
from ...ledger.ledger import Ledger
from ...ledger.model.journal import NewEntry
from ...ledger.ops.events import IdAndKey
from ...ledger.ops.writes.stop import StopWrite
from ..core.effects import StoreSeal
from ..core.state import LedgerTiming
from ..handle import RunHandle, StopFunction
from ..runtime.clock import Clock
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from .chore import Chore
from .deliveries import Consumer, Send
from .event_readers import EventReaders
from .event_writer import EventWriter
from .handle import StoredHandle
from .history import History
from .journal import Commit, JournalRequest
from .leases import Leases
from .owned import OwnedRun
from .recovery import Recovery
from .requests import (
    BeginRequest,
    EventsRequest,
    HandOverRequest,
    Kept,
    Parts,
    RewriteRequest,
    RunRequest,
    SealRequest,
    SignalRequest,
    StartRequest,
    StopRequest,
    TagsRequest,
)
from .scheduler import Scheduler
from .takeovers import Adopt, Takeovers
from .usage_writer import UsageWriter
from .waits import Waits
from .writer import Writer

Stop = Callable[[str, str | None], Awaitable[bool]]


class Session:
    def __init__(
        self,
        ledger: Ledger,
        clock: Clock,
        timing: LedgerTiming,
        keep_events: float | None,
        name: str | None,
    ) -> None:
        connection = ledger._connect_supervisor(timing.longest_silence)
        self._scheduler = scheduler = Scheduler(connection, clock, timing)
        self.timing = timing
        self.waits = Waits(scheduler)
        self._writer, self._leases = Writer(scheduler), Leases(scheduler, name)
        self._readers = EventReaders(scheduler)
        self.history = History(scheduler, is_for_runs=True)
        self.history_for_screens = History(scheduler, is_for_runs=False)
        self.connection = connection
        self.usage_writer = UsageWriter(scheduler, self._writer)
        self._event_writer, keep_ms = EventWriter(scheduler, self.usage_writer), None
        self._chores: list[Chore] = []
        if keep_events is not None:
            keep_ms = connection.milliseconds("keep_events", keep_events)
            interval = connection.seconds(min(max(keep_ms // 2, 1000), 60_000))
            expire = connection.expire_events
            self._chores.append(Chore(scheduler, "expiring events", interval, lambda: expire() > 0))
        others = (self._writer, self._leases, self.waits, self._event_writer, keep_ms)
        self._parts = Parts(scheduler, *others, self._hurry_consumers)
        self._consumers: set[Consumer] = set()
        self._has_wound_down = False

    @property
    def answered_at(self) -> float:
        """When the ledger last answered a write."""
        return self._writer.answered_at

    def start(self, run: OwnedRun) -> None:
        self._writer.add(StartRequest(self._parts, run))

    def begin(self, run: OwnedRun) -> None:
        self._writer.add(BeginRequest(self._parts, run))

    def set_tags(self, run: OwnedRun) -> None:
        self._writer.add(TagsRequest(self._parts, run))

    def signal(self, run: OwnedRun, terminal: RunTerminal) -> None:
        self._writer.add(SignalRequest(self._parts, run, terminal))

    def seal(self, run: OwnedRun, seal: StoreSeal, kept: Kept) -> None:
        after, stored = 0, self._event_writer.worth_rewriting(run)
        while after < stored:
            self._writer.add(request := RewriteRequest(self._parts, run, after, stored))
            after += request.count
        self._store_events(run, self._event_writer.drop(run))
        self.usage_writer.store_last(run)
        self._writer.add(SealRequest(self._parts, run, seal, kept))

    def commit(self, run: OwnedRun, entries: list[NewEntry], commit: Commit) -> None:
        self.usage_writer.store([run])
        self._store_events(run, self._event_writer.order(run))
        self._writer.add(JournalRequest(self._parts, run, entries, commit))

    def hand_over(self, run: OwnedRun) -> None:
        self._store_events(run, self._event_writer.drop(run))
        self.usage_writer.store_last(run)
        self._writer.add(HandOverRequest(self._parts, run))

    def take_over(
        self, names: Callable[[], list[str]], is_open_here: Callable[[str], bool], adopt: Adopt
    ) -> Takeovers:
        return Takeovers(self._scheduler, self._leases, names, is_open_here, adopt)

    def adopt(self, run: OwnedRun, leased_at: float, *, has_a_log: bool) -> None:
        if has_a_log:
            self._event_writer.add(run)
        self._leases.add(run, leased_at)
        self.waits.watch_if_first(run)

    def milliseconds(self, seconds: float) -> int:
        return self.connection.milliseconds("duration", seconds) if seconds > 0 else 0

    def handle_of(self, run_id: str, key: str | None, stop: StopFunction) -> RunHandle:
        return StoredHandle(run_id, key, self._readers, stop)

    def stop(
        self,
        stop: StopWrite,
        queue_name: str,
        stopped_here: Sequence[OwnedRun],
        only: OwnedRun | None,
    ) -> StopRequest:
        self._writer.add(request := StopRequest(self._parts, stop, queue_name, stopped_here, only))
        return request

    def release(self, run: OwnedRun) -> None:
        """The run has its answer. What is still owed for it goes on."""
        self._leases.drop(run)
        self.waits.drop(run)
        self._event_writer.drop(run)

    async def attach(
        self, run_id: str | None, key: str | None, ended_within: float | None, stop: Stop
    ) -> RunHandle | None:
        connection = self._scheduler.connection
        within = (
            None if ended_within is None else connection.milliseconds("ended_within", ended_within)
        )

        if not (found := await self._find(run_id, key, within)):
            return None

        async def stop_if_there(detail: str | None) -> bool:
            """A stop for a run that has been pruned would hit the next one with its id."""
            return await self._find(found.run_id) == found and await stop(found.run_id, detail)

        return self.handle_of(*found, stop_if_there)

    def recover(self, every: float | None, supervisor: object) -> None:
        """Unless it was asked to, it does so only for as long as the supervisor is in use."""
        scheduler = self._scheduler
        if every or not scheduler.connection.is_read_only:
            do_a_page = Recovery(scheduler.connection, self._leases).do_a_page
            interval, in_use = every or self.timing.lease / 3, weakref.ref(supervisor)
            chore = Chore(scheduler, "a recovery", interval, do_a_page, lambda: every or in_use())
            self._chores.append(chore)

    def begin_chores(self, *, at_once: bool) -> None:
        for chore in self._chores:
            chore.begin(at_once=at_once)

    async def deliver(self, send: Send, concurrency: int, claim: float, max_attempts: int) -> None:
        consumer = Consumer(self._scheduler, send, concurrency, claim, max_attempts)
        with dispatch:
            self._consumers.add(consumer)
            if self._has_wound_down:
                consumer.wind_down(rounds=1)
        try:
            await consumer.work()
        finally:
            with dispatch:
                self._consumers.discard(consumer)

    async def wind_down(self) -> None:
        for chore in self._chores:
            chore.stop()
        self.usage_writer.store_all()
        try:
            async with asyncio.timeout(self.timing.timeout):
                await self._writer.idle()
        except TimeoutError:
            warn("a drain gave up waiting for writes that the ledger is still owed")
        with dispatch:
            for request in self._writer.owed():
                if isinstance(request, RunRequest):
                    request.tell_readers_not_to_wait()
            self._has_wound_down, consumers = True, list(self._consumers)
            for consumer in consumers:
                consumer.wind_down(rounds=1)  # For the runs that a drain has just ended.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self.timing.timeout):
                for consumer in consumers:
                    await consumer.ended()
        self._readers.note_drain()

    async def _find(
        self, run_id: str | None, key: str | None = None, within: int | None = None
    ) -> IdAndKey | None:
        connection = self._scheduler.connection
        return await self._scheduler.call(lambda: connection.find_run(run_id, key, within))

    def _store_events(self, run: OwnedRun, after: int) -> None:
        while after < run.transcript.length:
            self._writer.add(request := EventsRequest(self._parts, run, after))
            after += request.count

    def _hurry_consumers(self) -> None:
        for consumer in self._consumers:
            consumer.hurry()


def need_a_ledger(session: Session | None, name: str) -> Session:
    if not session:
        raise ContractError("needs_a_ledger", "ledger", None, f"a ledger, which `{name}` needs")
    return session
