"""`Supervisor`: the ways to start, find and end a process's runs."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, Never, Unpack
from weakref import WeakSet

from ..contract.checks import check_boolean, check_count, check_duration, check_id
from ..contract.errors import ContractError
from ..contract.outcome import SHUTDOWN, RunOutcome
from ..contract.text import quote
from ..ledger.deliveries import MAX_ATTEMPTS
from ..ledger.errors import KeyBusyError
from ..ledger.ledger import Ledger
from ..ledger.signals import stop_signal
from ..ledger.tags import Tags
from ..ledger.writes import Stop as StopWrite
from .blocking import block_on
from .caller import await_outcome, stand_in
from .classify import Classify
from .clock import Clock, ThreadClock
from .courier import Send
from .driver import Driver, Host
from .events import Signal, Start, Stop
from .handle import RunHandle
from .hooks import call_hook, check_hook
from .log import warn
from .loops import Waiters, running_loop, spawn
from .machine import signal_for_children
from .office import Office
from .plan import DEFAULT_OUTPUT_LIMIT, IfBusy, Plan, RunOptions, make_plan, new_run_id
from .run import Run, WorkFunction
from .state import LedgerTiming
from .table import Table
from .turn import turn

_LAST_CALLBACKS_SECONDS = 1.0


class Supervisor:
    """Safe across threads and event loops. Durations are seconds.

    With a ledger, each run holds a `lease`, the ledger is asked for stops every `tick`, and a
    ledger that does not answer is given up on after `ledger_timeout`. `keep_output` stores each
    run's output there, and `recover_every` seals the runs of dead owners. With `strict`, no error's
    name makes a run `cancelled` or `aborted`. `on_end` gets each outcome. `clock` is for tests.
    """

    def __init__(
        self,
        ledger: Ledger | None = None,
        *,
        lease: float = 30.0,
        tick: float = 0.1,
        ledger_timeout: float = 10.0,
        keep_output: bool = False,
        recover_every: float | None = None,
        strict: bool = False,
        on_end: Callable[[RunOutcome], object] | None = None,
        clock: Callable[[], float] | Clock = time.monotonic,
    ) -> None:
        timing = LedgerTiming(
            check_duration("lease", lease),
            min(check_duration("tick", tick), lease / 3),
            check_duration("ledger_timeout", ledger_timeout),
        )
        if ledger is not None and not hasattr(ledger, "_line"):
            raise ContractError("not_a_ledger", "ledger", ledger, "the result of open_ledger")
        self._ledger, self._timing, self._clock = ledger, timing, clock
        self._keeps_output = check_boolean("keep_output", keep_output)
        self._on_end = on_end if on_end is None else check_hook("on_end", on_end, "outcome")
        self._is_strict = check_boolean("strict", strict)
        self._recover_every = recover_every
        self._set_up(is_forked=False)
        _supervisors.add(self)
        self._admits: Literal["all", "children", "none"] = "all"
        self._trace: Callable[[Plan], Callable[[RunOutcome | Exception], None]] | None = None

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
        parent: Run | None = None,
        if_busy: IfBusy = "supersede",
        tags: Tags | None = None,
        deliver: bool = False,
        output_limit: int = DEFAULT_OUTPUT_LIMIT,
        **unknown: Never,
    ) -> RunOutcome:
        """Run `work(run)`: an async function in a task, a plain function in a thread."""
        given = (work, run_id, key, timeout, idle_timeout, grace, classify, parent, if_busy, tags)
        plan = make_plan(*given, deliver, output_limit, **unknown)
        return await await_outcome(self._launch(plan, asyncio.get_running_loop()))

    def run_sync(self, work: WorkFunction, **options: Unpack[RunOptions]) -> RunOutcome:
        """The blocking form of `run`. Blocking callers share one event loop, in another thread."""
        if options.get("run_id") is None:
            options["run_id"] = new_run_id()

        def on_interrupt(interruption: BaseException) -> None:
            driver = self._table.runs.get(options["run_id"] or "")
            if driver and isinstance(interruption, SystemExit):
                driver.send(Signal(SHUTDOWN))

        def mind_blocked_ancestors() -> None:
            """Async work that calls this blocks its own loop, and so its own timer."""
            for ancestor in parent._driver.lineage() if isinstance(parent, Run) else ():
                if ancestor.loop is running_loop():
                    ancestor.check_deadlines()

        if options.get("if_busy") in ("take_over", "queue"):
            with turn:
                _refuse_to_block(self._table.of_key(options.get("key")), "run")
        parent = options.get("parent")
        meanwhile = mind_blocked_ancestors if parent and running_loop() else None
        return block_on(lambda: self.run(work, **options), on_interrupt, meanwhile)

    def start(self, work: WorkFunction, **options: Unpack[RunOptions]) -> RunHandle:
        """Start a run and return at once. Outside an event loop, it uses that of `run_sync`."""

        async def start_there() -> RunHandle:
            return self.start(work, **options)

        if not (loop := running_loop()):
            return block_on(start_there)
        driver = self._launch(make_plan(work, **options), loop, has_caller=False)
        spawn(stand_in(driver))
        return RunHandle(driver, self.stop)

    def handle(self, run_id: str) -> RunHandle | None:
        """The handle of a run that is open in this supervisor."""
        driver = self._table.runs.get(run_id)
        return RunHandle(driver, self.stop) if driver else None

    async def stop(
        self, run_id: str | None = None, detail: str | None = None, *, key: str | None = None
    ) -> bool:
        """Stop one run, or a key's runs. Tells whether this stop became some run's terminal."""
        if (run_id is None) == (key is None):
            raise ContractError("invalid_id", "run_id", run_id, "either a run id or a key")
        check_id(*(("run_id", run_id) if key is None else ("key", key)))
        terminal = stop_signal(detail)
        if run_id is not None and run_id not in self._table.runs:
            # Its task may not have begun. A stop by key must not wait: it could hit a later turn.
            await asyncio.sleep(0)
            if run_id not in self._table.runs and self._table.of_key(run_id):
                warn(
                    "a stop named this id, which is a key here: write stop(key=...)", run_id=run_id
                )
        with turn:
            driver = self._table.runs.get(run_id or "")
            drivers = [driver] if driver else self._table.of_key(key)
            stopped = [each for each in drivers if each.send(Stop(terminal))]
            if not (writer := self._writer):
                return bool(stopped)
            lane = (driver and driver.key) or key or run_id or ""
            request = writer.submit_stop(StopWrite(run_id, key, terminal), lane, stopped)
        return await writer.answer_to(request, is_by_key=key is not None)

    def stop_sync(
        self, run_id: str | None = None, detail: str | None = None, *, key: str | None = None
    ) -> bool:
        return block_on(lambda: self.stop(run_id, detail, key=key))

    async def wait(self, run_id: str, timeout: float | None = None) -> RunOutcome:
        """Any process's run's outcome, once it has one. Raises `TimeoutError` if not in time."""
        driver = self._table.runs.get(check_id("run_id", run_id))
        try:
            async with asyncio.timeout(
                None if timeout is None else check_duration("timeout", timeout)
            ):
                if driver:
                    await driver.ended()
                    if not isinstance(driver.answer, ContractError):  # Its id was another's.
                        return driver.outcome()
                return await self._need_a_ledger("wait").lookout.outcome(run_id)
        except TimeoutError:
            raise TimeoutError(f"run {quote(run_id)} did not end in time") from None

    def wait_sync(self, run_id: str, timeout: float | None = None) -> RunOutcome:
        driver = self._table.runs.get(run_id)
        _refuse_to_block([driver] if driver else [], "wait")
        return block_on(lambda: self.wait(run_id, timeout))

    async def deliver(
        self,
        send: Send,
        *,
        concurrency: int = 64,
        claim: float = 30.0,
        max_attempts: int = MAX_ATTEMPTS,
    ) -> None:
        """Call `send(delivery)` for each run that is owed one, until cancelled or drained.

        `send` has `claim` seconds. If it raises, it is tried again later, up to `max_attempts`.
        """
        await self._need_a_ledger("deliver").deliver(
            check_hook("send", send, "delivery"),
            check_count("concurrency", concurrency),
            claim,
            check_count("max_attempts", max_attempts),
        )

    def deliver_sync(self, send: Send, **options: Any) -> None:
        block_on(lambda: self.deliver(send, **options))

    async def drain(self, wait: float | None = None) -> None:
        """For shutdown: turn new runs away, give open ones `wait` seconds, and abort the rest."""
        seconds = 0 if wait is None or wait == 0 else check_duration("wait", wait)
        try:
            if seconds and self._admits != "none":
                self._admits = "children"
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await self._let_runs_finish()
        finally:
            with turn:
                self._admits = "none"
                drivers = list(self._table.runs.values())
                for driver in drivers:
                    driver.send(Signal(SHUTDOWN))
        for driver in drivers:
            await driver.ended()
        if self._office:
            await self._office.wind_down()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LAST_CALLBACKS_SECONDS):
                await self._report_waiters.until(lambda: not self._unfinished_reports)

    def drain_sync(self, wait: float | None = None) -> None:
        _refuse_to_block(list(self._table.runs.values()), "drain")
        block_on(lambda: self.drain(wait))

    @property
    def open_runs(self) -> list[str]:
        """The ids of this supervisor's runs that have no outcome yet."""
        return list(self._table.runs)

    def _set_up(self, *, is_forked: bool) -> None:
        """A forked child starts afresh, since the runs and the threads are its parent's."""
        timers: Clock = ThreadClock(self._clock) if callable(self._clock) else self._clock
        self._table = Table()
        self._office = office = Office(self._ledger, timers, self._timing) if self._ledger else None
        self._writer = office.writer if office else None
        lookout = office.lookout if office else None
        report = self._on_end and partial(self._report, self._on_end)
        keeps, strict = self._keeps_output, self._is_strict
        self._host = Host(self._table, self._writer, lookout, keeps, timers.now, strict, report)
        self._unfinished_reports = 0
        self._report_waiters = Waiters()
        if keeps:
            self._need_a_ledger("keep_output")
        if self._recover_every is not None:
            interval = check_duration("recover_every", self._recover_every)
            self._need_a_ledger("recover_every").recover_every(interval, at_once=not is_forked)

    def _need_a_ledger(self, name: str) -> Office:
        if not self._office:
            raise ContractError("needs_a_ledger", "ledger", None, f"a ledger, which `{name}` needs")
        return self._office

    def _launch(
        self, plan: Plan, loop: asyncio.AbstractEventLoop, *, has_caller: bool = True
    ) -> Driver:
        end_trace = self._trace(plan) if self._trace else None
        try:
            with turn:  # The table and the ledger must see racing starts in the same order.
                driver = self._admit(plan, loop)
                driver.has_caller, driver.end_trace = has_caller, end_trace
        except Exception as refusal:
            if end_trace:
                end_trace(refusal)
            raise
        return driver

    def _admit(self, plan: Plan, loop: asyncio.AbstractEventLoop) -> Driver:
        if plan.run_id in self._table.runs:
            raise ContractError("already_started", "run_id", plan.run_id)
        if plan.deliver:
            self._need_a_ledger("deliver")
        if signal := self._turn_away(plan):
            # It must leave the key's runs alone. Only a delivery still has a use for the key.
            plan.key, plan.if_busy = plan.key if plan.deliver else None, "supersede"
        self._check_key(plan)
        driver = Driver(plan, self._host, loop)
        self._table.add(driver)
        if plan.parent:
            plan.parent.adopt(driver)
        driver.send(Start(signal))
        return driver

    def _turn_away(self, plan: Plan) -> Signal | None:
        if plan.parent and (inherited := signal_for_children(plan.parent.state)):
            return inherited
        is_admitted = self._admits == "all" or (self._admits == "children" and plan.parent)
        return None if is_admitted else Signal(SHUTDOWN)

    def _check_key(self, plan: Plan) -> None:
        ahead, waits_in_the_ledger = self._table.of_key(plan.key), plan.waits and self._office
        if plan.key is None or not (ahead or waits_in_the_ledger):
            return
        for ancestor in plan.parent.lineage() if plan.parent else ():
            is_ours = self._table.runs.get(ancestor.run_id) is ancestor
            if ancestor.key == plan.key and (
                is_ours or (waits_in_the_ledger and ancestor.state.ledger)
            ):
                raise ContractError("key_of_ancestor", "key", plan.key)
        if plan.if_busy == "reject":
            raise KeyBusyError(plan.key, [driver.run_id for driver in ahead])

    async def _let_runs_finish(self) -> None:
        def unaborted() -> list[Driver]:
            with turn:
                return [run for run in self._table.runs.values() if run.state.terminal is None]

        while drivers := unaborted():  # Again, for children whose parents are elsewhere.
            for driver in drivers:
                await driver.ended()

    def _report(self, on_end: Callable[[RunOutcome], object], outcome: RunOutcome) -> None:
        def count(change: int) -> None:
            with turn:
                self._unfinished_reports += change
            self._report_waiters.wake()

        count(+1)
        call_hook("on_end", outcome.run_id or "", partial(on_end, outcome), partial(count, -1))


def _start_afresh() -> None:
    for supervisor in _supervisors:
        supervisor._set_up(is_forked=True)


_supervisors = WeakSet[Supervisor]()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


def _refuse_to_block(awaited: Iterable[Driver], call: str) -> None:
    loop = running_loop()
    if loop and any(driver.loop is loop for driver in awaited):
        raise RuntimeError(f"{call}_sync would block the loop that its runs need: await {call}()")
