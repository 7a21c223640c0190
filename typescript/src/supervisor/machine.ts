/**
 * A run's life, as one pure function: `step(state, event, now)` gives the next state and effects.
 *
 *     new -> claiming -> queued -> working -> recording -> grace -> joining -> sealing -> done
 *
 * A run skips the phases that it has no use for. `TRANSITIONS`, at the end, lists what each event
 * does in which phases; in any other phase the event is ignored. These hold for every order of
 * events:
 *
 * 1. A run is answered exactly once, and nothing follows the answer.
 * 2. The work begins at most once: after the ledger has started the run, and never after a signal.
 * 3. The work is interrupted at most once, and only after the cause is recorded: it is merged, and
 *    the ledger has answered its write or has had a tick to do so (or the work has ended meanwhile).
 * 4. Only merging changes the terminal, and only until the work has ended or been abandoned.
 * 5. Every child has been signalled, and has ended, before the run is sealed or answered.
 * 6. The one timer is never later than the next deadline, and an answered run has no timer.
 * 7. A stop that was promised is never answered with the ledger's error, or an ending to retry.
 */

import { mergeRunTerminal } from "../contract/merge.js";
import { isSticky, type RunTerminal } from "../contract/terminal.js";
import { LedgerError } from "../ledger/errors.js";
import type { Effect, Event, Reply, Signal } from "./events.js";
import { BUDGET_SPENT, IDLE, LEASE_LOST, PARENT_ENDED } from "./signals.js";
import type { LedgerTiming, Phase, State } from "./state.js";

const WORK_IS_GOING: Phase[] = ["working", "recording", "grace"];
const TAKES_SIGNALS: Phase[] = ["claiming", "queued", ...WORK_IS_GOING];
const OPEN: Phase[] = [...TAKES_SIGNALS, "joining", "sealing"];

type Of<Type extends Event["type"]> = Extract<Event, { type: Type }>;
type Transition<Given> = (run: State, event: Given, now: number, effects: Effect[]) => void;

export function step(state: State, event: Event, now: number): [State, Effect[]] {
  const effects: Effect[] = [];
  const [phases, transition] = TRANSITIONS[event.type];
  if (!phases.includes(state.phase)) return [state, effects];
  const next = { ...state };
  (transition as Transition<Event>)(next, event, now, effects);
  keepTimer(next, effects);
  return [next, effects];
}

/** The terminal from which an answered run's outcome is made. */
export function ending({ terminal, stored, isSealed, isPromised }: State): RunTerminal {
  const own = terminal as RunTerminal;
  if (stored && isSealed) return isPromised && !isSticky(stored) ? own : stored;
  return mergeRunTerminal(stored, own);
}

/** What the run's open children have been sent, and what a new child starts with. */
export function signalForChildren(run: State): Signal | undefined {
  const terminal = run.isOwnEnding ? PARENT_ENDED : run.terminal;
  return terminal && { type: "Signal", terminal, isPromised: run.isPromised };
}

export function takesChildren(run: State): boolean {
  return WORK_IS_GOING.includes(run.phase);
}

export function noAnswer(): LedgerError {
  return new LedgerError("unreachable", "the ledger did not answer in time");
}

// From the call to the work.

function start(run: State, event: Of<"Start">, now: number, effects: Effect[]): void {
  if (run.ledger) {
    enter(run, "claiming", now + run.ledger.timeout);
    effects.push({ type: "Claim" });
  }
  if (event.signal) signal(run, event.signal, now, effects);
  if (!run.ledger) admit(run, now, effects);
}

function lease(run: State, event: Of<"Leased">, now: number, effects: Effect[]): void {
  run.leaseAt = event.until;
  run.isLeaseInDoubt = false;
  if (run.phase === "claiming") {
    checkBudget(run, now, effects);
    admit(run, now, effects);
  }
}

function admit(run: State, now: number, effects: Effect[]): void {
  if (run.supersedes) effects.push({ type: "Supersede" });
  if (run.terminal) close(run, now, effects);
  else if (run.mustWait) enter(run, "queued");
  else begin(run, now, effects);
}

function freeKey(run: State, _: unknown, now: number, effects: Effect[]): void {
  run.mustWait = false;
  checkBudget(run, now, effects);
  if (run.phase === "queued") begin(run, now, effects);
}

function begin(run: State, now: number, effects: Effect[]): void {
  enter(run, "working");
  run.idleAt = now + run.idleTimeout;
  effects.push({ type: "Begin" });
}

// Signals.

function signal(run: State, event: Omit<Signal, "type">, now: number, effects: Effect[]): void {
  if (merge(run, event.terminal, event.isPromised ?? false, effects)) {
    if (run.ledger) effects.push({ type: "Record", terminal: event.terminal });
    windDown(run, now, effects, { isRecorded: false });
  }
}

function stop(run: State, event: Of<"Stop">, now: number, effects: Effect[]): void {
  if (merge(run, event.terminal, true, effects)) windDown(run, now, effects, { isRecorded: false });
}

function withdrawPromise(run: State): void {
  run.isPromised = false;
}

function learn(run: State, event: Of<"Learned">, now: number, effects: Effect[]): void {
  if (!run.isSealed) {
    run.isSealed = event.isSealed;
    run.stored = mergeRunTerminal(event.isSealed ? undefined : run.stored, event.terminal);
  }
  if (TAKES_SIGNALS.includes(run.phase) && merge(run, event.terminal, false, effects)) {
    windDown(run, now, effects, { isRecorded: true });
  }
}

function merge(run: State, terminal: RunTerminal, isPromised: boolean, effects: Effect[]): boolean {
  if (mergeRunTerminal(run.terminal, terminal) === run.terminal) return false;
  if (!run.terminal) effects.push({ type: "Mute" });
  run.terminal = terminal;
  run.isPromised = isPromised;
  signalChildren(run, effects);
  return true;
}

function windDown(run: State, now: number, effects: Effect[], cause: { isRecorded: boolean }) {
  run.idleAt = Infinity;
  if (run.phase === "queued") close(run, now, effects);
  else if (run.phase === "working" && run.ledger && !cause.isRecorded) {
    enter(run, "recording", now + run.ledger.tick); // An outage must not keep the work alive.
  } else if (run.phase === "working") interrupt(run, undefined, now, effects);
}

function interrupt(run: State, _: unknown, now: number, effects: Effect[]): void {
  enter(run, "grace", now + run.grace);
  effects.push({ type: "Interrupt", terminal: run.terminal as RunTerminal });
}

function beginGrace(run: State, _: unknown, now: number): void {
  run.phaseEndsAt = Math.max(run.phaseEndsAt, now + run.grace);
}

// Deadlines.

function checkDeadlines(run: State, event: Of<"TimerFired">, now: number, effects: Effect[]): void {
  run.timerAt = Infinity;
  checkBudget(run, now, effects);
  run.idleAt = Math.max(run.idleAt, event.workActiveAt + run.idleTimeout);
  if (now >= run.idleAt) signal(run, { terminal: IDLE }, now, effects);
  if (now >= run.leaseAt) loseLease(run, now, effects);
  if (run.ledger && (run.phase === "claiming" || run.phase === "sealing")) {
    // A ledger that is answering the calls ahead of ours is busy, not down.
    run.phaseEndsAt = Math.max(run.phaseEndsAt, event.ledgerAnsweredAt + run.ledger.timeout);
  }
  if (now >= run.phaseEndsAt) endPhase(run, now, effects);
}

function endPhase(run: State, now: number, effects: Effect[]): void {
  if (run.phase === "recording") interrupt(run, undefined, now, effects);
  else if (run.phase === "grace" && run.children) {
    run.phaseEndsAt = Infinity; // The work may be waiting for them.
  } else if (run.phase === "grace") {
    run.isAbandoned = true;
    effects.push({ type: "Warn", text: "its work was abandoned, since it went on past its grace" });
    close(run, now, effects);
  } else fail(run, { type: "WriteFailed", error: noAnswer(), mayPass: false }, now, effects);
}

function checkBudget(run: State, now: number, effects: Effect[]): void {
  if (now >= run.budgetAt) {
    run.budgetAt = Infinity;
    signal(run, { terminal: BUDGET_SPENT }, now, effects);
  }
}

function holdBudget(run: State, _: unknown, now: number, effects: Effect[]): void {
  checkBudget(run, now, effects);
  run.budgetLeft = run.budgetAt - now;
  run.budgetAt = Infinity;
}

function releaseBudget(run: State, _: unknown, now: number): void {
  run.budgetAt = now + run.budgetLeft;
  run.budgetLeft = Infinity;
}

function loseLease(run: State, now: number, effects: Effect[]): void {
  const { tick, timeout } = run.ledger as LedgerTiming;
  if (now > run.leaseAt && !run.isLeaseInDoubt) {
    // What kept this timer waiting may have kept the heartbeat waiting too: let it ask.
    run.isLeaseInDoubt = true;
    run.leaseAt = now + tick + Math.min(now - run.leaseAt, timeout);
  } else {
    run.leaseAt = Infinity;
    effects.push({ type: "Warn", text: "its lease ran out before the ledger renewed it" });
    signal(run, { terminal: LEASE_LOST }, now, effects);
  }
}

/** A timer that is too early is left alone: when it fires, it finds nothing due. */
function keepTimer(run: State, effects: Effect[]): void {
  const due = Math.min(run.budgetAt, run.idleAt, run.leaseAt, run.phaseEndsAt);
  if (due < run.timerAt || (due === Infinity && run.timerAt < Infinity)) {
    run.timerAt = due;
    effects.unshift({ type: "SetTimer" });
  }
}

// From the end of the work to the answer.

function endWork(run: State, event: Of<"WorkEnded">, now: number, effects: Effect[]): void {
  checkBudget(run, now, effects); // Work that hogs the event loop keeps the timer waiting.
  if (run.phase === "recording") {
    interrupt(run, undefined, now, effects); // For whatever the work has left running.
  } else if (run.phase === "working") {
    run.terminal = event.terminal;
    run.note = event.note;
    run.isOwnEnding = true;
    effects.push({ type: "Mute" });
    signalChildren(run, effects);
  }
  close(run, now, effects);
}

function close(run: State, now: number, effects: Effect[]): void {
  run.budgetAt = run.idleAt = run.leaseAt = Infinity;
  if (run.children) enter(run, "joining");
  else if (run.ledger) {
    run.retryUntil = now + run.ledger.timeout;
    enter(run, "sealing", run.retryUntil);
    effects.push({ type: "Finish", terminal: run.terminal as RunTerminal, note: run.note });
  } else answer(run, { type: "Answer" }, effects);
}

function addChild(run: State): void {
  run.children++;
}

function dropChild(run: State, event: Of<"ChildEnded">, now: number, effects: Effect[]): void {
  run.children--;
  if (run.phase === "joining") close(run, now, effects);
  else if (run.phase === "grace" && !event.wasAbandoned) run.phaseEndsAt = now + run.grace;
  else if (run.phase === "grace" && run.phaseEndsAt === Infinity && run.grace < Infinity) {
    run.phaseEndsAt = now; // Or a chain of such work would take a grace for each link.
  }
}

function signalChildren(run: State, effects: Effect[]): void {
  const signal = run.children > 0 && signalForChildren(run);
  if (signal) effects.push({ type: "SignalChildren", signal });
}

function confirm(run: State, _: unknown, _now: number, effects: Effect[]): void {
  answer(run, { type: "Answer" }, effects);
}

function fail(run: State, event: Of<"WriteFailed">, now: number, effects: Effect[]): void {
  const retryAt = now + (run.ledger as LedgerTiming).tick;
  if (run.phase === "claiming") {
    const isStopped = run.isPromised && event.error instanceof LedgerError;
    answer(run, isStopped ? { type: "Answer" } : { type: "Refuse", error: event.error }, effects);
  } else if (!(event.mayPass && retryAt < run.retryUntil)) {
    answer(run, { type: "Answer", unrecorded: event.error }, effects);
  }
}

function answer(run: State, reply: Reply, effects: Effect[]): void {
  enter(run, "done");
  run.budgetAt = Infinity;
  effects.push(reply);
}

function enter(run: State, phase: Phase, endsAt = Infinity): void {
  run.phase = phase;
  run.phaseEndsAt = endsAt;
}

export const TRANSITIONS: { [Type in Event["type"]]: [Phase[], Transition<Of<Type>>] } = {
  Start: [["new"], start],
  Leased: [TAKES_SIGNALS, lease],
  KeyFreed: [["claiming", "queued"], freeKey],
  Signal: [TAKES_SIGNALS, signal],
  Stop: [TAKES_SIGNALS, stop],
  StopRefused: [OPEN, withdrawPromise],
  Learned: [OPEN, learn],
  Recorded: [["recording"], interrupt],
  Interrupted: [["grace"], beginGrace],
  TimerFired: [OPEN, checkDeadlines],
  BudgetHeld: [WORK_IS_GOING, holdBudget],
  BudgetReleased: [WORK_IS_GOING, releaseBudget],
  ChildStarted: [WORK_IS_GOING, addChild],
  ChildEnded: [[...WORK_IS_GOING, "joining"], dropChild],
  WorkEnded: [WORK_IS_GOING, endWork],
  Finished: [["sealing"], confirm],
  WriteFailed: [["claiming", "sealing"], fail],
};
