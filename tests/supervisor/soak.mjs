// 10,000 runs with mixed endings. Prints the reasons, and whatever is left over.

import { getEventListeners, once, setMaxListeners } from "node:events";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const ledger = process.argv[2] ? await openLedger(process.argv[2]) : undefined;
const supervisor = new Supervisor({ ledger, leaseMs: 3_600_000, ledgerTimeoutMs: 600_000 });
const { signal } = new AbortController();
setMaxListeners(0, signal);

const forever = (run) => run.stopped || once(run.signal, "abort");
const fail = () => Promise.reject(new Error());

async function endOne(number) {
  const runId = String(number);
  const limits = { runId, timeoutMs: 3_600_000, idleTimeoutMs: 3_600_000, signal };
  const [work, options] = [
    [() => "done"],
    [fail],
    [forever, { timeoutMs: 1 }],
    [forever, { idleTimeoutMs: 1 }],
    [(run) => supervisor.stop(runId).then(() => forever(run))],
    [(run) => supervisor.run(fail, { key: runId }).then(() => forever(run)), { key: runId }],
  ][number % 6];
  return (await supervisor.run(work, { ...limits, ...options, graceMs: null })).reason;
}

const reasons = {};
for (let first = 0; first < 10_000; first += 500) {
  const batch = Array.from({ length: 500 }, (_, index) => endOne(first + index));
  for (const reason of await Promise.all(batch)) reasons[reason] = (reasons[reason] ?? 0) + 1;
}
const left = {
  timers: process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length,
  listeners: getEventListeners(signal, "abort").length,
  entries: supervisor.openRuns.length,
  unsealed: ledger ? (await ledger.runs({ sealed: false })).length : 0,
};
console.log(JSON.stringify([reasons, left]));
