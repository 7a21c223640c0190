"""`Supervisor`: the table of a process's live runs, and the ways to start and end them."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from math import inf
from typing import TypedDict, Unpack

from ..contract.checks import check_duration, check_id
from ..contract.errors import ContractError
from ..contract.outcome import SHUTDOWN, RunOutcome
from ..ledger.errors import LedgerError
from ..ledger.ledger import Ledger
from ..ledger.signals import stop_signal
from .blocking import block_on
from .classify import Classify
from .execution import Execution, Plan
from .link import Link
from .work import WorkFunction
from .worker import Worker


class RunOptions(TypedDict, total=False):
    run_id: str | None
    key: str | None
    timeout: float | None
    idle_timeout: float | None
    grace: float | None
    classify: Classify | None


class Supervisor:
    """Safe across threads and event loops. Durations are seconds.

    With a ledger, each run holds a `lease`, the ledger is asked for stops every `tick`, and a
    ledger that does not answer is given up on after `ledger_timeout`. `clock` is for tests.
    """

    _worker_type: Callable[[], Worker] = Worker

    def __init__(
        self,
        ledger: Ledger | None = None,
        *,
        lease: float = 30.0,
        tick: float = 0.1,
        ledger_timeout: float = 10.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        timing = (
            check_duration("lease", lease),
            check_duration("tick", tick),
            check_duration("ledger_timeout", ledger_timeout),
        )
        if ledger is not None and not hasattr(ledger, "heartbeat"):
            raise ContractError("not_a_ledger", "ledger", ledger, "the result of open_ledger")
        self._link = Link(ledger, self._worker_type(), clock, *timing) if ledger else None
        self._clock = clock
        self._lock = threading.RLock()
        self._runs: dict[str, Execution] = {}
        self._runs_by_key: dict[str, dict[str, Execution]] = {}
        self._is_draining = False
        self._drains: dict[Future[None], set[Execution]] = {}  # Each, with the runs it waits for.

    async def run(
        self,
        work: WorkFunction,
        run_id: str | None = None,
        key: str | None = None,
        timeout: float | None = None,
        idle_timeout: float | None = None,
        grace: float | None = 1.0,
        *,
        classify: Classify | None = None,
    ) -> RunOutcome:
        """Run `work(run)`: an async function in a task, a plain function in a thread."""
        if not callable(work):
            raise ContractError("not_a_function", "work", work, "a function that takes the run")
        plan = Plan(
            _new_run_id() if run_id is None else check_id("run_id", run_id),
            None if key is None else check_id("key", key),
            _limit("timeout", timeout),
            _limit("idle_timeout", idle_timeout),
            _limit("grace", grace),
            classify,
        )
        with self._lock:  # The table and the ledger must see racing starts in the same order.
            if plan.run_id in self._runs:
                raise ContractError("already_started", "run_id", run_id)
            if self._is_draining:
                plan.key = None  # A run that is turned away must not supersede one on another host.
            execution = Execution(plan, self._link, self._clock)
            rivals = self._of_key(plan.key)
            self._add(execution)
            claim = self._link.start(execution, plan.key) if self._link else None
            if self._is_draining:
                execution.signal(SHUTDOWN)
        try:
            return await execution.drive(work, claim, rivals)
        finally:
            self._remove(execution)

    def run_sync(self, work: WorkFunction, **options: Unpack[RunOptions]) -> RunOutcome:
        """The blocking form of `run`. The run has an event loop of its own, in another thread."""
        if options.get("run_id") is None:
            options["run_id"] = _new_run_id()

        def on_interrupt(interruption: BaseException) -> None:
            execution = self._runs.get(options["run_id"] or "")
            if execution and isinstance(interruption, SystemExit):
                execution.signal(SHUTDOWN)

        return block_on(lambda: self.run(work, **options), on_interrupt)

    async def stop(
        self, run_id: str | None = None, detail: str | None = None, *, key: str | None = None
    ) -> bool:
        """Stop one run, or a key's runs. Tells whether this stop became some run's terminal."""
        if (run_id is None) == (key is None):
            raise ContractError("invalid_id", "run_id", run_id, "either a run id or a key")
        check_id(*(("run_id", run_id) if key is None else ("key", key)))
        stop = stop_signal(detail)
        if run_id is not None and run_id not in self._runs:
            # Its task may not have begun. A stop by key must not wait: it could hit a later turn.
            await asyncio.sleep(0)
        with self._lock:
            executions = self._select(run_id, key)
            written = self._link.stop(run_id, key, stop) if self._link else None
        won_here = [execution.signal(stop, written) for execution in executions]
        if not (self._link and written):
            return any(won_here)
        try:
            return await self._link.answer(written)
        except LedgerError:
            if not any(won_here):
                raise
            return True

    def stop_sync(
        self, run_id: str | None = None, detail: str | None = None, *, key: str | None = None
    ) -> bool:
        return block_on(lambda: self.stop(run_id, detail, key=key))

    async def drain(self) -> None:
        """For host shutdown: end open runs as `aborted`, wait for them, and turn new ones away."""
        drained: Future[None] = Future()
        drained.set_running_or_notify_cancel()  # So that cancelling this call cannot cancel it.
        with self._lock:
            self._is_draining = True
            executions = list(self._runs.values())
            if not executions:
                return
            self._drains[drained] = set(executions)
        for execution in executions:
            execution.signal(SHUTDOWN)
        await asyncio.wrap_future(drained)

    def drain_sync(self) -> None:
        if threading.get_ident() in (run.loop_thread for run in list(self._runs.values())):
            raise RuntimeError("drain_sync would block the loop that its runs need: await drain()")
        block_on(self.drain)

    @property
    def open_runs(self) -> list[str]:
        """The ids of this supervisor's runs that have no outcome yet."""
        with self._lock:
            return list(self._runs)

    def _select(self, run_id: str | None, key: str | None) -> list[Execution]:
        execution = self._runs.get(run_id or "")
        return [execution] if execution else self._of_key(key)

    def _of_key(self, key: str | None) -> list[Execution]:
        return list(self._runs_by_key.get(key, {}).values()) if key else []

    def _add(self, execution: Execution) -> None:
        self._runs[execution.run_id] = execution
        if execution.key:
            self._runs_by_key.setdefault(execution.key, {})[execution.run_id] = execution

    def _remove(self, execution: Execution) -> None:
        with self._lock:
            del self._runs[execution.run_id]
            if execution.key:
                del self._runs_by_key[execution.key][execution.run_id]
                if not self._runs_by_key[execution.key]:
                    del self._runs_by_key[execution.key]
            for drained, awaited in list(self._drains.items()):
                awaited.discard(execution)
                if not awaited:
                    del self._drains[drained]
                    drained.set_result(None)


def _new_run_id() -> str:
    return os.urandom(16).hex()


def _limit(field: str, duration: float | None) -> float:
    return inf if duration is None else check_duration(field, duration)
