"""A run's life, as one pure function: `step(state, trigger, now)` gives the next state and effects.

    new -> starting -> queued -> beginning -> working
        -> recording -> finishing -> grace -> joining -> sealing -> done

A run skips the phases that it has no use for. `TRANSITIONS`, at the end, lists what each trigger
does in which phases; in any other it is ignored. docs/generated/phases.md shows where each leads.
These hold for every order of triggers:

1. A run is answered exactly once, and nothing follows the answer.
2. The work begins at most once: after the ledger has started the run, and never after a signal.
3. The work is interrupted at most once, and only after the cause is recorded: it is merged, and the
   ledger has answered its write or has had a tick to do so (or the work has ended meanwhile).
4. Only merging changes the terminal, and only until the work has ended or been abandoned.
5. Every child has been signalled, and has ended, before the run is sealed or answered.
6. The one timer is never later than the next deadline, and an answered run has no timer.
7. A stop that was promised is never answered with the ledger's error, or an ending to retry.
8. A run that has had a signal by the time that its start is sent supersedes nothing.
9. An outcome has the work's result and code only if it is made from the work's own ending.
10. The budget does not run before the work has begun.
11. A submitted run that has had no signal is never refused for want of an answer.
12. No tool begins after a signal, and a newer run interrupts none before its grace is over.
13. Once a run leaves for another owner, it stores no signal and no seal, and has no outcome here.
14. A run that can move is never ended by a drain or by the loss of its lease.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

from ...contract.merge import merge_run_terminal
from ...contract.outcome import SHUTDOWN
from ...contract.terminal import RunTerminal
from ...ledger.errors import LedgerError
from ...ledger.outages import is_outage
from . import effects as do
from . import triggers as on
from .outcome import code_and_result
from .plan import Plan
from .signals import BUDGET_SPENT, IDLE, LEASE_LOST, PARENT_ENDED, TOKEN_BUDGET
from .state import LedgerTiming, Phase, State

_WORK_IS_GOING: tuple[Phase, ...] = ("working", "recording", "finishing", "grace")
_WAITING: tuple[Phase, ...] = ("queued", "beginning")
_TAKES_SIGNALS: tuple[Phase, ...] = ("starting", *_WAITING, *_WORK_IS_GOING)
_OPEN: tuple[Phase, ...] = (*_TAKES_SIGNALS, "joining", "sealing")


@dataclass(slots=True)
class _Moment:
    """What one step reads of the world, and what it asks of it."""

    now: float
    has_children: bool
    effects: list[do.Effect]


def first_state(
    plan: Plan, ledger: LedgerTiming | None, now: float, tool_grace: float, *, is_behind: bool
) -> State:
    """With a ledger, other processes' runs may be ahead of it even if none of ours is."""
    may_be_behind = plan.key is not None and (is_behind or ledger is not None)
    supersedes = may_be_behind and plan.if_busy in ("supersede", "take_over", "collect")
    must_wait = may_be_behind and plan.queues
    return State(
        *(plan.idle_timeout, plan.grace, ledger, supersedes, must_wait, plan.is_submitted),
        can_move=plan.name is not None,
        tool_grace=tool_grace,
        begin_at=now + plan.delay if plan.delay else -inf,
        budget_left=plan.timeout,
        token_budget=plan.token_budget,
    )


def step(
    state: State, trigger: on.Trigger, now: float, has_children: bool = False
) -> tuple[State, list[do.Effect]]:
    phases, transition = TRANSITIONS[type(trigger)]
    if state.phase not in phases:
        return state, []
    state, moment = state.copy(), _Moment(now, has_children, [])
    transition(state, trigger, moment)
    _keep_timer(state, moment)
    return state, moment.effects


def is_signalled(run: State, now: float) -> bool:
    """A spent budget counts, though its timer may not have fired yet."""
    return run.terminal is not None or now >= run.budget_at


def signal_for_children(run: State) -> on.Signal | None:
    """What the run's open children have been sent, and what a new child starts with."""
    if run.terminal is None:
        return None
    return on.Signal(PARENT_ENDED if run.own_ending else run.terminal, run.is_promised)


def takes_children(run: State) -> bool:
    return run.phase in _WORK_IS_GOING


def holds_its_lease(run: State, now: float) -> bool:
    """Otherwise the ledger's last answer may be out of date."""
    return now < run.lease_at and not run.was_late


def no_answer() -> LedgerError:
    return LedgerError("unreachable", "the ledger did not answer in time")


# From the call to the work.


def _start(run: State, trigger: on.Start, moment: _Moment) -> None:
    if run.ledger:
        _enter(run, "starting", moment.now + run.ledger.timeout)
        moment.effects.append(do.StoreStart())
    if trigger.signal:
        _signal(run, trigger.signal, moment)
    if not run.ledger:
        _admit(run, moment)


def _adopt(run: State, trigger: on.Adopted, moment: _Moment) -> None:
    run.lease_at, run.supersedes = trigger.until, False
    _leave_the_queue(run, moment)


def _spare_rivals(run: State, _: on.StartSent, moment: _Moment) -> None:
    run.supersedes = run.supersedes and (not run.terminal or run.leaves is not None)


def _lease(run: State, trigger: on.Leased, moment: _Moment) -> None:
    run.lease_at, run.was_late = trigger.until, False
    if run.phase == "starting":
        _admit(run, moment)


def _admit(run: State, moment: _Moment) -> None:
    if run.supersedes:
        moment.effects.append(do.Supersede())
    if run.terminal:
        _close(run, moment)
    elif run.must_wait or run.begin_at > -inf:
        _leave_the_queue(run, moment)
    else:
        _begin(run, None, moment)


def _hold_up(run: State, _: on.HeldUp, moment: _Moment) -> None:
    run.must_wait = True


def _free_key(run: State, _: on.KeyFreed, moment: _Moment) -> None:
    run.must_wait = False
    if run.phase == "queued":
        _leave_the_queue(run, moment)


def _leave_the_queue(run: State, moment: _Moment) -> None:
    """It stays if it must. Only the ledger knows whether another process has just collected it."""
    is_early = moment.now < run.begin_at
    if is_early or run.must_wait:
        _enter(run, "queued", run.begin_at if is_early else inf)
    elif run.ledger:
        _enter(run, "beginning")
        moment.effects.append(do.StoreBegin())
    else:
        _begin(run, None, moment)


def _begin(run: State, answer: on.Cleared | None, moment: _Moment) -> None:
    if moment.now >= run.lease_at or (run.was_late and run.phase == "beginning"):
        # The ledger's answer is older than a lease, so the run may have been recovered since.
        if answer and run.ledger:  # Asking again at once would spin until the renewal.
            _enter(run, "beginning", moment.now + run.ledger.tick)
        else:
            _enter(run, "beginning")
            moment.effects.append(do.StoreBegin())
        return
    _enter(run, "working")
    run.budget_at, run.budget_left = moment.now + run.budget_left, inf
    run.idle_at = moment.now + run.idle_timeout
    moment.effects.append(do.Begin())


# Signals.


def _signal(run: State, trigger: on.Signal, moment: _Moment) -> None:
    if _merge(run, trigger.terminal, trigger.is_promised, moment):
        if run.ledger and not run.leaves:
            moment.effects.append(do.StoreSignal(trigger.terminal))
        _wind_down(run, moment, is_recorded=False)
    _cut_tools_short(run, trigger.terminal, moment)


def _stop(run: State, trigger: on.Stop, moment: _Moment) -> None:
    if _merge(run, trigger.terminal, True, moment):
        _wind_down(run, moment, is_recorded=False)
    _cut_tools_short(run, trigger.terminal, moment)


def _withdraw_promise(run: State, _: on.StopRefused, moment: _Moment) -> None:
    run.is_promised = False


def _learn(run: State, trigger: on.Learned, moment: _Moment) -> None:
    if not run.is_sealed:
        run.is_sealed, run.has_lapsed = trigger.is_sealed, trigger.has_lapsed
        run.stored = merge_run_terminal(None if trigger.is_sealed else run.stored, trigger.terminal)
    if run.phase in _TAKES_SIGNALS and _merge(run, trigger.terminal, False, moment):
        _wind_down(run, moment, is_recorded=True)


def _merge(run: State, terminal: RunTerminal, is_promised: bool, moment: _Moment) -> bool:
    if merge_run_terminal(run.terminal, terminal) is run.terminal:
        return False
    if run.terminal is None:
        moment.effects.append(do.Mute())
    run.terminal, run.is_promised = terminal, is_promised
    _signal_children(run, moment)
    return True


def _wind_down(run: State, moment: _Moment, *, is_recorded: bool) -> None:
    run.idle_at = inf
    if run.phase in _WAITING:
        _close(run, moment)
    elif run.phase == "working" and run.ledger and not is_recorded:
        # An outage must not keep the work alive.
        _enter(run, "recording", moment.now + run.ledger.tick)
    elif run.phase == "working":
        _stop_work(run, None, moment)


def _stop_work(run: State, _: on.Recorded | None, moment: _Moment) -> None:
    if run.tools and run.tool_grace and run.terminal and run.terminal.source == "superseded":
        _enter(run, "finishing", moment.now + run.tool_grace)
    else:
        _interrupt(run, moment)


def _interrupt(run: State, moment: _Moment) -> None:
    assert run.terminal
    _enter(run, "grace", moment.now + run.grace)
    moment.effects.append(do.Interrupt(run.terminal))


def _begin_grace(run: State, _: on.Interrupted, moment: _Moment) -> None:
    run.phase_ends_at = max(run.phase_ends_at, moment.now + run.grace)


# Tools.


def _want_tool(run: State, trigger: on.ToolWanted, moment: _Moment) -> None:
    _check_lease_of_a_named_run(run, moment)
    _check_budget(run, moment)
    if run.terminal:
        return
    if run.is_draining and run.can_move and not (trigger.is_nested and run.tools):
        run.awaits_its_tools = True
        _go_on_without_tools(run, moment)
    else:
        run.tools += 1
        run.can_move = run.can_move and trigger.is_told


def _end_tool(run: State, _: on.ToolEnded, moment: _Moment) -> None:
    run.tools -= 1
    _go_on_without_tools(run, moment)


def _go_on_without_tools(run: State, moment: _Moment) -> None:
    if not run.tools and run.phase == "finishing":
        _interrupt(run, moment)
    elif not run.tools and run.awaits_its_tools and not run.terminal:
        _drain(run, on.Drain(is_final=True), moment)


def _cut_tools_short(run: State, terminal: RunTerminal, moment: _Moment) -> None:
    """The signal need not become the terminal, since that of a newer run stands."""
    if terminal.source == "superseded":
        return
    run.tool_grace = 0
    if run.phase == "finishing":
        if moment.has_children:
            moment.effects.append(do.SignalChildren(on.Signal(terminal)))
        _interrupt(run, moment)


# Leaving for another owner. The work is wound down as for a signal, which is never stored.


def _drain(run: State, trigger: on.Drain, moment: _Moment) -> None:
    run.is_draining = True
    if run.can_move and not run.terminal and (trigger.is_final or run.phase != "working"):
        run.leaves = "handed over"
        _merge(run, SHUTDOWN, False, moment)
        _wind_down(run, moment, is_recorded=True)
    elif trigger.is_final and run.phase in _TAKES_SIGNALS:
        _signal(run, on.Signal(SHUTDOWN), moment)


def _displace(run: State, _: on.Displaced | None, moment: _Moment) -> None:
    run.leaves, run.lease_at = "displaced", inf
    if run.phase == "sealing":
        _answer(run, do.Leave(), moment)
    elif run.phase in _TAKES_SIGNALS:
        if _merge(run, LEASE_LOST, False, moment):
            _wind_down(run, moment, is_recorded=True)
        _cut_tools_short(run, LEASE_LOST, moment)


def _check_lease_of_a_named_run(run: State, moment: _Moment) -> None:
    """It comes first, since what a freeze has done to the other clocks is no fault of the run."""
    if run.can_move and not run.terminal and moment.now >= run.lease_at:
        moment.effects.append(do.Warn("its lease ran out, so it is left to its next owner"))
        _displace(run, None, moment)


# Deadlines.


def _check_deadlines(run: State, trigger: on.TimerFired, moment: _Moment) -> None:
    run.timer_at = inf
    _check_lease_of_a_named_run(run, moment)
    _check_budget(run, moment)
    run.idle_at = max(run.idle_at, trigger.work_active_at + run.idle_timeout)
    if moment.now >= run.idle_at:
        _signal(run, on.Signal(IDLE), moment)
    if moment.now >= run.lease_at:
        _lose_lease(run, moment)
    if run.ledger and run.phase in ("starting", "sealing"):
        # A ledger that is answering the calls ahead of ours is busy, not down.
        run.phase_ends_at = max(run.phase_ends_at, trigger.ledger_answered_at + run.ledger.timeout)
    if moment.now >= run.phase_ends_at:
        _end_phase(run, moment)


def _end_phase(run: State, moment: _Moment) -> None:
    if run.phase in _WAITING:
        _leave_the_queue(run, moment)
    elif run.phase == "recording":
        _stop_work(run, None, moment)
    elif run.phase == "finishing":
        _interrupt(run, moment)
    elif run.phase == "grace" and moment.has_children:
        run.phase_ends_at = inf  # The work may be waiting for them.
    elif run.phase == "grace":
        run.is_abandoned = True
        moment.effects.append(do.Warn("its work was abandoned, since it went on past its grace"))
        _close(run, moment)
    elif until := _allow_for_lateness(run, run.phase_ends_at, moment):
        run.phase_ends_at = run.retry_until = until
    elif run.ledger and run.phase == "starting" and run.is_submitted and not run.terminal:
        # If its start has landed, it holds others' inputs, and may have been acknowledged.
        run.is_overdue, run.phase_ends_at = True, moment.now + run.ledger.timeout
        moment.effects.append(do.Overdue())
    else:
        _fail(run, on.WriteFailed(no_answer(), may_pass=False), moment)


def _check_budget(run: State, moment: _Moment) -> None:
    if moment.now >= run.budget_at:
        run.budget_at = inf
        _signal(run, on.Signal(BUDGET_SPENT), moment)


def _hold_budget(run: State, _: on.BudgetHeld, moment: _Moment) -> None:
    _check_budget(run, moment)
    if not run.budget_holds:
        run.budget_at, run.budget_left = inf, run.budget_at - moment.now
    run.budget_holds += 1


def _release_budget(run: State, _: on.BudgetReleased, moment: _Moment) -> None:
    run.budget_holds -= 1
    if not run.budget_holds:
        run.budget_at, run.budget_left = moment.now + run.budget_left, inf


def _count_tokens(run: State, trigger: on.TokensUsed, moment: _Moment) -> None:
    run.meter = run.meter.after(trigger.report)
    is_over = run.meter.settled.input_tokens + run.meter.settled.output_tokens > run.token_budget
    if is_over and run.phase in _TAKES_SIGNALS:
        _signal(run, on.Signal(TOKEN_BUDGET), moment)


def _allow_for_lateness(run: State, deadline: float, moment: _Moment) -> float | None:
    """What kept the timer waiting may have kept the ledger's answer waiting too. It counts once."""
    assert run.ledger
    if run.was_late or moment.now <= deadline:
        return None
    run.was_late = True
    return moment.now + run.ledger.tick + min(moment.now - deadline, run.ledger.timeout)


def _lose_lease(run: State, moment: _Moment) -> None:
    if until := _allow_for_lateness(run, run.lease_at, moment):
        run.lease_at = until
    else:
        run.lease_at = inf
        moment.effects.append(do.Warn("its lease ran out before the ledger renewed it"))
        _signal(run, on.Signal(LEASE_LOST), moment)


def _keep_timer(run: State, moment: _Moment) -> None:
    """A timer that is too early is left alone: when it fires, it finds nothing due."""
    due = min(run.budget_at, run.idle_at, run.lease_at, run.phase_ends_at)
    if due < run.timer_at or due == inf != run.timer_at:
        run.timer_at = due
        moment.effects.insert(0, do.SetTimer())


# From the end of the work to the answer.


def _want_input(run: State, trigger: on.InputRequested, moment: _Moment) -> None:
    run.requests = trigger.requests


def _end_work(run: State, trigger: on.WorkEnded, moment: _Moment) -> None:
    _check_lease_of_a_named_run(run, moment)
    _check_budget(run, moment)  # Work that hogs its event loop keeps the timer waiting.
    if run.phase in ("recording", "finishing"):
        _interrupt(run, moment)  # For whatever the work has left running.
    elif run.phase == "working":
        run.terminal, run.own_ending = trigger.terminal, trigger
        run.note = trigger.note
        moment.effects.append(do.Mute())
        _store_ahead_of_the_seal(run, trigger.terminal, moment)
        _signal_children(run, moment)
    if not run.own_ending and trigger.masked:
        is_lost = merge_run_terminal(run.terminal, trigger.masked) is run.terminal
        run.note = trigger.masked if is_lost else None
    _close(run, moment)


def _store_ahead_of_the_seal(run: State, ending: RunTerminal, moment: _Moment) -> None:
    """Or a signal that comes while its children wind down would seem to have come first.

    A success that another owner could repeat waits for the seal, which alone has its result.
    """
    if run.ledger and moment.has_children and not (run.can_move and ending.kind == "ok"):
        moment.effects += [do.StoreSignal(each) for each in (run.note, ending) if each]
        run.note = None


def _close(run: State, moment: _Moment) -> None:
    run.budget_at = run.idle_at = run.lease_at = inf
    if moment.has_children:
        _enter(run, "joining")
    elif run.leaves == "displaced":
        _answer(run, do.Leave(), moment)
    elif run.ledger:
        assert run.terminal
        run.retry_until, run.was_late = moment.now + run.ledger.timeout, False
        _enter(run, "sealing", run.retry_until)
        seal = do.StoreSeal(run.terminal, run.note, *code_and_result(run))
        moment.effects.append(do.StoreHandover() if run.leaves else seal)
    else:
        _answer(run, do.Answer(), moment)


def _drop_child(run: State, trigger: on.ChildEnded, moment: _Moment) -> None:
    if run.phase == "joining":
        _close(run, moment)
    elif run.phase == "grace" and not trigger.was_abandoned:
        run.phase_ends_at = moment.now + run.grace
    elif run.phase == "grace" and run.phase_ends_at == inf > run.grace:
        run.phase_ends_at = moment.now  # Or a chain of such work would take a grace for each link.


def _signal_children(run: State, moment: _Moment) -> None:
    if moment.has_children and (signal := signal_for_children(run)):
        moment.effects.append(do.SignalChildren(signal))


def _confirm(run: State, _: on.Sealed, moment: _Moment) -> None:
    _answer(run, do.Leave() if run.leaves else do.Answer(), moment)


def _fail(run: State, trigger: on.WriteFailed, moment: _Moment) -> None:
    assert run.ledger
    if run.phase == "starting":
        is_stopped = run.is_promised and isinstance(trigger.error, LedgerError)
        _answer(run, do.Answer() if is_stopped else do.Refuse(trigger.error), moment)
    elif run.can_move and not (run.leaves or run.is_draining) and is_outage(trigger.error):
        # Nobody is kept waiting by this, and only the owner that ends a run may announce that.
        run.phase_ends_at = moment.now + run.ledger.timeout
    elif not (trigger.may_pass and moment.now + run.ledger.tick < run.retry_until):
        leaves = run.leaves or (run.can_move and is_outage(trigger.error))
        _answer(run, do.Leave() if leaves else do.Answer(unrecorded=trigger.error), moment)


def _answer(run: State, answer: do.Answer | do.Refuse | do.Leave, moment: _Moment) -> None:
    _enter(run, "done")
    moment.effects.append(answer)


def _enter(run: State, phase: Phase, ends_at: float = inf) -> None:
    run.phase, run.phase_ends_at = phase, ends_at


Transition = Callable[[State, Any, _Moment], None]

TRANSITIONS: dict[type[on.Trigger], tuple[tuple[Phase, ...], Transition]] = {
    on.Start: (("new",), _start),
    on.Adopted: (("new",), _adopt),
    on.StartSent: (("starting", "done"), _spare_rivals),
    on.Leased: (_TAKES_SIGNALS, _lease),
    on.HeldUp: (("starting",), _hold_up),
    on.KeyFreed: (("starting", "queued"), _free_key),
    on.Cleared: (("beginning",), _begin),
    on.Signal: (_TAKES_SIGNALS, _signal),
    on.Stop: (_TAKES_SIGNALS, _stop),
    on.StopRefused: (_OPEN, _withdraw_promise),
    on.Learned: ((*_OPEN, "done"), _learn),
    on.Recorded: (("recording",), _stop_work),
    on.Interrupted: (("grace",), _begin_grace),
    on.ToolWanted: (("working",), _want_tool),
    on.ToolEnded: (_WORK_IS_GOING, _end_tool),
    on.Drain: (_OPEN, _drain),
    on.Displaced: (_OPEN[1:], _displace),
    on.TimerFired: (_OPEN, _check_deadlines),
    on.BudgetHeld: (_WORK_IS_GOING, _hold_budget),
    on.BudgetReleased: (_WORK_IS_GOING, _release_budget),
    on.InputRequested: ((*_WORK_IS_GOING, "joining"), _want_input),
    on.TokensUsed: ((*_WORK_IS_GOING, "joining"), _count_tokens),
    on.ChildEnded: ((*_WORK_IS_GOING, "joining"), _drop_child),
    on.WorkEnded: (_WORK_IS_GOING, _end_work),
    on.Sealed: (("sealing",), _confirm),
    on.WriteFailed: (("starting", "sealing"), _fail),
}
