/** The operations that play a timeline against the real supervisor, in virtual time. */

import { openLedger } from "../ledger/index.js";
import { type Given, pick } from "./serve.js";
import { Stage } from "./stage.js";
import { VirtualClock } from "./virtual_time.js";

export const AREAS = [
  "supervisor",
  "endings",
  "live_runs",
  "children",
  "busy_keys",
  "load",
  "shared_runs",
  "outages",
  "bounds",
  "events",
  "stored_events",
  "usage",
  "turns",
  "operators",
  "chats",
];

const FIRST_WORKER = "one";
const SUPERVISOR_KEYS = [
  ...["reason", "output", "error", "terminal", "raised"],
  ...["began_at", "interrupted_at", "ended_at", "stored", "sealed"],
];

async function supervisor(given: Given): Promise<unknown> {
  const { runs, stops } = await live({ ...given, awaited: true });
  return { runs: runs.map((run: Given) => pick(run, SUPERVISOR_KEYS)), stops };
}

async function live(given: Given) {
  const { attachments: _, answers: __, ...report } = await events(given);
  return { ...report, runs: report.runs.map(({ refused: _, ...run }: Given) => run) };
}

async function events(given: Given) {
  const report = await turns(given);
  return { ...report, runs: report.runs.map(({ inputs: _, submitted: __, ...run }: Given) => run) };
}

async function turns(given: Given) {
  const { ended: _, ...report } = await operators(given);
  return { ...report, answers: withoutVitals(report.answers) };
}

function withoutVitals(value: Given): unknown {
  if (Array.isArray(value)) return value.map(withoutVitals);
  if (Object(value) !== value) return value;
  const { owner: _, phase: __, last_active_at: ___, ...rest } = value.toJSON?.() ?? value;
  return rest;
}

async function operators(given: Given) {
  const { attempts: _, histories: __, ...report } = (await play(given))[FIRST_WORKER];
  return { ...report, runs: report.runs.map(({ attempt: _, calls: __, ...run }: Given) => run) };
}

async function chats(given: Given) {
  const reports = Object.entries<Given>(await play(given));
  return Object.fromEntries(
    reports.map(([worker, { ended: _, warned: __, ...report }]) => [
      worker,
      { ...report, answers: withoutVitals(report.answers) },
    ]),
  );
}

async function play(given: Given): Promise<Given> {
  const clock = new VirtualClock();
  const options = { durable: false, clock: () => clock.time };
  const ledger = given.ledger && (await openLedger(given.target ?? ":memory:", options));
  const stages: Record<string, Stage> = { [FIRST_WORKER]: new Stage(clock, ledger, given) };
  for (const { worker = FIRST_WORKER, ...action } of given.timeline) {
    if (action.busy) clock.time = Math.max(clock.time, action.at);
    else await clock.advance(action.at);
    stages[worker] ??= new Stage(clock, ledger, { ...given, name: worker });
    await stages[worker].apply(action);
    await clock.settle();
  }
  await clock.advance(given.until);
  const reports: Given = {};
  for (const [worker, stage] of Object.entries(stages)) reports[worker] = await stage.report();
  await ledger?.close();
  return reports;
}

export const OPERATIONS = { supervisor, live, events, turns, operators, chats };
