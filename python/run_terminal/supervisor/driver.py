"""Drives one run: gives events to the state machine, and carries out its effects.

It decides nothing about the run's life. Events come from any thread. The work's task, the timer and
the user's callbacks belong to the event loop on which the run was started.
"""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import inf

from ..contract.outcome import SHUTDOWN, RunOutcome, reason_and_error
from ..ledger.signals import SUPERSEDED, as_stored
from . import events as e
from .activity import Activity
from .blocking import background_loop
from .classify import Verdict, judge_error, judge_result
from .errors import unrecorded
from .log import warn
from .lookout import Lookout
from .loops import Waiters, call_on, call_soon_on, tenants_of
from .machine import ending, step, takes_children
from .plan import Plan
from .run import Run
from .signals import OUTPUT_LIMIT
from .state import State
from .table import Table
from .transcript import Transcript
from .turn import turn
from .work import Work
from .writer import Writer

# Work that is ready to end needs a few turns of its loop, and gets them before it is judged.
_LAST_TURNS = 5


@dataclass(slots=True)
class Host:
    """What the runs of one supervisor share."""

    table: Table
    writer: Writer | None
    lookout: Lookout | None
    keeps_output: bool
    now: Callable[[], float]
    strict: bool
    on_end: Callable[[RunOutcome], None] | None


class Driver:
    def __init__(self, plan: Plan, host: Host, loop: asyncio.AbstractEventLoop) -> None:
        self.run_id, self.key, self.plan, self.loop = plan.run_id, plan.key, plan, loop
        ahead = host.table.of_key(plan.key)
        self.state = State(
            plan.idle_timeout,
            plan.grace,
            host.writer.timing if host.writer else None,
            supersedes=plan.supersedes and bool(ahead),
            must_wait=plan.waits and bool(ahead or host.lookout),
            budget_at=host.now() + plan.timeout,
        )
        self.work = Work(self.run_id, loop, plan.context, self._judge_work)
        self.transcript = Transcript(plan.output_limit)
        self.activity = Activity(host.now, is_watched=plan.idle_timeout < inf)
        self.wants_input = False
        self.has_caller = True
        self.end_trace: Callable[[RunOutcome | Exception], None] | None = None
        self.answer: RunOutcome | Exception | None = None
        self._host = host
        self._parent: Driver | None = None
        self._children: dict[Driver, None] = {}
        self._budget_holds = 0
        self._timer: asyncio.TimerHandle | None = None
        self._verdict: Verdict | None = None
        self._spares_rivals = False
        self._reply: e.Answer | e.Refuse | None = None  # Until it is concluded.
        self._waiters = Waiters()
        self._tenants = tenants_of(loop)
        self._tenants.add(self)

    def send(self, event: e.Event) -> bool:
        """Tells whether the event changed the run's terminal."""
        with turn:
            before = self.state.terminal
            self.state, effects = step(self.state, event, self._host.now())
            for effect in effects:
                turn.put_off(self._carry_out, effect)
            return self.state.terminal is not before

    def adopt(self, child: "Driver") -> None:
        if takes_children(self.state):
            self._children[child], child._parent = None, self
            child.activity.join(self.activity)
            self.send(e.ChildStarted())

    def lineage(self) -> Iterator["Driver"]:
        """This run, and then its open ancestors."""
        each: Driver | None = self
        while each:
            yield each
            each = each._parent

    @property
    def is_first_of_key(self) -> bool:
        return self._host.table.first_of_key(self.key) is self

    def spare_rivals(self) -> None:
        """Its start superseded nothing in the ledger, since it had ended by then."""
        self._spares_rivals = True

    def outlive_loop(self) -> None:
        async def end_elsewhere() -> None:
            with turn:
                self.loop, self._timer, self.has_caller = asyncio.get_running_loop(), None, False
                can_end = self.work.move_to(self.loop)
                self.send(e.Signal(SHUTDOWN))
                if not can_end:
                    self.send(e.WorkEnded(SHUTDOWN))
                self._set_timer()
            self._conclude()
            await self.ended()

        background_loop().spawn(end_elsewhere())

    def what_to_keep(self) -> tuple[str | None, str | None, str | None]:
        """For the ledger: the code and the result of its own ending, and what it emitted."""
        code, result = self._own_code_and_result()
        if not (self._host.keeps_output or self.plan.deliver):
            return code, None, None
        if not isinstance(result, str | None):
            self._carry_out(e.Warn("what its work returned is not text, and so is not stored"))
            result = None
        return code, result, self.transcript.text()

    def count_pause(self, change: int, holds_budget: bool) -> None:
        with turn:
            self.activity.count_pause(change)
            if holds_budget:
                was_held, self._budget_holds = self._budget_holds > 0, self._budget_holds + change
                if was_held != (self._budget_holds > 0):
                    self.send(e.BudgetReleased() if was_held else e.BudgetHeld())

    def check_deadlines(self) -> None:
        writer = self._host.writer
        self.send(e.TimerFired(self.activity.last_at, writer.answered_at if writer else -inf))

    async def ended(self) -> None:
        await self._waiters.until(lambda: self.answer is not None)

    def outcome(self) -> RunOutcome:
        if isinstance(self.answer, RunOutcome):
            return self.answer
        assert self.answer is not None
        raise self.answer

    def _carry_out(self, effect: e.Effect) -> None:
        match effect:
            case e.SetTimer():
                call_on(self.loop, self._set_timer)
            case e.Begin():
                self.activity.touch()
                self.work.begin(self.plan.work, Run(self))
            case e.Mute():
                self.transcript.mute()
            case e.Answer() | e.Refuse():
                if self._host.writer:
                    self._host.writer.release(self)
                self._reply = effect
                call_soon_on(self.loop, self._conclude, context=self.plan.context.copy())
            case e.Claim() | e.Record() | e.Finish():
                assert self._host.writer
                self._host.writer.submit(self, effect)
            case e.Supersede() if not self._spares_rivals:
                # With a ledger, this run's start has already stored it.
                signal = e.Learned(SUPERSEDED) if self._host.writer else e.Signal(SUPERSEDED)
                for rival in self._host.table.take_rivals(self):
                    rival.send(signal)
            case e.Interrupt():
                self.work.interrupt(effect.terminal, partial(self.send, e.Interrupted()))
            case e.SignalChildren():
                for child in self._children:
                    child.send(effect.signal)
            case e.Warn():
                call_soon_on(self.loop, partial(warn, effect.text, run_id=self.run_id))

    def _set_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        delay = self.state.timer_at - self._host.now()
        self._timer = self.loop.call_later(delay, self._ring) if delay < inf else None

    def _ring(self, turns_left: int = _LAST_TURNS) -> None:
        if self.state.phase == "grace" and turns_left:
            self.loop.call_soon(self._ring, turns_left - 1)
        else:
            self.check_deadlines()

    def _judge_work(self) -> None:
        state, error = self.state, self.work.error
        if error is None:
            self._verdict = judge_result(self.work.result)
            if self._verdict.output is None:
                self.transcript.text()
            if self.transcript.room < 0:
                self._verdict = Verdict(OUTPUT_LIMIT)
        else:
            is_signalled = state.terminal is not None or self._host.now() >= state.budget_at
            classify = None if is_signalled else self.plan.classify
            self._verdict = judge_error(error, classify, self._host.strict)
        if state.is_abandoned and self._verdict.terminal.kind == "failed":
            warn("its abandoned work failed", error, run_id=self.run_id)
        self.send(e.WorkEnded(self._verdict.terminal, self._verdict.note))

    def _conclude(self) -> None:
        """In this order, `on_end` finds the id free, and comes before what waited for the run."""
        effect, self._reply = self._reply, None
        if not effect:
            return
        self._tenants.discard(self)
        with turn:
            self._host.table.remove(self)
        if isinstance(effect, e.Refuse):
            self._publish(effect.error)
            return
        try:
            outcome = self._make_outcome()
        except MemoryError as error:
            self._publish(error)
            return
        if self.state.note:
            said = f"it ended as {outcome.reason} only because of its error's name"
            warn(said, self.work.error, run_id=self.run_id)
        try:
            if self._host.on_end:
                self._host.on_end(outcome)
        finally:
            cause = effect.unrecorded
            self._publish(unrecorded(self.run_id, outcome, cause) if cause else outcome)

    def _publish(self, answer: RunOutcome | Exception) -> None:
        if isinstance(answer, Exception) and not self.has_caller:
            warn("it ended with an error", answer, run_id=self.run_id)
        self.answer = answer
        self.transcript.end()
        self._waiters.wake()
        self._make_way()
        if self.end_trace:
            self.end_trace(answer)

    def _own_code_and_result(self) -> tuple[str | None, str | None]:
        if self.state.terminal is OUTPUT_LIMIT:
            return "output_limit", None
        if not (self.state.is_own_ending and (verdict := self._verdict)):
            return None, None
        is_waiting = self.wants_input and verdict.terminal.kind == "ok"
        return "input_required" if is_waiting else verdict.code, verdict.output

    def _make_outcome(self) -> RunOutcome:
        terminal, own = ending(self.state), self.state.terminal
        stands = own is not None and (terminal is own or terminal == as_stored(own))
        code, output = self._own_code_and_result()
        if output is None or not (stands or terminal.kind == "ok"):
            output = self.transcript.text()
        code = code if stands else None
        reason, error = reason_and_error(terminal)
        abandoned, raised = self.state.is_abandoned, self.work.error
        return RunOutcome(
            reason, output, error, terminal, self.run_id, code, abandoned, exception=raised
        )

    def _make_way(self) -> None:
        with turn:
            self.activity.leave()
            parent, self._parent = self._parent, None
            if parent:
                del parent._children[self]
                parent.send(e.ChildEnded(self.state.is_abandoned))
            if first := self._host.table.first_of_key(self.key):
                self._host.lookout.mind(first) if self._host.lookout else first.send(e.KeyFreed())
