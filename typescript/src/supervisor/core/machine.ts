/**
 * A run's life, as one pure function: `step(state, trigger, now)` gives the next state and effects.
 *
 *     new -> starting -> queued -> beginning -> working
 *         -> recording -> finishing -> grace -> joining -> sealing -> done
 *
 * A run skips the phases that it has no use for. `TRANSITIONS`, at the end, lists what each trigger
 * does in which phases; in any other it is ignored. docs/generated/phases.md shows where each leads.
 * These hold for every order of triggers:
 *
 * 1. A run is answered exactly once, and nothing follows the answer.
 * 2. The work begins at most once: after the ledger has started the run, and never after a signal.
 * 3. The work is interrupted at most once, and only after the cause is recorded: it is merged, and
 *    the ledger has answered its write or has had a tick to do so (or the work has ended meanwhile).
 * 4. Only merging changes the terminal, and only until the work has ended or been abandoned.
 * 5. Every child has been signalled, and has ended, before the run is sealed or answered.
 * 6. The one timer is never later than the next deadline, and an answered run has no timer.
 * 7. A stop that was promised is never answered with the ledger's error, or an ending to retry.
 * 8. A run that has had a signal by the time that its start is sent supersedes nothing.
 * 9. An outcome has the work's result and code only if it is made from the work's own ending.
 * 10. The budget does not run before the work has begun.
 * 11. A submitted run that has had no signal is never refused for want of an answer.
 * 12. No tool begins after a signal, and a newer run interrupts none before its grace is over.
 * 13. Once a run leaves for another owner, it stores no signal and no seal, and has no outcome here.
 * 14. A run that can move is never ended by a drain or by the loss of its lease.
 */

import { mergeRunTerminal } from "../../contract/merge.js";
import { SHUTDOWN } from "../../contract/outcome.js";
import type { RunTerminal } from "../../contract/terminal.js";
import { LedgerError } from "../../ledger/errors.js";
import { isOutage } from "../../ledger/outages.js";
import type { Effect, Reply } from "./effects.js";
import { codeAndResult } from "./outcome.js";
import { type Plan, queues, TOOL_GRACE_MS } from "./plan.js";
import { BUDGET_SPENT, IDLE, LEASE_LOST, PARENT_ENDED, TOKEN_BUDGET } from "./signals.js";
import { type LedgerTiming, newState, type Phase, type State } from "./state.js";
import type { Signal, Trigger } from "./triggers.js";

const WORK_IS_GOING: Phase[] = ["working", "recording", "finishing", "grace"];
const WAITING: Phase[] = ["queued", "beginning"];
const TAKES_SIGNALS: Phase[] = ["starting", ...WAITING, ...WORK_IS_GOING];
const OPEN: Phase[] = [...TAKES_SIGNALS, "joining", "sealing"];

/** What one step reads of the world, and what it asks of it. */
type Moment = { now: number; hasChildren: boolean; effects: Effect[] };
type Of<Type extends Trigger["type"]> = Extract<Trigger, { type: Type }>;
type Transition<Given> = (run: State, trigger: Given, moment: Moment) => void;

/** With a ledger, other processes' runs may be ahead of it even if none of ours is. */
export function firstState(
  plan: Plan,
  ledger: LedgerTiming | undefined,
  now: number,
  isBehind: boolean,
): State {
  const mayBeBehind = plan.key !== undefined && (isBehind || ledger !== undefined);
  return newState({
    idleTimeout: plan.idleTimeoutMs,
    grace: plan.graceMs,
    ledger,
    supersedes: mayBeBehind && ["supersede", "take_over", "collect"].includes(plan.ifBusy),
    mustWait: mayBeBehind && queues(plan),
    isSubmitted: plan.isSubmitted ?? false,
    canMove: plan.name !== undefined,
    toolGrace: TOOL_GRACE_MS,
    budgetLeft: plan.timeoutMs,
    beginAt: plan.delayMs ? now + plan.delayMs : -Infinity,
    tokenBudget: plan.tokenBudget,
  });
}

export function step(
  state: State,
  trigger: Trigger,
  now: number,
  hasChildren = false,
): [State, Effect[]] {
  const [phases, transition] = TRANSITIONS[trigger.type];
  if (!phases.includes(state.phase)) return [state, []];
  const [next, moment] = [{ ...state }, { now, hasChildren, effects: [] }];
  (transition as Transition<Trigger>)(next, trigger, moment);
  keepTimer(next, moment);
  return [next, moment.effects];
}

/** A spent budget counts, though its timer may not have fired yet. */
export function isSignalled(run: State, now: number): boolean {
  return run.terminal !== undefined || now >= run.budgetAt;
}

/** What the run's open children have been sent, and what a new child starts with. */
export function signalForChildren(run: State): Signal | undefined {
  const terminal = run.ownEnding ? PARENT_ENDED : run.terminal;
  return terminal && { type: "Signal", terminal, isPromised: run.isPromised };
}

export function takesChildren(run: State): boolean {
  return WORK_IS_GOING.includes(run.phase);
}

/** Otherwise the ledger's last answer may be out of date. */
export function holdsItsLease(run: State, now: number): boolean {
  return now < run.leaseAt && !run.wasLate;
}

export function noAnswer(): LedgerError {
  return new LedgerError("unreachable", "the ledger did not answer in time");
}

// From the call to the work.

function start(run: State, trigger: Of<"Start">, moment: Moment): void {
  if (run.ledger) {
    enter(run, "starting", moment.now + run.ledger.timeout);
    moment.effects.push({ type: "StoreStart" });
  }
  if (trigger.signal) signal(run, trigger.signal, moment);
  if (!run.ledger) admit(run, moment);
}

function adopt(run: State, trigger: Of<"Adopted">, moment: Moment): void {
  [run.leaseAt, run.supersedes] = [trigger.until, false];
  leaveTheQueue(run, moment);
}

function spareRivals(run: State): void {
  run.supersedes &&= !run.terminal || run.leaves !== undefined;
}

function lease(run: State, trigger: Of<"Leased">, moment: Moment): void {
  run.leaseAt = trigger.until;
  run.wasLate = false;
  if (run.phase === "starting") admit(run, moment);
}

function admit(run: State, moment: Moment): void {
  if (run.supersedes) moment.effects.push({ type: "Supersede" });
  if (run.terminal) close(run, moment);
  else if (run.mustWait || run.beginAt > -Infinity) leaveTheQueue(run, moment);
  else begin(run, undefined, moment);
}

function holdUp(run: State): void {
  run.mustWait = true;
}

function freeKey(run: State, _: unknown, moment: Moment): void {
  run.mustWait = false;
  if (run.phase === "queued") leaveTheQueue(run, moment);
}

/** It stays if it must. Only the ledger knows whether another process has just collected it. */
function leaveTheQueue(run: State, moment: Moment): void {
  const isEarly = moment.now < run.beginAt;
  if (isEarly || run.mustWait) enter(run, "queued", isEarly ? run.beginAt : Infinity);
  else if (run.ledger) {
    enter(run, "beginning");
    moment.effects.push({ type: "StoreBegin" });
  } else begin(run, undefined, moment);
}

function begin(run: State, answer: Of<"Cleared"> | undefined, moment: Moment): void {
  if (moment.now >= run.leaseAt || (run.wasLate && run.phase === "beginning")) {
    // The ledger's answer is older than a lease, so the run may have been recovered since.
    if (answer && run.ledger) {
      enter(run, "beginning", moment.now + run.ledger.tick); // At once, it would spin until the renewal.
    } else {
      enter(run, "beginning");
      moment.effects.push({ type: "StoreBegin" });
    }
    return;
  }
  enter(run, "working");
  run.budgetAt = moment.now + run.budgetLeft;
  run.budgetLeft = Infinity;
  run.idleAt = moment.now + run.idleTimeout;
  moment.effects.push({ type: "Begin" });
}

// Signals.

function signal(run: State, trigger: Omit<Signal, "type">, moment: Moment): void {
  if (merge(run, trigger.terminal, trigger.isPromised ?? false, moment)) {
    if (run.ledger && !run.leaves)
      moment.effects.push({ type: "StoreSignal", terminal: trigger.terminal });
    windDown(run, moment, { isRecorded: false });
  }
  cutToolsShort(run, trigger.terminal, moment);
}

function stop(run: State, trigger: Of<"Stop">, moment: Moment): void {
  if (merge(run, trigger.terminal, true, moment)) windDown(run, moment, { isRecorded: false });
  cutToolsShort(run, trigger.terminal, moment);
}

function withdrawPromise(run: State): void {
  run.isPromised = false;
}

function learn(run: State, trigger: Of<"Learned">, moment: Moment): void {
  if (!run.isSealed) {
    run.isSealed = trigger.isSealed;
    run.hasLapsed = trigger.hasLapsed ?? false;
    run.stored = mergeRunTerminal(trigger.isSealed ? undefined : run.stored, trigger.terminal);
  }
  if (TAKES_SIGNALS.includes(run.phase) && merge(run, trigger.terminal, false, moment)) {
    windDown(run, moment, { isRecorded: true });
  }
}

function merge(run: State, terminal: RunTerminal, isPromised: boolean, moment: Moment): boolean {
  if (mergeRunTerminal(run.terminal, terminal) === run.terminal) return false;
  if (!run.terminal) moment.effects.push({ type: "Mute" });
  run.terminal = terminal;
  run.isPromised = isPromised;
  signalChildren(run, moment);
  return true;
}

function windDown(run: State, moment: Moment, cause: { isRecorded: boolean }) {
  run.idleAt = Infinity;
  if (WAITING.includes(run.phase)) close(run, moment);
  else if (run.phase === "working" && run.ledger && !cause.isRecorded) {
    enter(run, "recording", moment.now + run.ledger.tick); // An outage must not keep the work alive.
  } else if (run.phase === "working") stopWork(run, undefined, moment);
}

function stopWork(run: State, _: unknown, moment: Moment): void {
  const mayFinish = run.tools > 0 && run.toolGrace > 0 && run.terminal?.source === "superseded";
  if (mayFinish) enter(run, "finishing", moment.now + run.toolGrace);
  else interrupt(run, moment);
}

function interrupt(run: State, moment: Moment): void {
  enter(run, "grace", moment.now + run.grace);
  moment.effects.push({ type: "Interrupt", terminal: run.terminal as RunTerminal });
}

function beginGrace(run: State, _: unknown, moment: Moment): void {
  run.phaseEndsAt = Math.max(run.phaseEndsAt, moment.now + run.grace);
}

// Tools.

function wantTool(run: State, trigger: Of<"ToolWanted">, moment: Moment): void {
  checkLeaseOfANamedRun(run, moment);
  checkBudget(run, moment);
  if (run.terminal) return;
  if (run.isDraining && run.canMove && !(trigger.isNested && run.tools > 0)) {
    run.awaitsItsTools = true;
    goOnWithoutTools(run, moment);
  } else {
    run.tools++;
    run.canMove &&= trigger.isTold;
  }
}

function endTool(run: State, _: unknown, moment: Moment): void {
  run.tools--;
  goOnWithoutTools(run, moment);
}

function goOnWithoutTools(run: State, moment: Moment): void {
  if (run.tools > 0) return;
  if (run.phase === "finishing") interrupt(run, moment);
  else if (run.awaitsItsTools && !run.terminal) drain(run, { isFinal: true }, moment);
}

/** The signal need not become the terminal, since that of a newer run stands. */
function cutToolsShort(run: State, terminal: RunTerminal, moment: Moment): void {
  if (terminal.source === "superseded") return;
  run.toolGrace = 0;
  if (run.phase !== "finishing") return;
  if (moment.hasChildren)
    moment.effects.push({ type: "SignalChildren", signal: { type: "Signal", terminal } });
  interrupt(run, moment);
}

// Leaving for another owner. The work is wound down as for a signal, which is never stored.

function drain(run: State, { isFinal }: { isFinal: boolean }, moment: Moment): void {
  run.isDraining = true;
  if (run.canMove && !run.terminal && (isFinal || run.phase !== "working")) {
    run.leaves = "handed over";
    merge(run, SHUTDOWN, false, moment);
    windDown(run, moment, { isRecorded: true });
  } else if (isFinal && TAKES_SIGNALS.includes(run.phase))
    signal(run, { terminal: SHUTDOWN }, moment);
}

function displace(run: State, _: unknown, moment: Moment): void {
  [run.leaves, run.leaseAt] = ["displaced", Infinity];
  if (run.phase === "sealing") answer(run, { type: "Leave" }, moment);
  else if (TAKES_SIGNALS.includes(run.phase)) {
    if (merge(run, LEASE_LOST, false, moment)) windDown(run, moment, { isRecorded: true });
    cutToolsShort(run, LEASE_LOST, moment);
  }
}

/** It comes first, since what a freeze has done to the other clocks is no fault of the run. */
function checkLeaseOfANamedRun(run: State, moment: Moment): void {
  if (!run.canMove || run.terminal || moment.now < run.leaseAt) return;
  moment.effects.push({ type: "Warn", text: "its lease ran out, so it is left to its next owner" });
  displace(run, undefined, moment);
}

// Deadlines.

function checkDeadlines(run: State, trigger: Of<"TimerFired">, moment: Moment): void {
  run.timerAt = Infinity;
  checkLeaseOfANamedRun(run, moment);
  checkBudget(run, moment);
  run.idleAt = Math.max(run.idleAt, trigger.workActiveAt + run.idleTimeout);
  if (moment.now >= run.idleAt) signal(run, { terminal: IDLE }, moment);
  if (moment.now >= run.leaseAt) loseLease(run, moment);
  if (run.ledger && (run.phase === "starting" || run.phase === "sealing")) {
    // A ledger that is answering the calls ahead of ours is busy, not down.
    run.phaseEndsAt = Math.max(run.phaseEndsAt, trigger.ledgerAnsweredAt + run.ledger.timeout);
  }
  if (moment.now >= run.phaseEndsAt) endPhase(run, moment);
}

function endPhase(run: State, moment: Moment): void {
  if (WAITING.includes(run.phase)) leaveTheQueue(run, moment);
  else if (run.phase === "recording") stopWork(run, undefined, moment);
  else if (run.phase === "finishing") interrupt(run, moment);
  else if (run.phase === "grace" && moment.hasChildren) {
    run.phaseEndsAt = Infinity; // The work may be waiting for them.
  } else if (run.phase === "grace") {
    run.isAbandoned = true;
    moment.effects.push({
      type: "Warn",
      text: "its work was abandoned, since it went on past its grace",
    });
    close(run, moment);
  } else {
    const until = allowForLateness(run, run.phaseEndsAt, moment);
    if (until) run.phaseEndsAt = run.retryUntil = until;
    else if (run.ledger && run.phase === "starting" && run.isSubmitted && !run.terminal) {
      // If its start has landed, it holds others' inputs, and may have been acknowledged.
      run.isOverdue = true;
      run.phaseEndsAt = moment.now + run.ledger.timeout;
      moment.effects.push({ type: "Overdue" });
    } else fail(run, { type: "WriteFailed", error: noAnswer(), mayPass: false }, moment);
  }
}

function checkBudget(run: State, moment: Moment): void {
  if (moment.now >= run.budgetAt) {
    run.budgetAt = Infinity;
    signal(run, { terminal: BUDGET_SPENT }, moment);
  }
}

function holdBudget(run: State, _: unknown, moment: Moment): void {
  checkBudget(run, moment);
  if (run.budgetHolds++ > 0) return;
  run.budgetLeft = run.budgetAt - moment.now;
  run.budgetAt = Infinity;
}

function releaseBudget(run: State, _: unknown, moment: Moment): void {
  if (--run.budgetHolds > 0) return;
  run.budgetAt = moment.now + run.budgetLeft;
  run.budgetLeft = Infinity;
}

function countTokens(run: State, trigger: Of<"TokensUsed">, moment: Moment): void {
  run.meter = run.meter.after(trigger.report);
  const isOver = run.meter.settled.inputTokens + run.meter.settled.outputTokens > run.tokenBudget;
  if (isOver && TAKES_SIGNALS.includes(run.phase)) signal(run, { terminal: TOKEN_BUDGET }, moment);
}

/** What kept the timer waiting may have kept the ledger's answer waiting too. It counts once. */
function allowForLateness(run: State, deadline: number, { now }: Moment): number | undefined {
  const { tick, timeout } = run.ledger as LedgerTiming;
  if (run.wasLate || now <= deadline) return undefined;
  run.wasLate = true;
  return now + tick + Math.min(now - deadline, timeout);
}

function loseLease(run: State, moment: Moment): void {
  const until = allowForLateness(run, run.leaseAt, moment);
  if (until) run.leaseAt = until;
  else {
    run.leaseAt = Infinity;
    moment.effects.push({ type: "Warn", text: "its lease ran out before the ledger renewed it" });
    signal(run, { terminal: LEASE_LOST }, moment);
  }
}

/** A timer that is too early is left alone: when it fires, it finds nothing due. */
function keepTimer(run: State, moment: Moment): void {
  const due = Math.min(run.budgetAt, run.idleAt, run.leaseAt, run.phaseEndsAt);
  if (due < run.timerAt || (due === Infinity && run.timerAt < Infinity)) {
    run.timerAt = due;
    moment.effects.unshift({ type: "SetTimer" });
  }
}

// From the end of the work to the answer.

function wantInput(run: State, trigger: Of<"InputRequested">): void {
  run.requests = trigger.requests;
}

function endWork(run: State, trigger: Of<"WorkEnded">, moment: Moment): void {
  checkLeaseOfANamedRun(run, moment);
  checkBudget(run, moment); // Work that hogs the event loop keeps the timer waiting.
  if (run.phase === "recording" || run.phase === "finishing") {
    interrupt(run, moment); // For whatever the work has left running.
  } else if (run.phase === "working") {
    run.terminal = trigger.terminal;
    run.ownEnding = trigger;
    run.note = trigger.note;
    moment.effects.push({ type: "Mute" });
    storeAheadOfTheSeal(run, trigger.terminal, moment);
    signalChildren(run, moment);
  }
  if (!run.ownEnding && trigger.masked) {
    const isLost = mergeRunTerminal(run.terminal, trigger.masked) === run.terminal;
    run.note = isLost ? trigger.masked : undefined;
  }
  close(run, moment);
}

/**
 * Or a signal that comes while its children wind down would seem to have come first.
 *
 * A success that another owner could repeat waits for the seal, which alone has its result.
 */
function storeAheadOfTheSeal(run: State, ending: RunTerminal, moment: Moment): void {
  if (!(run.ledger && moment.hasChildren) || (run.canMove && ending.kind === "ok")) return;
  for (const terminal of [run.note, ending]) {
    if (terminal) moment.effects.push({ type: "StoreSignal", terminal });
  }
  run.note = undefined;
}

function close(run: State, moment: Moment): void {
  run.budgetAt = run.idleAt = run.leaseAt = Infinity;
  if (moment.hasChildren) enter(run, "joining");
  else if (run.leaves === "displaced") answer(run, { type: "Leave" }, moment);
  else if (run.ledger) {
    [run.retryUntil, run.wasLate] = [moment.now + run.ledger.timeout, false];
    enter(run, "sealing", run.retryUntil);
    const [terminal, note] = [run.terminal as RunTerminal, run.note];
    const seal: Effect = { type: "StoreSeal", terminal, note, ...codeAndResult(run) };
    moment.effects.push(run.leaves ? { type: "StoreHandover" } : seal);
  } else answer(run, { type: "Answer" }, moment);
}

function dropChild(run: State, trigger: Of<"ChildEnded">, moment: Moment): void {
  if (run.phase === "joining") close(run, moment);
  else if (run.phase === "grace" && !trigger.wasAbandoned) run.phaseEndsAt = moment.now + run.grace;
  else if (run.phase === "grace" && run.phaseEndsAt === Infinity && run.grace < Infinity) {
    run.phaseEndsAt = moment.now; // Or a chain of such work would take a grace for each link.
  }
}

function signalChildren(run: State, moment: Moment): void {
  const signal = moment.hasChildren && signalForChildren(run);
  if (signal) moment.effects.push({ type: "SignalChildren", signal });
}

function confirm(run: State, _: unknown, moment: Moment): void {
  answer(run, { type: run.leaves ? "Leave" : "Answer" }, moment);
}

function fail(run: State, trigger: Of<"WriteFailed">, moment: Moment): void {
  const retryAt = moment.now + (run.ledger as LedgerTiming).tick;
  if (run.phase === "starting") {
    const isStopped = run.isPromised && trigger.error instanceof LedgerError;
    answer(run, isStopped ? { type: "Answer" } : { type: "Refuse", error: trigger.error }, moment);
  } else if (run.canMove && !(run.leaves || run.isDraining) && isOutage(trigger.error)) {
    // Nobody is kept waiting by this, and only the owner that ends a run may announce that.
    run.phaseEndsAt = moment.now + (run.ledger as LedgerTiming).timeout;
  } else if (!(trigger.mayPass && retryAt < run.retryUntil)) {
    const leaves = run.leaves || (run.canMove && isOutage(trigger.error));
    answer(run, leaves ? { type: "Leave" } : { type: "Answer", unrecorded: trigger.error }, moment);
  }
}

function answer(run: State, reply: Reply, moment: Moment): void {
  enter(run, "done");
  moment.effects.push(reply);
}

function enter(run: State, phase: Phase, endsAt = Infinity): void {
  run.phase = phase;
  run.phaseEndsAt = endsAt;
}

export const TRANSITIONS: { [Type in Trigger["type"]]: [Phase[], Transition<Of<Type>>] } = {
  Start: [["new"], start],
  Adopted: [["new"], adopt],
  StartSent: [["starting", "done"], spareRivals],
  Leased: [TAKES_SIGNALS, lease],
  HeldUp: [["starting"], holdUp],
  KeyFreed: [["starting", "queued"], freeKey],
  Cleared: [["beginning"], begin],
  Signal: [TAKES_SIGNALS, signal],
  Stop: [TAKES_SIGNALS, stop],
  StopRefused: [OPEN, withdrawPromise],
  Learned: [[...OPEN, "done"], learn],
  Recorded: [["recording"], stopWork],
  Interrupted: [["grace"], beginGrace],
  ToolWanted: [["working"], wantTool],
  ToolEnded: [WORK_IS_GOING, endTool],
  Drain: [OPEN, drain],
  Displaced: [OPEN.slice(1), displace],
  TimerFired: [OPEN, checkDeadlines],
  BudgetHeld: [WORK_IS_GOING, holdBudget],
  BudgetReleased: [WORK_IS_GOING, releaseBudget],
  InputRequested: [[...WORK_IS_GOING, "joining"], wantInput],
  TokensUsed: [[...WORK_IS_GOING, "joining"], countTokens],
  ChildEnded: [[...WORK_IS_GOING, "joining"], dropChild],
  WorkEnded: [WORK_IS_GOING, endWork],
  Sealed: [["sealing"], confirm],
  WriteFailed: [["starting", "sealing"], fail],
};
