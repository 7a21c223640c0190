// The Node version of explore.py.

import assert from "node:assert/strict";
import { mergeRunTerminal, RunTerminal } from "run-terminal";
import { LedgerError } from "run-terminal/ledger";
import { Tokens, Usage } from "../../typescript/dist/esm/contract/usage.js";
import { step, TRANSITIONS } from "../../typescript/dist/esm/supervisor/core/machine.js";
import { outcomeOf } from "../../typescript/dist/esm/supervisor/core/outcome.js";
import { newState } from "../../typescript/dist/esm/supervisor/core/state.js";

const STOP = new RunTerminal({ kind: "aborted", source: "external" });
const SUPERSEDED = new RunTerminal({ kind: "aborted", source: "superseded" });
const LOST = new RunTerminal({ kind: "timeout", source: "idle", detail: "owner lost" });
const DONE = new RunTerminal({ kind: "ok", source: "completion" });
const FAULT = new LedgerError("unreachable", "down");
const TOO_MANY = new Usage({ byModel: { m: new Tokens({ inputTokens: 2 }) } });
const DEADLINES = ["budgetAt", "idleAt", "leaseAt", "phaseEndsAt"];
const NOTHING_SEEN = {
  start: "unsent",
  begun: false,
  over: false,
  interrupted: false,
  causeAge: -1,
  promised: false,
  child: "none",
  answered: false,
  isNamed: false,
};

function addThoseOfANamedRun(run, seen, add) {
  if (run.phase === "new") {
    for (const type of ["Start", "Adopted"]) add(type, { until: 2 });
    return;
  }
  add("Stop", { terminal: STOP });
  add("Learned", { terminal: SUPERSEDED, isSealed: false });
  for (const type of ["Displaced", "KeyFreed", "Cleared", "Sealed"]) add(type);
  for (const isFinal of [false, true]) add("Drain", { isFinal });
  add("WriteFailed", { error: FAULT, mayPass: false });
  add(seen.start === "unsent" ? "StartSent" : "Leased", { until: 2 });
  if (seen.begun) {
    add("WorkEnded", { terminal: DONE, result: "its result", code: "its code" });
    add(run.tools > 0 ? "ToolEnded" : "ToolWanted", { isTold: false });
  }
  if (seen.begun && run.tools < 2) add("ToolWanted", { isTold: true });
  if (run.timerAt <= 0) add("TimerFired", { workActiveAt: 0, ledgerAnsweredAt: -9 });
}

function possibleTriggers(run, seen) {
  const triggers = [];
  const add = (type, fields) => triggers.push({ type, ...fields });
  if (seen.isNamed) {
    addThoseOfANamedRun(run, seen, add);
    return triggers;
  }
  if (run.phase === "new") {
    add("Start");
    add("Start", { signal: { terminal: STOP } });
    return triggers;
  }
  add("Signal", { terminal: LOST });
  add("Stop", { terminal: STOP });
  add("KeyFreed");
  if (seen.begun) {
    add("WorkEnded", { terminal: DONE, result: "its result", code: "its code" });
    add(run.budgetHolds ? "BudgetReleased" : "BudgetHeld");
  }
  if (seen.begun && !run.ledger) add("InputRequested", { requests: "[]" });
  if (seen.begun && !(run.ledger || run.meter.usage.inputTokens))
    add("TokensUsed", { report: { usage: TOO_MANY, isFinal: true } });
  if (seen.interrupted) add("Interrupted");
  if (seen.child !== "none") {
    for (const wasAbandoned of [false, true]) add("ChildEnded", { wasAbandoned });
  }
  if (run.timerAt <= 0) {
    for (const at of [0, -9]) add("TimerFired", { workActiveAt: at, ledgerAnsweredAt: at });
  }
  if (run.ledger) {
    add(seen.start === "unsent" ? "StartSent" : "Leased", { until: 2 });
    add("Learned", { terminal: LOST, isSealed: true });
    add("Learned", { terminal: STOP, isSealed: false });
    add("WriteFailed", { error: FAULT, mayPass: true });
    for (const type of ["Recorded", "Sealed", "StopRefused", "Cleared", "HeldUp"]) add(type);
  }
  return triggers;
}

function check(before, seen, { type }, after, effects) {
  const did = (...types) => effects.filter((effect) => types.includes(effect.type)).length;
  const now = { ...seen };
  const hasChanged = after.terminal !== before.terminal;
  assert(!(seen.answered && effects.length > 0), "1");
  if (hasChanged) {
    assert(!seen.over, "4");
    assert(mergeRunTerminal(before.terminal, after.terminal) === after.terminal, "4");
    if (!before.terminal && after.ledger && !after.leaves) now.causeAge = 0;
  }
  if (type === "StartSent")
    now.start = before.terminal && !before.leaves ? "sent too late" : "sent";
  else if (type === "Leased" || type === "Adopted") now.start = "leased";
  else if (type === "Recorded" || type === "Learned") now.causeAge = -1;
  else if (type === "Stop" && hasChanged) now.promised = true;
  else if (type === "StopRefused") now.promised = false;
  else if (type === "ChildEnded") now.child = "none";
  now.over = seen.over || after.isAbandoned || type === "WorkEnded";
  if (did("Begin")) {
    assert(!(seen.begun || after.terminal) && (now.start === "leased" || !after.ledger), "2");
    assert(after.leaseAt > 0 && !after.wasLate, "2");
    now.begun = true;
  }
  if (did("Interrupt")) {
    assert(seen.begun && !seen.interrupted && after.terminal, "3");
    assert(now.causeAge !== 0 || now.over, "3");
    now.interrupted = true;
  }
  if (did("SignalChildren")) now.child = "signalled";
  assert(!(after.terminal && now.child === "open"), "5");
  if (did("StoreSeal", "StoreHandover", "Answer", "Refuse", "Leave"))
    assert(now.child === "none" && now.over === now.begun, "5");
  assert(after.timerAt <= Math.min(...DEADLINES.map((name) => after[name])), "6");
  const mayWait = ["queued", "working", "done"].includes(after.phase) || now.child !== "none";
  assert(after.timerAt < Infinity || mayWait, "6");
  assert(did("SetTimer") || [before.timerAt, Infinity].includes(after.timerAt), "6");
  assert(!(now.start === "sent too late" && after.supersedes), "8");
  assert(!did("Supersede") || after.supersedes, "8");
  assert(now.begun || after.budgetAt === Infinity, "10");
  assert(!(type === "TimerFired" && did("Refuse") && after.isSubmitted && !after.terminal), "11");
  assert(after.tools <= before.tools || !after.terminal, "12");
  if (did("Interrupt") && after.terminal === SUPERSEDED && after.tools > 0 && after.toolGrace > 0) {
    assert(now.over || (before.phase === "finishing" && before.phaseEndsAt <= 0), "12");
  }
  assert(!(after.leaves && did("StoreSignal", "StoreSeal")), "13");
  assert(!(after.leaves && did("Answer") && before.phase !== "starting"), "13");
  assert(after.leaves || !did("StoreHandover"), "13");
  const isEndedByUs =
    ["shutdown", "lease lost"].includes(after.terminal?.detail) && !before.terminal;
  assert(!(isEndedByUs && before.canMove && !after.leaves), "14");
  assert(
    did("Answer", "Refuse", "Leave") === Number(after.phase === "done" && !seen.answered),
    "1",
  );
  if (did("Answer", "Refuse", "Leave")) {
    assert(after.timerAt === Infinity, "6");
    assert(!(now.promised && did("Refuse")), "7");
    now.answered = true;
  }
  if (did("Answer") && !after.leaves) {
    const { retryable, terminal, output, code } = outcomeOf(after, { runId: "a" }, () => "emitted");
    assert(!(now.promised && retryable), "7");
    const own = ["its result", after.requests ? "input_required" : "its code"];
    const signalled = ["emitted", terminal.detail?.includes("tokens") ? "token_budget" : undefined];
    assert.deepEqual([output, code], DONE.equals(terminal) ? own : signalled, "9");
  }
  return now;
}

function aMomentLater(run, seen) {
  const later = { ...run };
  for (const name of [...DEADLINES, "timerAt", "retryUntil"]) {
    later[name] = Math.max(run[name] - 1, -1);
  }
  if (run.beginAt > 0) later.beginAt--;
  return [later, { ...seen, causeAge: seen.causeAge >= 0 ? 1 : -1 }];
}

function* successors(run, seen) {
  for (const trigger of possibleTriggers(run, seen)) {
    const hasChildren = seen.child !== "none" && trigger.type !== "ChildEnded";
    const [after, effects] = step(run, trigger, 0, hasChildren);
    if (TRANSITIONS[trigger.type][0].includes(run.phase)) {
      moves.add(`${run.phase} ${trigger.type} ${after.phase}`);
    }
    yield [after, check(run, seen, trigger, after, effects)];
  }
  if (seen.child === "none" && seen.begun && !(seen.over || run.terminal || seen.isNamed)) {
    yield [run, { ...seen, child: "open" }];
  }
  if (run.timerAt >= 0 && !["new", "done"].includes(run.phase)) yield aMomentLater(run, seen);
}

const [visited, waiting, states, moves] = [new Set(), [], {}, new Set()];

function visit([run, seen]) {
  const values = [...Object.values(run), ...Object.values(seen)];
  const name = values
    .map((value) => value?.detail ?? value?.source ?? value?.inputTokens ?? value)
    .join();
  if (visited.has(name)) return;
  visited.add(name);
  waiting.push([run, seen]);
  states[run.phase] = (states[run.phase] ?? 0) + 1;
}

for (const ledger of [undefined, { lease: 2, tick: 1, timeout: 2 }]) {
  for (const waits of [false, true]) {
    const given = { idleTimeout: 1, grace: 1, budgetLeft: 2, supersedes: waits, mustWait: waits };
    given.isSubmitted = waits;
    visit([newState({ ...given, ledger, beginAt: -Infinity, tokenBudget: 1 }), NOTHING_SEEN]);
  }
}
const delayed = { idleTimeout: 1, grace: 1, budgetLeft: 2, supersedes: false, mustWait: true };
visit([newState({ ...delayed, beginAt: 1, tokenBudget: Infinity }), NOTHING_SEEN]);
const named = {
  idleTimeout: Infinity,
  grace: 1,
  budgetLeft: Infinity,
  supersedes: true,
  mustWait: false,
};
Object.assign(named, {
  ledger: { lease: 2, tick: 1, timeout: 2 },
  isSubmitted: true,
  canMove: true,
  toolGrace: 1,
});
visit([
  newState({ ...named, beginAt: -Infinity, tokenBudget: Infinity }),
  { ...NOTHING_SEEN, isNamed: true },
]);
while (waiting.length > 0) for (const each of successors(...waiting.pop())) visit(each);
console.log(JSON.stringify({ states, moves: [...moves].sort() }));
