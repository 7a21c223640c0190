/** The `ledger` operation: steps on a real ledger, with time under the case's control. */

import { RunTerminal } from "../index.js";
import { type Ledger, openLedger } from "../ledger/index.js";
import { answer, type Given } from "./serve.js";

export async function availableStores(): Promise<string[]> {
  const probes = await Promise.allSettled([
    openLedger(":memory:").then((ledger) => ledger.close()),
    import("pg"),
  ]);
  return ["sqlite", "postgres"].filter((_, index) => probes[index]?.status === "fulfilled");
}

export async function runSteps({ target, steps }: Given): Promise<unknown> {
  let now = 0;
  const answers = [];
  const ledger = await openLedger(target, { durable: false, clock: () => now });
  for (const step of steps) {
    now = step.at;
    answers.push(await answer(() => runStep(ledger, step), step));
  }
  await ledger.close();
  return answers;
}

export function runStep(ledger: Ledger, step: Given): Promise<unknown> {
  return STEPS[step.do as keyof typeof STEPS](ledger, step);
}

function terminal(step: Given): RunTerminal {
  return RunTerminal.fromDict(step.terminal);
}

async function exportLines(ledger: Ledger): Promise<string[]> {
  const lines = [];
  for await (const row of ledger.exportRows()) lines.push(JSON.stringify(row));
  return lines;
}

const STEPS = {
  start: (ledger, { run_id, key, lease_ms, supersede }) =>
    ledger.start(run_id, { key, leaseMs: lease_ms, supersede }),
  observe: (ledger, step) => ledger.observe(step.run_id, terminal(step)),
  observe_many: (ledger, { pairs }) =>
    ledger.observeMany(pairs.map((pair: Given) => [pair.run_id, terminal(pair)])),
  stop: (ledger, { key, detail }) => ledger.stop(key, { detail }),
  heartbeat: (ledger, { run_ids, renew }) => ledger.heartbeat(run_ids, { renew }),
  finish: (ledger, step) => ledger.finish(step.run_id, terminal(step)),
  recover: (ledger) => ledger.recover(),
  get: (ledger, step) => ledger.get(step.run_id),
  history: (ledger, step) => ledger.history(step.run_id),
  runs: (ledger, { status, key, since, sealed }) =>
    ledger.runs({ status, key, since: since && new Date(since), sealed }),
  prune: (ledger, step) => ledger.prune(new Date(step.before)),
  export: exportLines,
  import: (ledger, step) => ledger.importRows(step.rows),
} satisfies Record<string, (ledger: Ledger, step: Given) => Promise<unknown>>;
