/** The `ledger` operation: steps on a real ledger, with time under the case's control. */

import { Usage } from "../contract/usage.js";
import { RunEvent, type RunOutcome, RunTerminal } from "../index.js";
import { type Delivery, type Ledger, openLedger } from "../ledger/index.js";
import { answer, type Given, pick } from "./serve.js";

export const AREAS = ["ledger", "memory", "deliveries"];

const FILTERS = ["status", "key", "sealed", "reason", "code", "tags", "parent", "delivery"];
const FILTERS_OF_OPERATORS = ["ending", "detail", "owner", "model", "started"];
// A case cannot know a claim's token, so it names the claim by its run and its attempt.
const claims = new WeakMap<Ledger, Delivery[]>();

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

export function describeDelivery(delivery: Delivery): object {
  const { runId, key, tags, attempt, outcome, inputs, progress } = delivery;
  return {
    run_id: runId,
    key,
    tags,
    attempt,
    outcome,
    ...(inputs.length > 0 && { inputs }),
    progress,
  };
}

async function filters(ledger: Ledger, step: Given): Promise<Given> {
  const [since, until] = [step.since, step.until].map((at) => at && new Date(at));
  const before = step.before_run && (await ledger.get(step.before_run));
  const named = pick(step, [...FILTERS, ...FILTERS_OF_OPERATORS]);
  const { run_id: runId, silent_for_ms: silentForMs, unfinished_tools: unfinishedTools } = step;
  return { ...named, since, until, before, runId, silentForMs, unfinishedTools };
}

export function describeForTheHost({ runId, key, tags, durationMs }: RunOutcome<unknown>) {
  return { run_id: runId, key: key ?? null, tags, duration_ms: durationMs ?? null };
}

async function runs(ledger: Ledger, step: Given) {
  const { limit, with_outcomes: withOutcomes } = step;
  const records = await ledger.runs({ ...(await filters(ledger, step)), limit, withOutcomes });
  if (!withOutcomes) return records;
  return records.map((each) => ({
    ...each.toDict(),
    ending: each.ending,
    outcome: each.outcome && { ...each.outcome.toDict(), ...describeForTheHost(each.outcome) },
  }));
}

async function claim(ledger: Ledger, { limit, claim_ms, max_attempts }: Given) {
  const claimed = await ledger.claimDeliveries({
    limit,
    claimMs: claim_ms,
    maxAttempts: max_attempts,
  });
  claims.set(ledger, [...claimed, ...(claims.get(ledger) ?? [])]);
  return claimed.map(describeDelivery);
}

async function settle(ledger: Ledger, step: Given) {
  const isIt = ({ runId, attempt }: Delivery) => runId === step.run_id && attempt === step.attempt;
  const delivery = claims.get(ledger)?.find(isIt);
  if (!delivery) return null;
  if (step.do === "acknowledge") return ledger.acknowledge(delivery);
  if (step.do === "save") return delivery.save(step.progress).then(() => true);
  const options = { maxAttempts: step.max_attempts, afterMs: step.after_ms };
  return ledger.postpone(delivery, step.error, options);
}

const STEPS = {
  start: (ledger, step) =>
    ledger.start(step.run_id, {
      ...pick(step, ["key", "supersede", "parent", "tags", "deliver"]),
      ...pick(step, ["input", "resumes", "collect", "waits"]),
      leaseMs: step.lease_ms,
      keepEventsMs: step.keep_events_ms,
    }),
  observe: (ledger, step) => ledger.observe(step.run_id, terminal(step)),
  observe_many: (ledger, { pairs }) =>
    ledger.observeMany(pairs.map((pair: Given) => [pair.run_id, terminal(pair)])),
  stop: (ledger, { key, detail }) => ledger.stop(key, { detail }),
  stop_run: (ledger, { run_id, detail }) => ledger.stopRun(run_id, { detail }),
  trail: (ledger, step) => ledger.trail(step.run_id),
  heartbeat: (ledger, { run_ids, renew, usage = {} }) => {
    const used = Object.entries(usage).map(([runId, each]) => [runId, Usage.fromDict(each)]);
    return ledger.heartbeat(run_ids, { renew, usage: Object.fromEntries(used) });
  },
  finish: (ledger, step) =>
    ledger.finish(step.run_id, terminal(step), {
      code: step.code,
      requests: step.requests,
      output: step.output,
      usage: step.usage && Usage.fromDict(step.usage),
      retryAfterMs: step.retry_after_ms,
    }),
  recover: (ledger) => ledger.recover(),
  get: (ledger, step) => ledger.get(step.run_id),
  history: (ledger, step) => ledger.history(step.run_id),
  outcome: (ledger, step) => ledger.outcome(step.run_id),
  append_events: (ledger, step) =>
    ledger.appendEvents(step.run_id, step.events.map(RunEvent.fromDict)),
  events: (ledger, { run_id, after }) => ledger.events(run_id, { after }),
  expire_events: (ledger) => ledger.expireEvents(),
  runs,
  summary: async (ledger, step) => ledger.summary(step.by, await filters(ledger, step)),
  owed_since: async (ledger) => (await ledger.owedSince())?.toISOString() ?? null,
  claim,
  acknowledge: settle,
  postpone: settle,
  save: settle,
  begin: (ledger, step) => ledger.begin(step.run_id),
  inputs: (ledger, step) => ledger.inputs(step.run_id),
  set_tags: (ledger, step) => ledger.setTags(step.run_id, step.tags),
  retry_delivery: (ledger, step) => ledger.retryDelivery(step.run_id),
  discard_delivery: (ledger, step) => ledger.discardDelivery(step.run_id),
  erase: (ledger, { key, tags }) => ledger.erase({ key, tags }),
  prune: (ledger, { before, unstarted }) => ledger.prune(new Date(before), { unstarted }),
  export: exportLines,
  import: (ledger, step) => ledger.importRows(step.rows),
} satisfies Record<string, (ledger: Ledger, step: Given) => Promise<unknown>>;
