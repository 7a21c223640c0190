// The twin of worker.py.

import { openSync, writeSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { RunFailedError, Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const [CALLERS, READERS, KEYS] = [40, 4, 1000];
const [target, notes, lease, ledgerTimeout, seed, job] = process.argv.slice(2);
const [file, name, leaseMs] = [openSync(notes, "a"), basename(notes), lease * 1000];
const ledger = await openLedger(target);
const supervisor = new Supervisor({
  ledger,
  leaseMs,
  ledgerTimeoutMs: ledgerTimeout * 1000,
  recoverEveryMs: 1000,
  keepEventsMs: 3_600_000,
  strict: true,
});
let [state, numbers, isLeaving] = [Number(seed), 0, false];

function random() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}

const choose = (choices) => choices[Math.floor(random() * choices.length)];

function note(event, run_id, fields) {
  const at = Number(process.hrtime.bigint()) / 1e9; // The clock of Python's time.monotonic
  writeSync(file, `${JSON.stringify({ event, run_id, at, ...fields })}\n`);
}

const ending = ({ reason, code = null, output = null }) => [reason, code, output];

async function work(run) {
  note("began", run.runId);
  try {
    for (let piece = 0; piece < 4; piece++) {
      run.emit(`${piece} `);
      await sleep(100 * random(), null, { signal: run.signal });
    }
    if (random() < 0.1) throw new RunFailedError("no credit", { code: "quota" });
    return `Hello from ${run.runId}`;
  } finally {
    await sleep(10);
    note("left", run.runId);
  }
}

async function call() {
  while (!isLeaving) {
    const [runId, key] = [`${name}-${numbers++}`, Math.floor(random() * KEYS)];
    const ifBusy = choose(key % 2 ? ["supersede", "reject"] : ["queue", "take_over"]);
    const timeoutMs = choose([200, 60_000, 60_000, 60_000]);
    const options = { runId, key: String(key), timeoutMs, graceMs: null, ifBusy, deliver: true };
    const stopping = perhapsStopOurOwn(runId, String(key));
    let told;
    try {
      const handle = supervisor.start(work, options);
      const [end, ...said] = (await Array.fromAsync(handle.events())).reverse();
      told = { ending: ending(end.outcome), events: said.length };
      await handle.outcome();
      note("ended", runId, { ...told, is_confirmed: true });
    } catch ({ code, outcome }) {
      if (outcome) note("ended", runId, { ...told, is_confirmed: false });
      else note("raised", runId, { code });
      await sleep(outcome ? 0 : 200);
    }
    await stopping;
  }
}

async function stop(runId, key = null) {
  const detail = `stop of ${name} ${numbers++}`;
  try {
    if (await supervisor.stop(key ? { key } : runId, { detail }))
      note("stopped", runId, { key, detail });
  } catch ({ code }) {
    note("raised", "", { code });
  }
}

async function perhapsStopOurOwn(runId, key) {
  if (random() >= 0.15) return;
  await choose([() => null, () => sleep(300 * random())])();
  if (supervisor.openRuns.includes(runId)) await stop(runId, choose([null, key]));
}

async function stopTheRunsOfOthers() {
  while (!isLeaving) {
    await sleep(200);
    try {
      for (const { runId } of await ledger.runs({ limit: 2 })) {
        if (!runId.startsWith(`${name}-`)) await stop(runId);
      }
    } catch ({ code }) {
      note("raised", "", { code });
    }
  }
}

async function read(runId) {
  const [first, events] = [choose([0, 0, 1, 2, 9]), []];
  let handle = await supervisor.attach(runId);
  if (!handle) return;
  note("attached", runId);
  for (; handle; handle = await supervisor.attach(runId)) {
    for await (const { number, text = null, outcome } of handle.events({
      after: events.at(-1)?.[0] ?? first,
    })) {
      events.push([number, text]);
      if (outcome) return note("read", runId, { after: first, events, ending: ending(outcome) });
      if (random() < 0.3) break;
    }
  }
  note("gave up", runId, { code: "run_deleted" });
}

async function readTheRunsOfOthers() {
  while (!isLeaving) {
    await sleep(50);
    let runId = "";
    try {
      for ({ runId } of await ledger.runs({ limit: 1 })) {
        if (!runId.startsWith(`${name}-`)) await read(runId);
      }
    } catch ({ code }) {
      note("gave up", runId, { code });
    }
  }
}

async function reply(run) {
  note("began", run.runId, { inputs: run.inputs, resumes: run.resumes ?? null });
  await sleep(150 * random(), null, { signal: run.signal });
  if (!run.resumes && random() < 0.4) run.requestInput([{ id: "refund" }]);
}

async function submit(message) {
  const { run_id: runId, key, if_busy: ifBusy, delay_ms: delayMs, resumes } = message;
  const options = { runId, key, ifBusy, delayMs, resumes, input: runId, deliver: true };
  let handle;
  note("offered", runId);
  try {
    handle = await supervisor.submit(reply, options);
    note("submitted", runId, { got: handle.runId, is_new: handle.isNew, resumes: resumes ?? null });
    if ((await handle.outcome()).requests?.length > 0)
      await submit({ ...message, run_id: `${runId}-${name}-${numbers++}`, resumes: runId });
  } catch ({ code, outcome }) {
    if (!handle) note("refused", runId, { code });
    else if (!outcome) note("unanswered", handle.runId, { code });
  }
}

function send({ runId, attempt, outcome, inputs }) {
  if (attempt === 1 && random() < 0.01) throw new Error("the chat is away");
  note("sent", runId, { ending: ending(outcome), inputs });
}

const consumer = supervisor.deliver(send, { claimMs: leaseMs });
const jobs = [
  stopTheRunsOfOthers,
  ...Array(CALLERS).fill(call),
  ...Array(READERS).fill(readTheRunsOfOthers),
];
const load = job === "load" ? jobs.map((each) => each()) : [];
console.log("ready");
for await (const line of createInterface(process.stdin)) load.push(submit(JSON.parse(line)));
isLeaving = true;
await Promise.all([supervisor.drain({ waitMs: 100 }), consumer, ...load]);
await ledger.close();
