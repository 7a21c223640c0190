"""Registered work, and how this supervisor carries on a run that another has left (OWNER rules)."""

import asyncio
from collections.abc import Callable, Mapping
from contextvars import Context, copy_context
from functools import partial
from math import inf

from ..contract.checks import check_id, is_id
from ..contract.errors import ContractError
from ..contract.event import RunEvent
from ..contract.json_value import json_text
from ..contract.project import MAY_HAVE_RUN
from ..contract.usage import Meter
from ..ledger.model.journal import calls_begun, latest
from ..ledger.model.turn import unfinished_messages
from ..ledger.ops.turns import StoredRun
from .admission import Admission
from .core.plan import Plan
from .core.triggers import Drain
from .durable.session import Session, need_a_ledger
from .durable.stored_options import read_options
from .local.caller import await_in_background
from .local.driver import Driver, EndTrace, Host
from .local.transcript import Draft
from .options import make_plan
from .run import WorkFunction
from .runtime.blocking import background_loop
from .runtime.dispatch import dispatch
from .runtime.hooks import check_hook
from .runtime.log import warn
from .runtime.loops import call_soon_on, running_loop, spawn, users_of

Registered = dict[str, tuple[WorkFunction, Context]]

_CANNOT_BE_STORED = ("classify", "parent")


class Adoption:
    """An adopted run goes to the event loop that last registered or submitted work."""

    def __init__(
        self,
        host: Host,
        admission: Admission,
        registered: Registered,
        trace: Callable[[Plan], EndTrace | None],
    ) -> None:
        self._host, self._admission = host, admission
        self._registered, self._trace = registered, trace
        self._loop: asyncio.AbstractEventLoop | None = None
        is_open_here = host.registry.runs.__contains__
        self._takeovers = host.session and host.session.take_over(
            self._names_to_take, is_open_here, self._hand_to_the_loop
        )
        self._has_begun = False

    def register(self, name: str, work: WorkFunction) -> None:
        check_id("name", name)
        check_hook("work", work, "run")
        need_a_ledger(self._host.session, "register")
        if self._registered.get(name, [work])[0] != work:
            raise ContractError("already_registered", "name", name, "a name that no other work has")
        self._registered[name] = work, copy_context()
        self._has_begun = False
        self._begin()

    def plan_for(self, name: str, options: Mapping[str, object]) -> Plan:
        if name not in self._registered:
            expected = f"a name that has been registered: {json_text(list(self._registered))}"
            raise ContractError("not_registered", "work", name, expected)
        for option in _CANNOT_BE_STORED:
            if (value := options.get(option)) is not None:
                expected = "nothing, since a run that is submitted by name must store its options"
                raise ContractError("not_storable", option, value, expected)
        plan = make_plan(self._registered[name][0], options)
        plan.name = name
        self._begin()
        return plan

    def stop(self) -> None:
        if self._takeovers:
            self._takeovers.stop()

    async def idle(self) -> None:
        if self._takeovers:
            await self._takeovers.idle()

    def _begin(self) -> None:
        """A forked child waits with this until it is used."""
        if loop := running_loop():
            self._loop, users_of(loop).is_ending = loop, False
        if self._takeovers and not self._has_begun:
            self._has_begun = True
            self._takeovers.begin()

    def _names_to_take(self) -> list[str]:
        """None once the program's own loop is ending, since the process is probably exiting."""
        is_ending = self._loop and (self._loop.is_closed() or users_of(self._loop).is_ending)
        return [] if is_ending else list(self._registered)

    def _hand_to_the_loop(
        self, runs: list[StoredRun], token: int, leased_at: float, on_done: Callable[[], None]
    ) -> None:
        async def adopt() -> None:
            for run in runs:
                try:
                    # A redelivery of it may be on its way to be refused.
                    while repeat := self._host.registry.runs.get(run.record.run_id):
                        await repeat.ended()
                    self._adopt(run, token, leased_at)
                except Exception as error:  # Its lease runs out again.
                    warn("it cannot be carried on", error, run.record.run_id)
            on_done()

        background = background_loop()
        if self._loop and self._loop.is_running() and self._loop is not background.loop:
            call_soon_on(self._loop, lambda: spawn(adopt()))
        else:
            background.spawn(adopt())

    def _adopt(self, run: StoredRun, token: int, leased_at: float) -> None:
        record, session = run.record, need_a_ledger(self._host.session, "register")
        plan, events = self._plan_of(run, session), run.events()
        end_trace = self._trace(plan)
        with dispatch:
            driver = Driver(plan, None, self._host, asyncio.get_running_loop())
            driver.token, driver.has_caller, driver.end_trace = token, False, end_trace
            driver.is_stored = True
            driver.state.meter, driver.own_meter = Meter(record.usage), Meter(record.own_usage)
            driver.transcript.restore(run.event_rows())
            driver.journal.restore(run.journal, record.tools_begun, record.unfinished_tools or ())
            driver.before_the_work = partial(_close_the_last_attempt, driver, run, events)
            self._host.registry.add(plan, driver)
            session.adopt(driver, leased_at, has_a_log=run.keep_events_ms is not None)
            if self._admission.admits != "all":
                driver.send(Drain(is_final=True))
        spawn(await_in_background(driver))

    def _plan_of(self, run: StoredRun, session: Session) -> Plan:
        record, seconds = run.record, session.connection.seconds
        stored, deadline = latest(run.journal, "options"), latest(run.journal, "deadline")
        work, context = self._registered[record.work or ""]
        options = read_options(stored.value if stored else {}, session.connection)
        plan = make_plan(work, {name: each for name, each in options.items() if each is not None})
        plan.run_id, plan.key, plan.resumes = record.run_id, record.key, record.resumes
        plan.tags, plan.deliver, plan.input = record.tags, record.delivery is not None, run.input
        plan.name, plan.attempt, plan.context = record.work, record.attempt or 1, context.copy()
        plan.is_submitted = plan.is_adopted = True
        if stored and stored.value.get("grace_ms") is None:
            plan.grace = inf
        if record.phase == "queued" and stored:
            plan.if_busy = "queue"
            plan.delay = max(plan.delay - seconds(run.now - stored.written_at), 0)
        else:
            plan.delay = 0
        if deadline:
            spent = 0 if deadline.value["is_held"] else run.now - deadline.written_at
            plan.timeout = seconds(max(deadline.value["left_ms"] - spent, 0))
        return plan


def _close_the_last_attempt(driver: Driver, run: StoredRun, events: list[RunEvent]) -> None:
    """Tells the screen of the calls that were cut off, and takes back what was left unfinished."""
    answered_at = {each.id: each.number for each in events if each.type == "tool_result"}
    begun_at = {each.value: each.events for each, _ in calls_begun(run.journal)}
    for call in dict.fromkeys(run.record.unfinished_tools or ()):
        if answered_at.get(call, 0) <= begun_at.get(call, 0) and is_id(call):
            driver.transcript.add(
                "tool_result", None, json_text({"id": call, "error": MAY_HAVE_RUN})
            )
    for message in unfinished_messages(run.journal, events):
        driver.transcript.add("retract", Draft(message), "{}")
