"""`Supervisor`: the ways to start, find and end a process's runs."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Unpack
from weakref import WeakSet, ref

from ..contract.checks import (
    check_boolean,
    check_count,
    check_duration,
    check_id,
    check_optional_id,
)
from ..contract.errors import ContractError
from ..contract.outcome import RunOutcome
from ..contract.text import quote
from ..ledger.errors import KeyBusyError, LedgerError
from ..ledger.ledger import Ledger
from ..ledger.model.signals import stop_signal
from ..ledger.model.turn import Turn
from ..ledger.ops.deliveries import MAX_ATTEMPTS
from ..ledger.ops.writes.stop import StopWrite
from .admission import Admission
from .adoption import Adoption, Registered
from .core.plan import DEFAULT_GRACE, QUEUEING_POLICIES, TOOL_GRACE, Plan
from .core.state import LedgerTiming
from .core.triggers import Drain, Stop
from .durable.deliveries import Send
from .durable.session import Session, need_a_ledger
from .errors import DrainingError
from .handle import RunHandle
from .local.caller import await_in_background, await_outcome, signal_for
from .local.driver import Driver, EndTrace, Host
from .local.handle import LocalHandle
from .local.registry import Registry
from .options import KeywordOptions, PositionalOptions, RunOptions, make_plan
from .run import Run, WorkFunction
from .runtime.blocking import block_on
from .runtime.clock import Clock, ThreadClock, call_later_of, second_of
from .runtime.dispatch import dispatch
from .runtime.hooks import PendingHooks, check_hook
from .runtime.log import warn
from .runtime.loops import running_loop, spawn
from .runtime.run_id import new_run_id

_LAST_CALLBACKS_SECONDS = 1.0
# A redelivered request must find its run, whatever else would be in the way.
_MAY_BE_A_REPEAT = ("already_started", "already_resumed", "key_busy", "too_many_inputs")


class Supervisor:
    """Safe across threads and event loops. Durations are seconds.

    With a ledger, each run holds a `lease`, the ledger is asked for stops every `tick`, and a
    ledger that does not answer is given up on after `ledger_timeout`. Each run's output is stored
    there unless `keep_output` is false, and with `keep_events` also its events, until that long
    after its end. The runs of dead owners are sealed every third of a lease, or `recover_every`.
    With `strict=False`, an error's name can make a run `cancelled` or `aborted`. `on_end` gets each
    outcome. `name` is stored as each run's `owner`, and is by default the host and the process id.
    `clock` is for tests.
    """

    def __init__(
        self,
        ledger: Ledger | None = None,
        *,
        name: str | None = None,
        lease: float = 30.0,
        tick: float = 0.1,
        ledger_timeout: float = 10.0,
        keep_output: bool | None = None,
        keep_events: float | None = None,
        recover_every: float | None = None,
        strict: bool | None = None,
        on_end: Callable[[RunOutcome], object] | None = None,
        clock: Callable[[], float] | Clock = time.monotonic,
    ) -> None:
        timing = LedgerTiming(
            check_duration("lease", lease),
            min(check_duration("tick", tick), lease / 3),
            check_duration("ledger_timeout", ledger_timeout),
        )
        if ledger is not None and not hasattr(ledger, "_connect_supervisor"):
            raise ContractError("not_a_ledger", "ledger", ledger, "the result of open_ledger")
        self._ledger, self._timing, self._clock = ledger, timing, clock
        self._name = check_optional_id("name", name)
        self._keep_output = (
            None if keep_output is None else check_boolean("keep_output", keep_output)
        )
        self._on_end = on_end if on_end is None else check_hook("on_end", on_end, "outcome")
        self._strict = None if strict is None else check_boolean("strict", strict)
        self._keep_events, self._recover_every = keep_events, recover_every
        self._registered: Registered = {}
        self._set_up(is_forked=False)
        _supervisors.add(self)
        self._trace: Callable[[Plan], EndTrace] | None = None

    async def run(
        self,
        work: WorkFunction,
        run_id: str | None = None,
        key: str | None = None,
        timeout: float | None = None,
        idle_timeout: float | None = None,
        grace: float | None = DEFAULT_GRACE,
        **options: Unpack[KeywordOptions],
    ) -> RunOutcome:
        """Run `work(run)`: an async function in a task, a plain function in a thread."""
        positional = PositionalOptions(
            run_id=run_id, key=key, timeout=timeout, idle_timeout=idle_timeout, grace=grace
        )
        plan = make_plan(work, {**positional, **options})
        return await await_outcome(self._launch(plan, options.get("parent"), has_caller=True))

    def run_sync(self, work: WorkFunction, **options: Unpack[RunOptions]) -> RunOutcome:
        """The blocking form of `run`. Blocking callers share one event loop, in another thread."""
        if options.get("run_id") is None:
            options["run_id"] = new_run_id()

        def on_interrupt(interruption: BaseException) -> None:
            if driver := self._registry.runs.get(options["run_id"] or ""):
                driver.send(signal_for(interruption))

        def check_blocked_ancestors() -> None:
            """Async work that calls this blocks its own loop, and so its own timer."""
            for ancestor in parent._driver.lineage() if isinstance(parent, Run) else ():
                if ancestor.loop is running_loop():
                    ancestor.check_deadlines()

        if options.get("if_busy") in QUEUEING_POLICIES:
            with dispatch:
                _refuse_to_block(self._registry.of_key(options.get("key")), "run")
        parent = options.get("parent")
        meanwhile = check_blocked_ancestors if parent and running_loop() else None
        return block_on(lambda: self.run(work, **options), on_interrupt, meanwhile)

    def start(self, work: WorkFunction, **options: Unpack[RunOptions]) -> RunHandle:
        """Start a run and return at once. Outside an event loop, it uses that of `run_sync`."""

        async def start_there() -> RunHandle:
            return self.start(work, **options)

        if not running_loop():
            return block_on(start_there)
        driver = self._launch(make_plan(work, options), options.get("parent"), has_caller=False)
        return self._handle_of(driver, is_new=True)

    def register(self, name: str, work: WorkFunction) -> None:
        """Let this process carry on any run of that name, which means calling `work` again."""
        self._adoption.register(name, work)

    async def submit(self, work: WorkFunction | str, **options: Unpack[RunOptions]) -> RunHandle:
        """Like `start`, but returns when the ledger has the run, which may be an earlier one.

        Given the name of registered work, the run outlives this process.
        """
        parent = options.get("parent")
        plan = (
            self._adoption.plan_for(work, options)
            if isinstance(work, str)
            else make_plan(work, options)
        )
        key, plan.is_submitted = plan.key, True
        while True:
            earlier = self._admission.duplicate_of(plan)
            try:
                driver = earlier or self._launch(plan, parent, has_caller=False)
                await driver.started()
            except (ContractError, KeyBusyError, LedgerError) as refusal:
                if earlier and earlier.state.phase == "done":
                    continue  # That one's fate was its own, and it has made way.
                if refusal.code not in _MAY_BE_A_REPEAT:
                    raise
                handle = await self.attach(getattr(refusal, "run_id", plan.run_id))
                if handle and handle.key == key:
                    return handle
                if handle and refusal.code == "already_started":
                    raise _of_another_key(plan.run_id) from None
                if not self._admission.duplicate_of(plan):  # Or else another thread was quicker.
                    raise
            else:
                if earlier and earlier.plan.key != key:
                    raise _of_another_key(plan.run_id)
                return self._handle_of(driver, is_new=not earlier)

    def submit_sync(self, work: WorkFunction | str, **options: Unpack[RunOptions]) -> RunHandle:
        return block_on(lambda: self.submit(work, **options))

    def handle(self, run_id: str) -> RunHandle | None:
        """The handle of a run that is open in this supervisor."""
        driver = self._own_run(run_id)
        return self._handle_of(driver) if driver else None

    async def attach(
        self,
        run_id: str | None = None,
        *,
        key: str | None = None,
        ended_within: float | None = None,
    ) -> RunHandle | None:
        """The handle of any process's run: by id, or a key's reply under way or just ended."""
        _check_id_or_key(run_id, key)
        if ended_within is not None:
            need_a_ledger(self._session, "ended_within")
        with dispatch:
            of_key = [each for each in self._registry.of_key(key) if not each.is_unconfirmed]
            alive = next((each for each in of_key if not each.state.terminal), None)
            own = self._own_run(run_id or "") or alive or (of_key[-1] if of_key else None)
            is_certain = own and (run_id or (own is alive and not own.state.must_wait))
        session = None if is_certain else self._session
        if session and (stored := await session.attach(run_id, key, ended_within, self.stop)):
            return self.handle(stored.run_id) or stored
        return self._handle_of(own) if own else None

    def attach_sync(self, run_id: str | None = None, **options: Any) -> RunHandle | None:
        return block_on(lambda: self.attach(run_id, **options))

    async def history(self, key: str, *, last: int | None = None) -> list[Turn]:
        """A key's runs, oldest first. The `last` ones come with any run that they resume."""
        history = need_a_ledger(self._session, "history").history_for_screens
        count = None if last is None else check_count("last", last)
        return await history.turns(await history.line_of(check_id("key", key), count, None))

    def history_sync(self, key: str, *, last: int | None = None) -> list[Turn]:
        return block_on(lambda: self.history(key, last=last))

    async def stop(
        self, run_id: str | None = None, detail: str | None = None, *, key: str | None = None
    ) -> bool:
        """Stop one run, or a key's runs. Tells whether this stop became some run's terminal."""
        _check_id_or_key(run_id, key)
        terminal = stop_signal(detail)
        if run_id is not None and run_id not in self._registry.runs:
            # Its task may not have begun. A stop by key must not wait: it could hit a later run.
            await asyncio.sleep(0)
            if run_id not in self._registry.runs and self._registry.of_key(run_id):
                warn(
                    "a stop named this id, which is a key here: write stop(key=...)", run_id=run_id
                )
        return await self._stop(StopWrite(run_id, key, terminal))

    def stop_sync(
        self, run_id: str | None = None, detail: str | None = None, *, key: str | None = None
    ) -> bool:
        return block_on(lambda: self.stop(run_id, detail, key=key))

    async def wait(self, run_id: str, timeout: float | None = None) -> RunOutcome:
        """Any process's run's outcome, once it has one. Raises `TimeoutError` if not in time."""
        driver = self._registry.runs.get(check_id("run_id", run_id))
        try:
            async with asyncio.timeout(
                None if timeout is None else check_duration("timeout", timeout)
            ):
                if driver:
                    await driver.ended()
                    # Its id was another's, or it is another's now.
                    if not (isinstance(driver.answer, ContractError) or driver.is_elsewhere):
                        return driver.outcome()
                return await need_a_ledger(self._session, "wait").waits.outcome(run_id)
        except TimeoutError:
            raise TimeoutError(f"run {quote(run_id)} did not end in time") from None

    def wait_sync(self, run_id: str, timeout: float | None = None) -> RunOutcome:
        driver = self._registry.runs.get(run_id)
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
        await need_a_ledger(self._session, "deliver").deliver(
            check_hook("send", send, "delivery"),
            check_count("concurrency", concurrency),
            claim,
            check_count("max_attempts", max_attempts),
        )

    def deliver_sync(self, send: Send, **options: Any) -> None:
        block_on(lambda: self.deliver(send, **options))

    async def drain(self, wait: float | None = None) -> None:
        """For shutdown: turn new runs away, give open ones `wait` seconds, and abort the rest.

        A run that was submitted by name is handed over to another process instead.
        """
        seconds = 0 if wait is None or wait == 0 else check_duration("wait", wait)
        self._adoption.stop()
        try:
            if seconds and self._admission.admits != "none":
                with dispatch:
                    self._admission.admits = "children"
                    self._tell_of_the_drain(is_final=False)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await self._let_runs_finish()
        finally:
            with dispatch:
                self._admission.admits = "none"
                self._tell_of_the_drain(is_final=True)
        await self._adoption.idle()
        for driver in list(self._registry.runs.values()):
            await driver.ended()
        if self._session:
            await self._session.wind_down()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LAST_CALLBACKS_SECONDS):
                await self._reports.done()

    def drain_sync(self, wait: float | None = None) -> None:
        _refuse_to_block(list(self._registry.runs.values()), "drain")
        block_on(lambda: self.drain(wait))

    @property
    def open_runs(self) -> list[str]:
        """The ids of this supervisor's runs that have no outcome yet."""
        return list(self._registry.runs)

    def _set_up(self, *, is_forked: bool) -> None:
        """A forked child starts afresh, since the runs and the threads are its parent's."""
        timers: Clock = ThreadClock(self._clock) if callable(self._clock) else self._clock
        self._registry = Registry[Driver]()
        ledger, keep_events = self._ledger, self._keep_events
        self._session = (
            Session(ledger, timers, self._timing, keep_events, self._name) if ledger else None
        )
        self._reports = PendingHooks()
        report = self._on_end and partial(self._report, self._on_end)
        keeps = bool(ledger) and (self._keep_output is not False or keep_events is not None)
        timing = (timers.now, call_later_of(timers), TOOL_GRACE * second_of(timers))
        host = Host(self._registry, self._session, *timing, keeps, self._strict, Run, report)
        self._admission = Admission(host)
        in_use = ref(self)  # Its chores end when nothing else refers to it.

        def trace(plan: Plan) -> EndTrace | None:
            return each._trace(plan) if (each := in_use()) and each._trace else None

        self._adoption = Adoption(host, self._admission, self._registered, trace)
        if self._keep_output or keep_events is not None:
            need_a_ledger(self._session, "keep_output" if self._keep_output else "keep_events")
        if (every := self._recover_every) is not None:
            every = check_duration("recover_every", every)
            need_a_ledger(self._session, "recover_every")
        if self._session:
            self._session.recover(every, self)
            self._session.begin_chores(at_once=not is_forked)

    def _own_run(self, run_id: str) -> Driver | None:
        driver = self._registry.runs.get(run_id)
        return None if driver and driver.is_unconfirmed else driver

    def _handle_of(self, driver: Driver, *, is_new: bool = False) -> RunHandle:
        async def stop(detail: str | None) -> bool:
            return await self._stop(
                StopWrite(driver.plan.run_id, None, stop_signal(detail)), driver
            )

        return LocalHandle(driver, stop, is_new)

    async def _stop(self, stop: StopWrite, only: Driver | None = None) -> bool:
        with dispatch:
            if only and only.is_elsewhere:
                only = None
            elif only and only.state.phase == "done":  # A later run may have taken its id.
                return False
            driver = self._registry.runs.get(stop.run_id or "")
            drivers = [driver] if driver else self._registry.of_key(stop.key)
            stopped = [each for each in drivers if each.send(Stop(stop.terminal))]
            if not self._session:
                return bool(stopped)
            queue_name = (driver and driver.plan.key) or stop.key or stop.run_id or ""
            request = self._session.stop(stop, queue_name, stopped, only)
        return await request.took_effect()

    def _launch(self, plan: Plan, parent: Run | None, *, has_caller: bool) -> Driver:
        loop, end_trace = asyncio.get_running_loop(), self._trace(plan) if self._trace else None
        try:
            with dispatch:  # The registry and the ledger must see racing starts in the same order.
                above = parent._driver if parent else None
                if plan.is_submitted and self._admission.is_closed_to(above):
                    raise DrainingError
                driver = self._admission.admit(plan, above, loop)
                driver.has_caller, driver.end_trace = has_caller, end_trace
        except Exception as refusal:
            if end_trace:
                end_trace(refusal, None)
            raise
        if not has_caller:
            spawn(await_in_background(driver))
        return driver

    async def _let_runs_finish(self) -> None:
        def unaborted() -> list[Driver]:
            with dispatch:
                return [
                    run
                    for run in self._registry.runs.values()
                    if run.state.terminal is None or run.state.phase == "finishing"
                ]

        while drivers := unaborted():  # Again, for children whose parents are elsewhere.
            for driver in drivers:
                await driver.ended()

    def _tell_of_the_drain(self, *, is_final: bool) -> None:
        for driver in list(self._registry.runs.values()):
            driver.send(Drain(is_final))

    def _report(self, on_end: Callable[[RunOutcome], object], outcome: RunOutcome) -> None:
        self._reports.call("on_end", outcome.run_id or "", partial(on_end, outcome))


def _start_afresh() -> None:
    for supervisor in _supervisors:
        supervisor._set_up(is_forked=True)


_supervisors = WeakSet[Supervisor]()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


def _check_id_or_key(run_id: str | None, key: str | None) -> None:
    if (run_id is None) == (key is None):
        raise ContractError("invalid_id", "run_id", run_id, "either a run id or a key")
    check_id(*(("run_id", run_id) if key is None else ("key", key)))


def _of_another_key(run_id: str) -> ContractError:
    return ContractError("already_started", "run_id", run_id, "an id that no other key's run has")


def _refuse_to_block(awaited: Iterable[Driver], call: str) -> None:
    loop = running_loop()
    if loop and any(driver.loop is loop for driver in awaited):
        raise RuntimeError(f"{call}_sync would block the loop that its runs need: await {call}()")
