"""Ties a supervisor's runs to the ledger: starts them, keeps them alive, and finishes them."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol, TypeVar

from ..contract.terminal import RunTerminal
from ..contract.text import storable
from ..ledger.errors import LedgerError
from ..ledger.ledger import Ledger
from ..ledger.record import RunRecord
from .worker import Worker

T = TypeVar("T")

_PASSING_FAULTS = ("locked", "unreachable", "disk_full", "read_only", "store_error")


class Owner(Protocol):
    run_id: str
    is_over: bool

    def learn(self, record: RunRecord) -> None: ...
    def renew_lease(self, until: float) -> None: ...


class Link:
    def __init__(
        self,
        ledger: Ledger,
        worker: Worker,
        clock: Callable[[], float],
        lease: float,
        tick: float,
        timeout: float,
    ) -> None:
        self.tick = min(tick, lease / 3)
        self._ledger = ledger
        self._worker = worker
        self._clock = clock
        self._lease = lease
        self._timeout = timeout
        self._lock = threading.Lock()
        self._owners: dict[str, Owner] = {}
        self._renewed_at = self._answered_at = clock()

    def start(self, owner: Owner, key: str | None) -> Future[None]:
        def job() -> None:
            asked_at = self._clock()
            record = self._ledger.start(owner.run_id, key, self._lease)
            owner.renew_lease(asked_at + self._lease)
            owner.learn(record)
            with self._lock:
                if owner.is_over:
                    return
                if not self._owners:
                    self._renewed_at = asked_at
                    self._worker.repeat(self._beat, self.tick)
                self._owners[owner.run_id] = owner

        return self._submit(job)

    def observe(self, owner: Owner, terminal: RunTerminal) -> Future[None]:
        def job() -> None:
            if self._owns(owner):
                owner.learn(self._ledger.observe(owner.run_id, terminal))

        return self._submit(job)

    def stop(self, run_id: str | None, key: str | None, stop: RunTerminal) -> Future[bool]:
        """The answer tells whether this stop became some run's terminal."""

        def job() -> bool:
            if run_id is not None:
                before = [self._ledger.get(run_id)]
                after = [self._ledger.observe(run_id, stop)]
            elif key is not None:
                before = list(self._ledger.runs(key=key, sealed=False))
                after = self._ledger.stop(key, stop.detail)
            self._tell_owners(after)
            stored = RunTerminal(stop.kind, stop.source, stop.detail and storable(stop.detail))
            had_it = {run.run_id for run in before if run and run.terminal == stored}
            return any(
                run.terminal == stored and not run.sealed and run.run_id not in had_it
                for run in after
            )

        return self._submit(job)

    async def finish(self, owner: Owner, terminal: RunTerminal) -> None:
        """Retries each tick until the timeout. A repeat is safe: it would only be marked late."""

        def job() -> None:
            if self._owns(owner):
                owner.learn(self._ledger.finish(owner.run_id, terminal))
                self.release(owner)

        give_up_at = self._clock() + self._timeout
        while True:
            try:
                return await self.answer(self._submit(job))
            except LedgerError as error:
                if error.code not in _PASSING_FAULTS or self._clock() + self.tick >= give_up_at:
                    raise
            await asyncio.sleep(self.tick)

    async def answer(self, call: Future[T]) -> T:
        """Wait for a call as long as the ledger keeps answering those ahead of it."""
        asked_at = self._clock()
        waiter = asyncio.wrap_future(call)
        waiter.add_done_callback(lambda done: done.cancelled() or done.exception())
        while not call.done():
            patience = max(asked_at, self._answered_at) + self._timeout - self._clock()
            if patience <= 0:
                call.cancel()
                raise LedgerError("unreachable", "the ledger did not answer in time")
            await asyncio.wait([waiter], timeout=patience)
        self._worker.reap()
        return call.result()

    def release(self, owner: Owner) -> None:
        with self._lock:
            if self._owns(owner):
                del self._owners[owner.run_id]
                if not self._owners:
                    self._worker.repeat(None)

    def _owns(self, owner: Owner) -> bool:
        """False after a refused start, when the id is another's and must be left alone."""
        return self._owners.get(owner.run_id) is owner

    def _submit(self, job: Callable[[], T]) -> Future[T]:
        def noted() -> T:
            result = job()
            self._answered_at = self._clock()
            return result

        return self._worker.submit(noted)

    def _beat(self) -> None:
        """One call for all runs. Most beats only read: a lease is renewed after a third of it."""
        with self._lock:
            owners = list(self._owners.values())
        asked_at = self._clock()
        renew = 3 * (asked_at - self._renewed_at) >= self._lease
        if self._ask_about(owners, renew, asked_at) and renew:
            self._renewed_at = asked_at

    def _ask_about(self, owners: list[Owner], renew: bool, asked_at: float) -> bool:
        """Tells whether the ledger answered. If not, each run's watchdog minds its lease."""
        try:
            must_stop = self._ledger.heartbeat([owner.run_id for owner in owners], renew=renew)
        except Exception as error:
            if getattr(error, "code", None) != "corrupt" or len(owners) < 2:
                return False
            # One unreadable row must not cost the other runs their leases and their stops.
            halves = (owners[::2], owners[1::2])
            return sum(self._ask_about(half, renew, asked_at) for half in halves) > 0
        if renew:
            for owner in owners:
                owner.renew_lease(asked_at + self._lease)
        self._tell_owners(must_stop)
        return True

    def _tell_owners(self, records: list[RunRecord]) -> None:
        for record in records:
            if owner := self._owners.get(record.run_id):
                owner.learn(record)
