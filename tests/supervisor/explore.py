"""Visits every state that the machine can reach, and checks its invariants on each step.

Time moves in whole units, and the timer may fire one unit late. Each state is shifted so that it is
always the time 0, which makes their number finite. Prints how many there are in each phase, and
each move as "phase trigger next-phase".
"""

import json
from collections import Counter
from itertools import product
from math import inf
from types import SimpleNamespace
from typing import NamedTuple

from run_terminal import LedgerError, RunTerminal, merge_run_terminal
from run_terminal.contract.outcome import SHUTDOWN
from run_terminal.contract.usage import Report, Tokens, Usage
from run_terminal.supervisor.core import effects as do
from run_terminal.supervisor.core import triggers as on
from run_terminal.supervisor.core.machine import TRANSITIONS, step
from run_terminal.supervisor.core.outcome import outcome_of
from run_terminal.supervisor.core.signals import LEASE_LOST
from run_terminal.supervisor.core.state import LedgerTiming, State

STOP = RunTerminal("aborted", "external")
SUPERSEDED = RunTerminal("aborted", "superseded")
LOST = RunTerminal("timeout", "idle", "owner lost")
DONE = on.WorkEnded(RunTerminal("ok", "completion"), "its result", "its code")
FAULT = LedgerError("unreachable", "down")
TOO_MANY = Usage({"m": Tokens(2)})
NAMED = SimpleNamespace(run_id="a", key=None, tags={})
DEADLINES = ("budget_at", "idle_at", "lease_at", "phase_ends_at")
moves = set()


class Seen(NamedTuple):
    """What has happened so far, as an onlooker would note it from the triggers and the effects."""

    start: str = "unsent"  # Then "sent" or "sent too late", and then "leased".
    begun: bool = False
    over: bool = False  # The work has ended, or has been abandoned.
    interrupted: bool = False
    cause_age: int = -1  # Of a cause that the ledger has yet to answer.
    promised: bool = False
    child: str = "none"
    answered: bool = False
    is_named: bool = False


def triggers_of_a_named_run(run, seen):
    """They stand in for most of the others, so that the states stay few."""
    if run.phase == "new":
        return [on.Start(), on.Adopted(2)]
    triggers = [on.Stop(STOP), on.Learned(SUPERSEDED), on.Displaced(), on.KeyFreed(), on.Cleared()]
    triggers += [on.Drain(False), on.Drain(True), on.Sealed(), on.WriteFailed(FAULT, False)]
    triggers.append(on.StartSent() if seen.start == "unsent" else on.Leased(2))
    if seen.begun:
        triggers += [DONE, on.ToolEnded()] if run.tools else [DONE, on.ToolWanted(is_told=False)]
    if seen.begun and run.tools < 2:
        triggers.append(on.ToolWanted())
    if run.timer_at <= 0:
        triggers.append(on.TimerFired(0, -9))
    return triggers


def possible_triggers(run, seen):
    if seen.is_named:
        return triggers_of_a_named_run(run, seen)
    if run.phase == "new":
        return [on.Start(), on.Start(on.Signal(STOP))]
    triggers = [on.Signal(LOST), on.Stop(STOP), on.KeyFreed()]
    if seen.begun:
        triggers += [DONE, on.BudgetReleased() if run.budget_holds else on.BudgetHeld()]
    if seen.begun and not run.ledger:  # It changes only the code, so one setting is enough.
        triggers.append(on.InputRequested())
    if seen.begun and not (run.ledger or run.meter.usage):  # With a ledger it is one more signal.
        triggers.append(on.TokensUsed(Report(TOO_MANY)))
    if seen.interrupted:
        triggers.append(on.Interrupted())
    if seen.child != "none":
        triggers += [on.ChildEnded(), on.ChildEnded(was_abandoned=True)]
    if run.timer_at <= 0:
        triggers += [on.TimerFired(0, 0), on.TimerFired(-9, -9)]
    if run.ledger:
        triggers += [on.Learned(LOST, True), on.Learned(STOP), on.Recorded(), on.Sealed()]
        triggers += [on.Cleared(), on.HeldUp()]
        triggers += [on.WriteFailed(FAULT, True), on.StopRefused()]
        triggers.append(on.StartSent() if seen.start == "unsent" else on.Leased(2))
    return triggers


def check(before, seen, trigger, after, effects):
    """Asserts the invariants of the header, by their numbers, and gives the next `Seen`."""
    did = {type(effect) for effect in effects}
    now = seen._asdict()
    assert not (seen.answered and effects), "1"
    if after.terminal is not before.terminal:
        assert not seen.over, "4"
        assert merge_run_terminal(before.terminal, after.terminal) is after.terminal, "4"
        if before.terminal is None and after.ledger and not after.leaves:
            now["cause_age"] = 0
    match trigger:
        case on.StartSent():
            now["start"] = "sent too late" if before.terminal and not before.leaves else "sent"
        case on.Leased() | on.Adopted():
            now["start"] = "leased"
        case on.Recorded() | on.Learned():
            now["cause_age"] = -1
        case on.Stop() if after.terminal is not before.terminal:
            now["promised"] = True
        case on.StopRefused():
            now["promised"] = False
        case on.ChildEnded():
            now["child"] = "none"
    now["over"] = seen.over or after.is_abandoned or trigger is DONE
    if do.Begin in did:
        assert not (seen.begun or after.terminal), "2"
        assert after.begin_at <= 0 and not after.must_wait, "2"
        assert now["start"] == "leased" or not after.ledger, "2"
        assert after.lease_at > 0 and not after.was_late, "2"
        now["begun"] = True
    if do.Interrupt in did:
        assert seen.begun and not seen.interrupted and after.terminal, "3"
        assert now["cause_age"] != 0 or now["over"], "3"
        now["interrupted"] = True
    if do.SignalChildren in did:
        now["child"] = "signalled"
    assert not (after.terminal and now["child"] == "open"), "5"
    if did & {do.StoreSeal, do.StoreHandover, do.Answer, do.Refuse, do.Leave}:
        assert now["child"] == "none" and now["over"] == now["begun"], "5"
    assert after.timer_at <= min(getattr(after, name) for name in DEADLINES), "6"
    may_wait = after.phase in ("queued", "working", "done") or now["child"] != "none"
    assert after.timer_at < inf or may_wait, "6"
    assert (do.SetTimer in did) or after.timer_at in (before.timer_at, inf), "6"
    assert not (now["start"] == "sent too late" and after.supersedes), "8"
    assert do.Supersede not in did or after.supersedes, "8"
    assert now["begun"] or after.budget_at == inf, "10"
    is_timed_out = isinstance(trigger, on.TimerFired) and do.Refuse in did
    assert not (is_timed_out and after.is_submitted and not after.terminal), "11"
    assert after.tools <= before.tools or not after.terminal, "12"
    if do.Interrupt in did and after.terminal is SUPERSEDED and after.tools and after.tool_grace:
        assert now["over"] or (before.phase == "finishing" and before.phase_ends_at <= 0), "12"
    stores_an_ending = did & {do.StoreSignal, do.StoreSeal}
    assert not (after.leaves and stores_an_ending), "13"
    assert not (after.leaves and do.Answer in did and before.phase != "starting"), "13"
    assert bool(after.leaves) or do.StoreHandover not in did, "13"
    is_ended_by_us = after.terminal in (SHUTDOWN, LEASE_LOST) and not before.terminal
    assert not (is_ended_by_us and before.can_move and not after.leaves), "14"
    answers = sum(isinstance(effect, do.Answer | do.Refuse | do.Leave) for effect in effects)
    assert answers == (after.phase == "done" and not seen.answered), "1"
    if answers:
        assert after.timer_at == inf, "6"
        assert not (now["promised"] and do.Refuse in did), "7"
        now["answered"] = True
    if do.Answer in did and not after.leaves:
        outcome = outcome_of(after, NAMED, lambda: "emitted", None, 0)
        assert not (now["promised"] and outcome.retryable), "7"
        own = ("its result", "input_required" if after.requests else "its code")
        signalled = (
            "emitted",
            "token_budget" if "tokens" in str(outcome.terminal.detail) else None,
        )
        expected = own if outcome.terminal is DONE.terminal else signalled
        assert (outcome.output, outcome.code) == expected, "9"
    return Seen(**now)


def a_moment_later(run, seen):
    later = run.copy()
    for name in (*DEADLINES, "timer_at", "retry_until"):
        setattr(later, name, max(getattr(run, name) - 1, -1))
    later.begin_at = max(run.begin_at - 1, 0) if run.begin_at > -inf else -inf
    return later, seen._replace(cause_age=1 if seen.cause_age >= 0 else -1)


def successors(run, seen):
    for trigger in possible_triggers(run, seen):
        has_children = seen.child != "none" and not isinstance(trigger, on.ChildEnded)
        after, effects = step(run, trigger, 0, has_children)
        if run.phase in TRANSITIONS[type(trigger)][0]:
            moves.add(f"{run.phase} {type(trigger).__name__} {after.phase}")
        yield after, check(run, seen, trigger, after, effects)
    if seen.child == "none" and seen.begun and not (seen.over or run.terminal or seen.is_named):
        yield run, seen._replace(child="open")
    if run.timer_at >= 0 and run.phase not in ("new", "done"):
        yield a_moment_later(run, seen)


settings = product((None, LedgerTiming(2, 1, 2)), (False, True))
waiting = [
    (State(1, 1, ledger, waits, waits, waits, budget_left=2, token_budget=1), Seen())
    for ledger, waits in settings
]
waiting.append((State(1, 1, None, False, True, budget_left=2, begin_at=1), Seen()))
named = State(inf, 1, LedgerTiming(2, 1, 2), True, False, True, can_move=True, tool_grace=1)
waiting.append((named, Seen(is_named=True)))
visited = set(waiting)
while waiting:
    for each in successors(*waiting.pop()):
        if each not in visited:
            visited.add(each)
            waiting.append(each)
print(json.dumps({"states": Counter(run.phase for run, _ in visited), "moves": sorted(moves)}))
