"""Drives one run: gives triggers to the state machine, and carries out its effects.

It decides nothing about the run. Triggers come from any thread. The work's task, the timer and the
user's callbacks belong to the event loop on which the run was started.
"""

import asyncio
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from ...contract.errors import ContractError
from ...contract.json_value import json_text, optional_json
from ...contract.outcome import SHUTDOWN, RunOutcome
from ...contract.result import as_json_result
from ...contract.usage import UNUSED, Report
from ...ledger.model.signals import SUPERSEDED
from ...ledger.model.tags import Tags, check_tags
from ..core import effects as do
from ..core import triggers as on
from ..core.classify import (
    AgentWork,
    judge_error,
    judge_refused_result,
    judge_result,
    masked_failure,
)
from ..core.machine import (
    first_state,
    holds_its_lease,
    is_signalled,
    no_answer,
    step,
    takes_children,
)
from ..core.outcome import outcome_of
from ..core.plan import Plan
from ..core.signals import OUTPUT_LIMIT
from ..core.state import State
from ..durable.journal import Commit
from ..durable.requests import Kept
from ..durable.session import Session, need_a_ledger
from ..errors import RunMovedError, UnrecordedOutcomeError, unrecorded
from ..runtime.blocking import background_loop
from ..runtime.clock import CallLater, Cancel
from ..runtime.dispatch import dispatch
from ..runtime.log import warn
from ..runtime.loops import Waiters, call_on, call_soon_on, users_of
from .activity import Activity
from .inputs import Inputs
from .journal import Journal
from .registry import Registry
from .transcript import Transcript
from .work import Work

# Work that is ready to end needs a few rounds of its loop, and gets them before it is abandoned.
_LAST_ROUNDS = 5

_LAST_EFFECTS = (do.StoreSeal, do.StoreHandover, do.Answer, do.Refuse, do.Leave)

# It gets a run's answer, and how long the run took to say something.
EndTrace = Callable[[RunOutcome | Exception, float | None], None]


@dataclass(slots=True)
class Host:
    """What the runs of one supervisor share."""

    registry: "Registry[Driver]"
    session: Session | None
    now: Callable[[], float]
    call_later: CallLater
    tool_grace: float
    keeps_output: bool
    strict: bool | None  # None is strict with all work but an `Agent`'s.
    make_run: "Callable[[Driver], object]"  # What the work is given.
    on_end: Callable[[RunOutcome], None] | None


class Driver:
    def __init__(
        self, plan: Plan, parent: "Driver | None", host: Host, loop: asyncio.AbstractEventLoop
    ) -> None:
        self.plan, self.parent, self.loop = plan, parent, loop
        timing = host.session.timing if host.session else None
        ahead = host.registry.last_of_key(plan.key)
        self.inputs: Inputs = Inputs(plan, ahead.inputs if ahead else None)
        self._called_at = host.now()
        is_behind = ahead is not None
        self.state = first_state(
            plan, timing, self._called_at, host.tool_grace, is_behind=is_behind
        )
        self.token = 0  # By which the ledger knows this owner, once it has been asked to start.
        self.work = Work(plan.run_id, loop, plan.context, self._judge_work)
        self.transcript = Transcript(plan.output_limit)
        self.journal = Journal(self.transcript, is_named=plan.name is not None)
        self.own_meter = UNUSED  # Its own calls, and those of descendants that have no ledger.
        self.before_the_work: Callable[[], None] | None = None
        self.activity = Activity(host.now, is_watched=plan.idle_timeout < inf or bool(timing))
        self.first_output_after: float | None = None
        self.has_caller = True
        self.is_stored = False
        self.has_sealed_it = False  # And has seen that, so the ledger has what this process has.
        self.end_trace: EndTrace | None = None
        self.answer: RunOutcome | Exception | None = None
        self._host = host
        self._children: dict[Driver, None] = {}
        self._cancel_timer: Cancel | None = None
        self._reply: do.Answer | do.Refuse | do.Leave | None = None  # Until it is concluded.
        self._answered_at = inf
        self._times_overdue = 0
        self._has_sent_its_last = False  # Its seal or its handover, or it has been answered.
        self._result_json: str | None = None
        self._never_sealed: Exception | None = None
        self._changes, self._end = Waiters(), Waiters()
        self._loop_users = users_of(loop)
        self._loop_users.add(self)
        if parent and takes_children(parent.state):
            parent._children[self] = None
            self.activity.join(parent.activity)

    def send(self, trigger: on.Trigger) -> bool:
        """Tells whether the trigger changed the run's terminal."""
        with dispatch:
            before = self.state.terminal
            self.state, effects = step(self.state, trigger, self._host.now(), bool(self._children))
            for effect in effects:
                dispatch.put_off(self._carry_out, effect)
            self._changes.wake()
            if self.answer is not None:  # A seal may be confirmed after the answer.
                self._end_the_events()
            return self.state.terminal is not before

    def lineage(self) -> Iterator["Driver"]:
        """This run, and then its open ancestors."""
        each: Driver | None = self
        while each:
            yield each
            each = each.parent if each.parent and each in each.parent._children else None

    @property
    def age(self) -> float:
        return self._host.now() - self._called_at

    @property
    def is_first_of_key(self) -> bool:
        """An adopted run may be ahead of those that came here before it, so it counts as first."""
        return self.plan.is_adopted or self._host.registry.first_of_key(self.plan.key) is self

    @property
    def is_letting_tools_finish(self) -> bool:
        return (
            self.state.tools > 0
            and self.state.phase in ("working", "recording", "finishing")
            and (self.state.terminal is not None or self.state.awaits_its_tools)
        )

    @property
    def is_elsewhere(self) -> bool:
        """Only the ledger can tell how it ends."""
        has_left = isinstance(self.answer, RunMovedError | UnrecordedOutcomeError)
        return self.plan.name is not None and (has_left or self.ends_in_the_ledger)

    @property
    def ends_in_the_ledger(self) -> bool:
        """Its stored log may end in another way than its events here (LOG-14)."""
        return self.transcript.is_stored and self.state.is_sealed and not self.has_sealed_it

    @property
    def is_unconfirmed(self) -> bool:
        """It is submitted and not stored, so its id may well be that of another process's run."""
        is_refused = isinstance(self._reply, do.Refuse)
        return self.plan.is_submitted and (self.state.phase == "starting" or is_refused)

    def count(self, report: Report) -> None:
        if self.plan.on_report:
            self.plan.on_report(report)
        with dispatch:
            payer, lineage = self, list(self.lineage())
            while payer.parent and not payer._host.session:
                payer = payer.parent
            if payer._host.session:
                payer.own_meter = payer.own_meter.after(report)
            for each in lineage:
                each.send(on.TokensUsed(report))
            for each in dict.fromkeys((payer, *lineage)):
                if each._host.session:
                    each._host.session.usage_writer.note(each)

    def check_output_limit(self) -> None:
        if self.transcript.room < 0:
            self.send(on.Signal(OUTPUT_LIMIT))

    def check_deadlines(self) -> None:
        session = self._host.session
        self.send(on.TimerFired(self.activity.last_at, session.answered_at if session else -inf))

    def check_blocked_loop(self) -> None:
        """Called from another thread, which does what the run's loop is too late to do."""
        assert self.state.ledger
        late = self._host.now() - self.state.ledger.tick
        if self._children and self.state.terminal:
            with dispatch:
                for child in [each for each in self._children if each._answered_at < late]:
                    child._leave_its_parent()
        # A loop that is still handing out interruptions is only busy.
        is_busy = (
            self.state.phase == "grace" and self._loop_users.served_at + self.state.grace >= late
        )
        if self.state.timer_at < late and not is_busy:
            self.check_deadlines()

    def inherit(self, inputs: Sequence[str | None]) -> None:
        self.is_stored = True
        self.inputs.take_stored(inputs)

    def give_up_its_seal(self, cause: Exception) -> None:
        self._never_sealed = cause
        self._changes.wake()
        if self.answer is not None:
            self._end_the_events()

    def need_a_session(self, name: str) -> Session:
        return need_a_ledger(self._host.session, name)

    def commit(self) -> Commit:
        """Store the run's events so far, and what is new in its journal."""
        entries, session = self.journal.take_unsent(), self._host.session
        commit = Commit(self._changes.wake)
        if not session or self._has_sent_its_last:
            commit.settle(session is None)
        else:
            session.commit(self, entries, commit)
        return commit

    async def is_stored_by(self, commit: Commit) -> bool:
        await self.until(lambda: commit.is_stored is not None or self.state.phase == "done")
        if self.journal.failure:
            raise self.journal.failure
        return bool(commit.is_stored)

    async def is_cleared_by(self, commit: Commit) -> bool:
        """Whether the ledger has it, and then had no terminal and no other owner for the run."""

        def is_cleared() -> bool:
            return bool(commit.is_stored) and holds_its_lease(self.state, self._host.now())

        await self.until(lambda: self.state.terminal or commit.is_stored is False or is_cleared())
        if self.journal.failure:
            raise self.journal.failure
        return not self.state.terminal and bool(commit.is_stored)

    def store_deadline(self) -> None:
        """So that the run's next owner has the same one."""
        state, session = self.state, self._host.session
        if session and state.can_move and self.plan.timeout < inf and not state.terminal:
            left = min(state.budget_left, state.budget_at - self._host.now())
            deadline = {"left_ms": session.milliseconds(left), "is_held": state.budget_holds > 0}
            self.journal.add("deadline", json_text(deadline))
            self.commit()

    async def until(self, condition: Callable[[], object]) -> None:
        """It is asked again after each trigger and each commit."""
        await self._changes.until(condition)

    async def until_other_has_ended(self, run_id: str) -> None:
        """A run of this supervisor needs no look at the ledger."""
        if other := self._host.registry.runs.get(run_id):
            await other.ended()
            if other.state.is_sealed:
                return
        await self.need_a_session("history").waits.outcome(run_id)

    def set_tags(self, tags: Tags) -> None:
        with dispatch:
            self.plan.tags = check_tags({**self.plan.tags, **check_tags(tags)})
            if self._host.session and self.state.phase not in ("sealing", "done"):
                self._host.session.set_tags(self)

    async def started(self) -> None:
        """Until the ledger has the run. It raises if the run was refused."""
        times_overdue = self._times_overdue
        await self.until(
            lambda: self.state.phase != "starting" or self._times_overdue > times_overdue
        )
        if self.state.phase == "done":
            await self.ended()
            if not isinstance(self.answer, RunOutcome | UnrecordedOutcomeError | RunMovedError):
                self.outcome()
        if self.state.ledger and not self.is_stored:  # It is overdue, or a stop has answered it.
            error = no_answer()
            error.is_in_doubt = True
            raise error

    async def ended(self) -> None:
        await self._end.until(lambda: self.answer is not None)

    def outcome(self) -> RunOutcome:
        if isinstance(self.answer, RunOutcome):
            return self.answer
        assert self.answer is not None
        raise self.answer

    async def confirmed_outcome(self) -> RunOutcome:
        """With the ending that the ledger has, even if its caller had to be answered without."""
        await self.ended()
        answer = self.answer
        outcome = answer.outcome if isinstance(answer, UnrecordedOutcomeError) else self.outcome()
        if not self.state.ledger:
            return outcome
        await self.until(lambda: self.state.is_sealed or self._never_sealed)
        if self._never_sealed and not self.state.is_sealed:
            raise unrecorded(self.plan.run_id, outcome, self._never_sealed)
        state, age = replace(self.state, is_promised=False), (outcome.duration_ms or 0) / 1000
        return self._outcome_of(state, outcome.exception, age)

    def on_loop_closed(self) -> None:
        async def end_elsewhere() -> None:
            with dispatch:
                self.loop, self.has_caller = asyncio.get_running_loop(), False
                self._cancel_timer = None
                can_end = self.work.move_to(self.loop)
                self.send(on.Drain(is_final=True))
                if not can_end:
                    self.send(on.WorkEnded(SHUTDOWN))
                self._set_timer()
            self._conclude()
            await self.ended()

        background_loop().spawn(end_elsewhere())

    def _carry_out(self, effect: do.Effect) -> None:
        session = self._host.session
        self._has_sent_its_last |= isinstance(effect, _LAST_EFFECTS)
        match effect:
            case do.SetTimer():
                call_on(self.loop, self._set_timer)
            case do.Begin():
                self.activity.touch()
                self._tell_parent()
                if prepare := self.before_the_work:
                    self.before_the_work = None
                    prepare()
                self.store_deadline()
                self.inputs.give_to_the_work()
                self.work.begin(self.plan.work, self._host.make_run(self))
            case do.Mute():
                self.transcript.mute()
                for withdraw in self.journal.waiting:  # Now, so that it comes before the seal.
                    withdraw()
            case do.Answer() | do.Refuse() | do.Leave():
                if session:
                    session.release(self)
                self._reply, self._answered_at = effect, self._host.now()
                call_soon_on(self.loop, self._conclude, context=self.plan.context.copy())
            case do.StoreStart() if session:
                session.start(self)
            case do.StoreSeal() if session:
                session.seal(self, effect, self._what_to_keep(effect))
            case do.StoreHandover() if session:
                self.transcript.output()
                session.hand_over(self)
            case do.StoreSignal() if session:
                session.signal(self, effect.terminal)
            case do.StoreBegin() if session:
                session.begin(self)
            case do.Overdue():
                self._times_overdue += 1
                self._changes.wake()
            case do.Supersede():
                self._supersede()
            case do.Interrupt():
                self.work.interrupt(effect.terminal, self._note_interruption)
            case do.SignalChildren():
                for child in self._children:
                    child.send(effect.signal)
            case do.Warn():
                call_soon_on(self.loop, partial(self._warn, effect.text))

    def _note_interruption(self) -> None:
        self._loop_users.served_at = self._host.now()
        self.send(on.Interrupted())

    def _supersede(self) -> None:
        registry, collects = self._host.registry, self.plan.if_busy == "collect"
        if self._host.session:  # Its start has stored the signal, and names any that it collected.
            for rival in () if collects else registry.take_rivals(self.plan):
                rival.send(on.Learned(SUPERSEDED))
            return
        for rival in (
            registry.take_waiting(self.plan, lambda each: each.state.phase == "queued")
            if collects
            else registry.take_rivals(self.plan)
        ):
            if rival.send(on.Signal(SUPERSEDED)):
                self.inputs.take_from(rival.inputs)

    def _tell_parent(self) -> None:
        if (parent := self.parent) and not parent.transcript.add_child(self.plan.run_id):
            parent.check_output_limit()

    @property
    def _keeps_output(self) -> bool:
        return self._host.keeps_output or self.plan.deliver

    def _what_to_keep(self, seal: do.StoreSeal) -> Kept:
        emitted = self.transcript.output()
        if not self._keeps_output:
            return Kept(is_missing=emitted is not None or seal.result is not None)
        if isinstance(seal.result, str | None):
            return Kept(emitted, seal.result)
        return Kept(emitted, self._result_json, is_json=True)

    def _set_timer(self) -> None:
        if self._cancel_timer:
            self._cancel_timer()
        delay, call_later = self.state.timer_at - self._host.now(), self._host.call_later
        self._cancel_timer = call_later(self.loop, delay, self._on_timer) if delay < inf else None

    def _on_timer(self, rounds_left: int = _LAST_ROUNDS) -> None:
        if self.state.phase == "grace" and rounds_left:
            self.loop.call_soon(self._on_timer, rounds_left - 1)
        else:
            self.check_deadlines()

    def _judge_work(self) -> None:
        if (error := self.work.error) is not None:
            classify = None if is_signalled(self.state, self._host.now()) else self.plan.classify
            is_an_agent = isinstance(self.plan.work, AgentWork)
            strict = not is_an_agent if self._host.strict is None else self._host.strict
            ending = judge_error(error, classify, strict)
            ending.masked = masked_failure(error) if self.state.ledger else None
        else:
            ending = judge_result(self.work.result)
            if ending.result is None:
                self.transcript.output()  # Only joining it shows whether memory can hold it.
            if self.transcript.room < 0:
                ending = on.WorkEnded(OUTPUT_LIMIT)
        if self._keeps_output and not isinstance(ending.result, str | None):
            try:
                self._result_json = optional_json("result", as_json_result(ending.result))
            except ContractError as refusal:
                ending = judge_refused_result(refusal)
        if self.state.is_abandoned and ending.terminal.kind == "failed":
            self._warn("its abandoned work failed", error)
        self.send(ending)

    def _conclude(self) -> None:
        """In this order, `on_end` finds the id free, and comes before what waited for the run."""
        reply, self._reply = self._reply, None
        if not reply:
            return None
        self._loop_users.discard(self)
        with dispatch:
            self._host.registry.remove(self.plan)
            self.inputs.release()
        if isinstance(self.work.error, asyncio.CancelledError):
            traceback.clear_frames(self.work.error.__traceback__)  # They may hold all its inputs.
        if isinstance(reply, do.Refuse):
            return self._publish(reply.error)
        if isinstance(reply, do.Leave):
            return self._publish(RunMovedError())
        run_id, raised = self.plan.run_id, self.work.error
        try:
            outcome = self._outcome_of(self.state, raised, self.age)
        except MemoryError as error:
            return self._publish(error)
        if (own := self.state.own_ending) and own.note:
            self._warn(f"it ended as {outcome.reason} only because of its error's name", raised)
        elif own and own.is_unexpected and not self.has_caller:  # A client gets a fixed sentence.
            self._warn("its work failed" if raised else str(own.terminal.detail), raised)
        try:
            if self._host.on_end:
                self._host.on_end(outcome)
        finally:
            cause = reply.unrecorded
            self._publish(unrecorded(run_id, outcome, cause) if cause else outcome)

    def _publish(self, answer: RunOutcome | Exception) -> None:
        is_heard = self.has_caller or (
            self.plan.is_submitted and not isinstance(answer, UnrecordedOutcomeError)
        )
        if isinstance(answer, Exception) and not is_heard:
            self._warn("it ended with an error", answer)
        self.answer = answer
        self._end_the_events()
        self._end.wake()
        self._release_key_and_parent()
        if self.end_trace:
            self.end_trace(answer, self.first_output_after)

    def _outcome_of(self, state: State, raised: BaseException | None, age: float) -> RunOutcome:
        return outcome_of(state, self.plan, self.transcript.output, raised, age, self.journal.tally)

    def _end_the_events(self) -> None:
        """Its readers wait for those that are still owed to the ledger."""
        is_owed = self.transcript.shown < self.transcript.length
        if not is_owed or self.state.is_sealed or self._never_sealed or self.is_elsewhere:
            self.transcript.end()

    def _release_key_and_parent(self) -> None:
        with dispatch:
            self._leave_its_parent()
            first, session = self._host.registry.first_of_key(self.plan.key), self._host.session
            if first and session:
                session.waits.watch_if_first(first)
            elif first:
                first.send(on.KeyFreed())

    def _leave_its_parent(self) -> None:
        self.activity.leave()
        if self.parent and self in self.parent._children:
            del self.parent._children[self]
            self.parent.send(on.ChildEnded(self.state.is_abandoned))

    def _warn(self, text: str, error: BaseException | None = None) -> None:
        warn(text, error, run_id=self.plan.run_id)
