"""One call of `deliver`: claims deliveries, hands them to the user's function, and reports back."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from math import inf

from ...contract.thrown import describe
from ...ledger.errors import LedgerError
from ...ledger.ops.deliveries import Delivery, Report, Terms
from ..errors import RetryLaterError
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from ..runtime.loops import Waiters, call_soon_on, spawn, users_of
from .poll import Poll
from .scheduler import Scheduler

Send = Callable[[Delivery], object]

_A_DELIVERY_IS_DUE = ""  # The news that the ledger sends for it.


class Consumer:
    def __init__(
        self, scheduler: Scheduler, send: Send, concurrency: int, claim: float, max_attempts: int
    ) -> None:
        self._connection, self._call = scheduler.connection, scheduler.call
        self._send = send
        self._concurrency = concurrency
        self._claim = claim
        self._lease = scheduler.timing.lease
        claim_ms = self._connection.milliseconds("claim", claim)
        lease_ms = self._connection.milliseconds("lease", self._lease)
        self._terms = Terms(min(claim_ms, lease_ms), max_attempts)
        self._to_renew: dict[str, Delivery] = {}
        self._loop = asyncio.get_running_loop()
        self._context = copy_context()
        self._poll = Poll(
            scheduler, "a look for deliveries", self._exchange, _A_DELIVERY_IS_DUE.__eq__
        )
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_threads: set[object] = set()
        self._in_hand = 0
        self._reports: list[Report] = []
        self._rounds_left = inf  # In which it still claims.
        self._is_cancelled = self._is_done = False
        self._error: LedgerError | None = None
        self._waiters = Waiters()

    async def work(self) -> None:
        users_of(self._loop).add(self)
        self._poll.set_active(True)
        self.hurry()
        try:
            await self.ended()
        except asyncio.CancelledError:
            self._is_cancelled = True
            self.wind_down(rounds=0)
            for task in self._tasks - self._in_threads:  # A thread would send it anyway.
                task.cancel()
            await self.ended()  # What was sent must be acknowledged, or it would be sent again.
            raise
        finally:
            users_of(self._loop).discard(self)
            self._poll.set_active(False)
        if self._error:
            raise self._error

    def on_loop_closed(self) -> None:
        """What it has in hand is left to its claim's expiry."""
        self._poll.set_active(False)
        self._is_done = True
        self._waiters.wake()

    async def ended(self) -> None:
        await self._waiters.until(lambda: self._is_done)

    def hurry(self) -> None:
        self._poll.hurry([_A_DELIVERY_IS_DUE])

    def wind_down(self, rounds: int) -> None:
        with dispatch:
            self._rounds_left = min(self._rounds_left, rounds)
            self.hurry()

    def _exchange(self, _: object) -> None:
        with dispatch:
            reports, self._reports = self._reports, []
            room = self._concurrency - self._in_hand if self._rounds_left > 0 else 0
            self._rounds_left -= 1
            to_renew = list(self._to_renew.values())
        try:
            if reports or room or to_renew:
                terms, save = self._terms, self._save
                claimed, stale, reports = self._connection.exchange(
                    reports, room, terms, save, to_renew
                )
                for each in to_renew:
                    self._to_renew.pop(each.run_id, None)
                self._hand_out(claimed, stale)
        except LedgerError as error:
            if error.code != "closed":
                raise
            self._error, self._rounds_left = error, 0
        finally:
            with dispatch:  # At the end, what could not be reported is left to its claim's expiry.
                self._is_done = self._rounds_left <= 0 and not (self._in_hand or self._reports)
                self._reports += reports
            self._waiters.wake()

    async def _save(self, delivery: Delivery, progress: str | None) -> bool:
        return await self._call(lambda: self._connection.save_progress(delivery, progress))

    def _hand_out(self, claimed: list[Delivery | LedgerError], stale: list[Report]) -> None:
        for delivery, *_ in stale:
            warn("its delivery outlived its claim, and may be sent twice", run_id=delivery.run_id)
        for each in claimed:
            if isinstance(each, LedgerError):
                warn("a delivery cannot be read", each)
        if deliveries := [each for each in claimed if isinstance(each, Delivery)]:
            with dispatch:
                self._in_hand += len(deliveries)
            call_soon_on(self._loop, self._begin, deliveries, context=self._context)

    def _begin(self, deliveries: list[Delivery]) -> None:
        for delivery in deliveries:
            task = spawn(self._attempt(delivery))
            self._tasks.add(task)
            task.add_done_callback(partial(self._report, delivery))
            if self._is_cancelled:
                task.cancel()
            elif self._claim > self._lease:
                self._renew_later(delivery, task)

    def _renew_later(self, delivery: Delivery, task: asyncio.Task[None]) -> None:
        """On the handler's loop, so that a loop that is stuck lets its claims go."""

        def renew() -> None:
            if not task.done():
                with dispatch:
                    self._to_renew[delivery.run_id] = delivery
                    self.hurry()
                self._renew_later(delivery, task)

        timer = self._loop.call_later(self._lease / 3, renew)
        task.add_done_callback(lambda _: timer.cancel())

    async def _attempt(self, delivery: Delivery) -> None:
        try:
            async with asyncio.timeout(self._claim) as claim:
                is_async = inspect.iscoroutinefunction(self._send)
                result = self._send(delivery) if is_async else self._send_in_a_thread(delivery)
                while inspect.isawaitable(result):  # Until then, nothing may have been sent.
                    result = await result
        except TimeoutError as error:
            raise TimeoutError("it outlived its claim") if claim.expired() else error from None

    async def _send_in_a_thread(self, delivery: Delivery) -> object:
        """One of its own, and a daemon: in a pool, its claim could run out while it waited."""

        def send() -> None:
            try:
                done.set_result(self._send(delivery))
            except BaseException as error:
                done.set_exception(error)

        done, task = Future[object](), asyncio.current_task()
        done.set_running_or_notify_cancel()
        threading.Thread(target=copy_context().run, args=(send,), daemon=True).start()
        self._in_threads.add(task)
        try:
            return await asyncio.wrap_future(done)
        finally:
            self._in_threads.discard(task)

    def _report(self, delivery: Delivery, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        error = asyncio.CancelledError() if task.cancelled() else task.exception()
        after_ms = None
        if isinstance(error, RetryLaterError):
            after_ms = self._connection.milliseconds("after", error.after) if error.after else 0
        elif error:
            is_last = delivery.attempt >= self._terms.max_attempts
            fate = "is parked" if is_last else "will be tried again"
            warn(f"its delivery failed, and {fate}", error, run_id=delivery.run_id)
        with dispatch:
            self._in_hand -= 1
            self._reports.append(Report(delivery, describe(error) if error else None, after_ms))
            self.hurry()
