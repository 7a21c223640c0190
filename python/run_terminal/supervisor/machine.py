"""A run's life, as one pure function: `step(state, event, now)` gives the next state and effects.

    new -> claiming -> queued -> working -> recording -> grace -> joining -> sealing -> done

A run skips the phases that it has no use for. `TRANSITIONS`, at the end, lists what each event does
in which phases; in any other phase the event is ignored. These hold for every order of events:

1. A run is answered exactly once, and nothing follows the answer.
2. The work begins at most once: after the ledger has started the run, and never after a signal.
3. The work is interrupted at most once, and only after the cause is recorded: it is merged, and the
   ledger has answered its write or has had a tick to do so (or the work has ended meanwhile).
4. Only merging changes the terminal, and only until the work has ended or been abandoned.
5. Every child has been signalled, and has ended, before the run is sealed or answered.
6. The one timer is never later than the next deadline, and an answered run has no timer.
7. A stop that was promised is never answered with the ledger's error, or an ending to retry.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from ..contract.merge import merge_run_terminal
from ..contract.terminal import RunTerminal, is_sticky
from ..ledger.errors import LedgerError
from . import events as e
from .signals import BUDGET_SPENT, IDLE, LEASE_LOST, PARENT_ENDED
from .state import Phase, State

_WORK_IS_GOING: tuple[Phase, ...] = ("working", "recording", "grace")
_TAKES_SIGNALS: tuple[Phase, ...] = ("claiming", "queued", *_WORK_IS_GOING)
_OPEN: tuple[Phase, ...] = (*_TAKES_SIGNALS, "joining", "sealing")

Effects = list[e.Effect]


def step(state: State, event: e.Event, now: float) -> tuple[State, Effects]:
    effects: Effects = []
    phases, transition = TRANSITIONS[type(event)]
    if state.phase in phases:
        state = state.copy()
        transition(state, event, now, effects)
        _keep_timer(state, effects)
    return state, effects


def ending(run: State) -> RunTerminal:
    """The terminal from which an answered run's outcome is made."""
    assert run.terminal
    if run.stored and run.is_sealed:
        return run.terminal if run.is_promised and not is_sticky(run.stored) else run.stored
    return merge_run_terminal(run.stored, run.terminal)


def signal_for_children(run: State) -> e.Signal | None:
    """What the run's open children have been sent, and what a new child starts with."""
    if run.terminal is None:
        return None
    return e.Signal(PARENT_ENDED if run.is_own_ending else run.terminal, run.is_promised)


def takes_children(run: State) -> bool:
    return run.phase in _WORK_IS_GOING


def no_answer() -> LedgerError:
    return LedgerError("unreachable", "the ledger did not answer in time")


# From the call to the work.


def _start(run: State, event: e.Start, now: float, effects: Effects) -> None:
    if run.ledger:
        _enter(run, "claiming", now + run.ledger.timeout)
        effects.append(e.Claim())
    if event.signal:
        _signal(run, event.signal, now, effects)
    if not run.ledger:
        _admit(run, now, effects)


def _lease(run: State, event: e.Leased, now: float, effects: Effects) -> None:
    run.lease_at, run.is_lease_in_doubt = event.until, False
    if run.phase == "claiming":
        _check_budget(run, now, effects)
        _admit(run, now, effects)


def _admit(run: State, now: float, effects: Effects) -> None:
    if run.supersedes:
        effects.append(e.Supersede())
    if run.terminal:
        _close(run, now, effects)
    elif run.must_wait:
        _enter(run, "queued")
    else:
        _begin(run, now, effects)


def _free_key(run: State, _: e.KeyFreed, now: float, effects: Effects) -> None:
    run.must_wait = False
    _check_budget(run, now, effects)
    if run.phase == "queued":
        _begin(run, now, effects)


def _begin(run: State, now: float, effects: Effects) -> None:
    _enter(run, "working")
    run.idle_at = now + run.idle_timeout
    effects.append(e.Begin())


# Signals.


def _signal(run: State, event: e.Signal, now: float, effects: Effects) -> None:
    if _merge(run, event.terminal, event.is_promised, effects):
        if run.ledger:
            effects.append(e.Record(event.terminal))
        _wind_down(run, now, effects, is_recorded=False)


def _stop(run: State, event: e.Stop, now: float, effects: Effects) -> None:
    if _merge(run, event.terminal, True, effects):
        _wind_down(run, now, effects, is_recorded=False)


def _withdraw_promise(run: State, _: e.StopRefused, now: float, effects: Effects) -> None:
    run.is_promised = False


def _learn(run: State, event: e.Learned, now: float, effects: Effects) -> None:
    if not run.is_sealed:
        run.is_sealed = event.is_sealed
        run.stored = merge_run_terminal(None if event.is_sealed else run.stored, event.terminal)
    if run.phase in _TAKES_SIGNALS and _merge(run, event.terminal, False, effects):
        _wind_down(run, now, effects, is_recorded=True)


def _merge(run: State, terminal: RunTerminal, is_promised: bool, effects: Effects) -> bool:
    if merge_run_terminal(run.terminal, terminal) is run.terminal:
        return False
    if run.terminal is None:
        effects.append(e.Mute())
    run.terminal, run.is_promised = terminal, is_promised
    _signal_children(run, effects)
    return True


def _wind_down(run: State, now: float, effects: Effects, *, is_recorded: bool) -> None:
    run.idle_at = inf
    if run.phase == "queued":
        _close(run, now, effects)
    elif run.phase == "working" and run.ledger and not is_recorded:
        _enter(run, "recording", now + run.ledger.tick)  # An outage must not keep the work alive.
    elif run.phase == "working":
        _interrupt(run, None, now, effects)


def _interrupt(run: State, _: e.Recorded | None, now: float, effects: Effects) -> None:
    assert run.terminal
    _enter(run, "grace", now + run.grace)
    effects.append(e.Interrupt(run.terminal))


def _begin_grace(run: State, _: e.Interrupted, now: float, effects: Effects) -> None:
    run.phase_ends_at = max(run.phase_ends_at, now + run.grace)


# Deadlines.


def _check_deadlines(run: State, event: e.TimerFired, now: float, effects: Effects) -> None:
    run.timer_at = inf
    _check_budget(run, now, effects)
    run.idle_at = max(run.idle_at, event.work_active_at + run.idle_timeout)
    if now >= run.idle_at:
        _signal(run, e.Signal(IDLE), now, effects)
    if now >= run.lease_at:
        _lose_lease(run, now, effects)
    if run.ledger and run.phase in ("claiming", "sealing"):
        # A ledger that is answering the calls ahead of ours is busy, not down.
        run.phase_ends_at = max(run.phase_ends_at, event.ledger_answered_at + run.ledger.timeout)
    if now >= run.phase_ends_at:
        _end_phase(run, now, effects)


def _end_phase(run: State, now: float, effects: Effects) -> None:
    if run.phase == "recording":
        _interrupt(run, None, now, effects)
    elif run.phase == "grace" and run.children:
        run.phase_ends_at = inf  # The work may be waiting for them.
    elif run.phase == "grace":
        run.is_abandoned = True
        effects.append(e.Warn("its work was abandoned, since it went on past its grace"))
        _close(run, now, effects)
    else:
        _fail(run, e.WriteFailed(no_answer(), may_pass=False), now, effects)


def _check_budget(run: State, now: float, effects: Effects) -> None:
    if now >= run.budget_at:
        run.budget_at = inf
        _signal(run, e.Signal(BUDGET_SPENT), now, effects)


def _hold_budget(run: State, _: e.BudgetHeld, now: float, effects: Effects) -> None:
    _check_budget(run, now, effects)
    run.budget_at, run.budget_left = inf, run.budget_at - now


def _release_budget(run: State, _: e.BudgetReleased, now: float, effects: Effects) -> None:
    run.budget_at, run.budget_left = now + run.budget_left, inf


def _lose_lease(run: State, now: float, effects: Effects) -> None:
    assert run.ledger
    if now > run.lease_at and not run.is_lease_in_doubt:
        # What kept this timer waiting may have kept the heartbeat waiting too: let it ask.
        run.is_lease_in_doubt = True
        run.lease_at = now + run.ledger.tick + min(now - run.lease_at, run.ledger.timeout)
    else:
        run.lease_at = inf
        effects.append(e.Warn("its lease ran out before the ledger renewed it"))
        _signal(run, e.Signal(LEASE_LOST), now, effects)


def _keep_timer(run: State, effects: Effects) -> None:
    """A timer that is too early is left alone: when it fires, it finds nothing due."""
    due = min(run.budget_at, run.idle_at, run.lease_at, run.phase_ends_at)
    if due < run.timer_at or due == inf != run.timer_at:
        run.timer_at = due
        effects.insert(0, e.SetTimer())


# From the end of the work to the answer.


def _end_work(run: State, event: e.WorkEnded, now: float, effects: Effects) -> None:
    _check_budget(run, now, effects)  # Work that hogs its event loop keeps the timer waiting.
    if run.phase == "recording":
        _interrupt(run, None, now, effects)  # For whatever the work has left running.
    elif run.phase == "working":
        run.terminal, run.note, run.is_own_ending = event.terminal, event.note, True
        effects.append(e.Mute())
        _signal_children(run, effects)
    _close(run, now, effects)


def _close(run: State, now: float, effects: Effects) -> None:
    run.budget_at = run.idle_at = run.lease_at = inf
    if run.children:
        _enter(run, "joining")
    elif run.ledger:
        assert run.terminal
        run.retry_until = now + run.ledger.timeout
        _enter(run, "sealing", run.retry_until)
        effects.append(e.Finish(run.terminal, run.note))
    else:
        _answer(run, e.Answer(), effects)


def _add_child(run: State, _: e.ChildStarted, now: float, effects: Effects) -> None:
    run.children += 1


def _drop_child(run: State, event: e.ChildEnded, now: float, effects: Effects) -> None:
    run.children -= 1
    if run.phase == "joining":
        _close(run, now, effects)
    elif run.phase == "grace" and not event.was_abandoned:
        run.phase_ends_at = now + run.grace
    elif run.phase == "grace" and run.phase_ends_at == inf > run.grace:
        run.phase_ends_at = now  # Or a chain of such work would take a grace for each link.


def _signal_children(run: State, effects: Effects) -> None:
    if run.children and (signal := signal_for_children(run)):
        effects.append(e.SignalChildren(signal))


def _confirm(run: State, _: e.Finished, now: float, effects: Effects) -> None:
    _answer(run, e.Answer(), effects)


def _fail(run: State, event: e.WriteFailed, now: float, effects: Effects) -> None:
    assert run.ledger
    if run.phase == "claiming":
        is_stopped = run.is_promised and isinstance(event.error, LedgerError)
        _answer(run, e.Answer() if is_stopped else e.Refuse(event.error), effects)
    elif not (event.may_pass and now + run.ledger.tick < run.retry_until):
        _answer(run, e.Answer(unrecorded=event.error), effects)


def _answer(run: State, answer: e.Answer | e.Refuse, effects: Effects) -> None:
    _enter(run, "done")
    run.budget_at = inf
    effects.append(answer)


def _enter(run: State, phase: Phase, ends_at: float = inf) -> None:
    run.phase, run.phase_ends_at = phase, ends_at


Transition = Callable[[State, Any, float, Effects], None]

TRANSITIONS: dict[type[e.Event], tuple[tuple[Phase, ...], Transition]] = {
    e.Start: (("new",), _start),
    e.Leased: (_TAKES_SIGNALS, _lease),
    e.KeyFreed: (("claiming", "queued"), _free_key),
    e.Signal: (_TAKES_SIGNALS, _signal),
    e.Stop: (_TAKES_SIGNALS, _stop),
    e.StopRefused: (_OPEN, _withdraw_promise),
    e.Learned: (_OPEN, _learn),
    e.Recorded: (("recording",), _interrupt),
    e.Interrupted: (("grace",), _begin_grace),
    e.TimerFired: (_OPEN, _check_deadlines),
    e.BudgetHeld: (_WORK_IS_GOING, _hold_budget),
    e.BudgetReleased: (_WORK_IS_GOING, _release_budget),
    e.ChildStarted: (_WORK_IS_GOING, _add_child),
    e.ChildEnded: ((*_WORK_IS_GOING, "joining"), _drop_child),
    e.WorkEnded: (_WORK_IS_GOING, _end_work),
    e.Finished: (("sealing",), _confirm),
    e.WriteFailed: (("claiming", "sealing"), _fail),
}
