"""Visits every state that the machine can reach, and checks its invariants on each step.

Time moves in whole units, and the timer may fire one unit late. Each state is shifted so that it is
always the time 0, which makes their number finite. Prints how many there are in each phase.
"""

import json
from collections import Counter
from itertools import product
from math import inf
from typing import NamedTuple

from run_terminal import LedgerError, RunOutcome, RunTerminal, merge_run_terminal
from run_terminal.supervisor import events as e
from run_terminal.supervisor.machine import ending, step
from run_terminal.supervisor.state import LedgerTiming, State

STOP = RunTerminal("aborted", "external")
LOST = RunTerminal("timeout", "idle", "owner lost")
DONE = RunTerminal("ok", "completion")
FAULT = LedgerError("unreachable", "down")
DEADLINES = ("budget_at", "idle_at", "lease_at", "phase_ends_at")


class Seen(NamedTuple):
    """What has happened so far, as an onlooker would note it from the events and the effects."""

    leased: bool = False
    begun: bool = False
    over: bool = False  # The work has ended, or has been abandoned.
    interrupted: bool = False
    cause_age: int = -1  # Of a cause that the ledger has yet to answer.
    promised: bool = False
    held: bool = False
    child: str = "none"
    answered: bool = False


def possible_events(run, seen):
    if run.phase == "new":
        return [e.Start(), e.Start(e.Signal(STOP))]
    events = [e.Signal(LOST), e.Stop(STOP), e.KeyFreed()]
    if seen.begun:
        events += [e.WorkEnded(DONE), e.BudgetReleased() if seen.held else e.BudgetHeld()]
    if seen.interrupted:
        events.append(e.Interrupted())
    if seen.child != "none":
        events += [e.ChildEnded(), e.ChildEnded(was_abandoned=True)]
    elif seen.begun and not seen.over and run.terminal is None:
        events.append(e.ChildStarted())
    if run.timer_at <= 0:
        events += [e.TimerFired(0, 0), e.TimerFired(-9, -9)]
    if run.ledger:
        events += [e.Leased(2), e.Learned(LOST, True), e.Learned(STOP), e.Recorded(), e.Finished()]
        events += [e.WriteFailed(FAULT, True), e.StopRefused()]
    return events


def check(before, seen, event, after, effects):
    """Asserts the invariants of the header, by their numbers, and gives the next `Seen`."""
    did = {type(effect) for effect in effects}
    now = seen._asdict()
    assert not (seen.answered and effects), "1"
    if after.terminal is not before.terminal:
        assert not seen.over, "4"
        assert merge_run_terminal(before.terminal, after.terminal) is after.terminal, "4"
        if before.terminal is None and after.ledger:
            now["cause_age"] = 0
    match event:
        case e.Leased():
            now["leased"] = True
        case e.Recorded() | e.Learned():
            now["cause_age"] = -1
        case e.Stop() if after.terminal is not before.terminal:
            now["promised"] = True
        case e.StopRefused():
            now["promised"] = False
        case e.BudgetHeld() | e.BudgetReleased():
            now["held"] = not seen.held
        case e.ChildStarted() | e.ChildEnded():
            now["child"] = "open" if seen.child == "none" else "none"
    now["over"] = seen.over or after.is_abandoned or isinstance(event, e.WorkEnded)
    if e.Begin in did:
        assert not (seen.begun or after.terminal) and (now["leased"] or not after.ledger), "2"
        now["begun"] = True
    if e.Interrupt in did:
        assert seen.begun and not seen.interrupted and after.terminal, "3"
        assert now["cause_age"] != 0 or now["over"], "3"
        now["interrupted"] = True
    if e.SignalChildren in did:
        now["child"] = "signalled"
    assert not (after.terminal and now["child"] == "open"), "5"
    if did & {e.Finish, e.Answer, e.Refuse}:
        assert now["child"] == "none" and now["over"] == now["begun"], "5"
    assert after.timer_at <= min(getattr(after, name) for name in DEADLINES), "6"
    may_wait = after.phase in ("queued", "working", "done") or now["child"] != "none"
    assert after.timer_at < inf or may_wait, "6"
    assert (e.SetTimer in did) or after.timer_at in (before.timer_at, inf), "6"
    answers = sum(isinstance(effect, e.Answer | e.Refuse) for effect in effects)
    assert answers == (after.phase == "done" and not seen.answered), "1"
    if answers:
        assert after.timer_at == inf, "6"
        now["answered"] = True
    if answers and now["promised"]:
        assert e.Refuse not in did, "7"
        assert not RunOutcome.from_terminal(ending(after)).retryable, "7"
    return Seen(**now)


def a_moment_later(run, seen):
    later = run.copy()
    for name in (*DEADLINES, "timer_at", "retry_until"):
        setattr(later, name, max(getattr(run, name) - 1, -1))
    return later, seen._replace(cause_age=1 if seen.cause_age >= 0 else -1)


def successors(run, seen):
    for event in possible_events(run, seen):
        after, effects = step(run, event, 0)
        yield after, check(run, seen, event, after, effects)
    if run.timer_at >= 0 and run.phase not in ("new", "done"):
        yield a_moment_later(run, seen)


def explore():
    settings = product((None, LedgerTiming(2, 1, 2)), (False, True))
    waiting = [(State(1, 1, ledger, waits, waits, 2), Seen()) for ledger, waits in settings]
    visited = set(waiting)
    while waiting:
        for each in successors(*waiting.pop()):
            if each not in visited:
                visited.add(each)
                waiting.append(each)
    return Counter(run.phase for run, _ in visited)


print(json.dumps(explore()))
