// 10,000 runs with mixed endings. Prints the reasons, and whatever is left over.

import { getEventListeners, once, setMaxListeners } from "node:events";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { RunFailedError, Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const ledger = process.argv[2] ? await openLedger(process.argv[2]) : undefined;
const supervisor = new Supervisor({ ledger, leaseMs: 3_600_000, ledgerTimeoutMs: 600_000 });
const { signal } = new AbortController();
setMaxListeners(0, signal);

const runs = [];
const fail = () => Promise.reject(new RunFailedError("expected"));

function forever(run) {
  runs.push(new WeakRef(run));
  run.onStop(() => run);
  return run.stopped || once(run.signal, "abort");
}

async function endOne(number) {
  const runId = String(number);
  const limits = { runId, timeoutMs: 3_600_000, idleTimeoutMs: 3_600_000, signal };
  const others = [];
  const start = (work, options) => others.push(supervisor.start(work, options));
  const stopItself = (run) => supervisor.stop(runId).then(() => forever(run));
  const startANewerTurn = (run) => start(fail, { key: runId, ifBusy: "take_over" }) && forever(run);
  const queueTwoTurns = () => {
    for (const _ of [1, 2]) start(fail, { key: runId, ifBusy: "queue" });
  };
  const leaveAChildBehind = async (parent) => {
    start(forever, { parent, timeoutMs: 3_600_000, signal });
    await supervisor.run(fail, { parent });
  };
  const loseTwoReaders = async (run) => {
    runs.push(new WeakRef(run));
    run.emit("Hel");
    const streams = [1, 2].map(() => supervisor.handle(runId).stream());
    await Promise.all(streams.map((stream) => stream.next()));
    streams[0].next();
  };
  const beStoppedWithAChild = (parent) =>
    supervisor.run(stopItself, { parent, graceMs: null }).then(() => forever(parent));
  const [work, options] = [
    [() => "done"],
    [fail],
    [forever, { timeoutMs: 1 }],
    [forever, { idleTimeoutMs: 1 }],
    [stopItself],
    [startANewerTurn, { key: runId }],
    [queueTwoTurns, { key: runId }],
    [leaveAChildBehind],
    [loseTwoReaders],
    [beStoppedWithAChild],
  ][number % 10];
  const { reason } = await supervisor.run(work, { ...limits, ...options, graceMs: null });
  await Promise.all(others.map((handle) => handle.outcome()));
  return reason;
}

const reasons = {};
for (let first = 0; first < 10_000; first += 500) {
  const batch = Array.from({ length: 500 }, (_, index) => endOne(first + index));
  for (const reason of await Promise.all(batch)) reasons[reason] = (reasons[reason] ?? 0) + 1;
}
setFlagsFromString("--expose-gc");
// V8's compiler may hold on to an object for as long as it is at work in the background.
for (let tries = 0; tries < 100 && runs.some((run) => run.deref()); tries++) {
  await sleep(20);
  runInNewContext("gc")();
}
await setImmediate();
const left = {
  runs: runs.filter((run) => run.deref()).length,
  timers: process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length,
  listeners: getEventListeners(signal, "abort").length,
  entries: supervisor.openRuns.length,
  unsealed: ledger ? (await ledger.runs({ sealed: false })).length : 0,
};
console.log(JSON.stringify([reasons, left]));
