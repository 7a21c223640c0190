// The Node version of worker.py.

import { openSync, writeSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { RetryLaterError, RunFailedError, Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const [CALLERS, READERS, KEYS] = [40, 4, 1000];
const STRANGER = "stranger";
const [target, notes, lease, ledgerTimeout, seed, job] = process.argv.slice(2);
const [file, name, leaseMs] = [openSync(notes, "a"), basename(notes), lease * 1000];
const ledger = await openLedger(target);
const supervisor = new Supervisor({
  ledger,
  name,
  leaseMs,
  ledgerTimeoutMs: ledgerTimeout * 1000,
  keepEventsMs: 3_600_000,
});
let [state, numbers, isLeaving] = [Number(seed), 0, false];

function random() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}

const choose = (choices) => choices[Math.floor(random() * choices.length)];

const now = () => Number(process.hrtime.bigint()) / 1e9; // The clock of Python's time.monotonic

function note(event, run_id, fields) {
  writeSync(file, `${JSON.stringify({ event, run_id, at: now(), ...fields })}\n`);
}

function noteError(runId, call, error) {
  note("raised", runId, { call, code: error.code ?? String(error) });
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

const follow = async (handle) => (await Promise.all([awaitOutcome(handle), stream(handle)]))[0];

async function awaitOutcome(handle) {
  try {
    const outcome = await handle.outcome();
    const detail = outcome.terminal?.detail;
    note("told", handle.runId, { ending: ending(outcome), is_confirmed: true, detail });
    return outcome;
  } catch (error) {
    if (error.code !== "unrecorded") return noteError(handle.runId, "follow", error);
    note("told", handle.runId, { ending: ending(error.outcome), is_confirmed: false });
  }
}

async function stream(handle) {
  try {
    const [end, ...said] = (await Array.fromAsync(handle.events())).reverse();
    note("streamed", handle.runId, { ending: ending(end.outcome), events: said.length });
  } catch (error) {
    noteError(handle.runId, "follow", error);
  }
}

async function call() {
  while (!isLeaving) {
    const [runId, key] = [`${name}-${numbers++}`, Math.floor(random() * KEYS)];
    const ifBusy = choose(key % 2 ? ["supersede", "reject"] : ["queue", "take_over"]);
    const timeoutMs = choose([200, 60_000, 60_000, 60_000]);
    const options = { runId, key: String(key), timeoutMs, graceMs: null, ifBusy, deliver: true };
    const stopping = perhapsStopOurOwn(runId, String(key));
    let outcome;
    try {
      outcome = await follow(supervisor.start(work, options));
    } catch (error) {
      noteError(runId, "follow", error);
    }
    if (!outcome) await sleep(200);
    await stopping;
  }
}

async function stop(runId, key = null) {
  const detail = `stop of ${name} ${numbers++}`;
  try {
    if (await supervisor.stop(key ? { key } : runId, { detail }))
      note("stopped", runId, { key, detail });
  } catch (error) {
    note("stop raised", detail);
    noteError("", "stop", error);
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
    } catch (error) {
      noteError("", "stop", error);
    }
  }
}

async function read(runId) {
  const [first, events] = [choose([0, 0, 1, 2, 9]), []];
  let handle = await supervisor.attach(runId);
  if (!handle) return;
  for (; handle; handle = await supervisor.attach(runId)) {
    for await (const { number, text = null, outcome } of handle.events({
      after: events.at(-1)?.[0] ?? first,
    })) {
      events.push([number, text]);
      if (outcome) return note("read", runId, { after: first, events, ending: ending(outcome) });
      if (random() < 0.3) break;
    }
  }
  noteError(runId, "read", { code: "run_deleted" });
}

async function readTheRunsOfOthers() {
  while (!isLeaving) {
    await sleep(50);
    let runId = "";
    try {
      for ({ runId } of await ledger.runs({ limit: 1 })) {
        if (!runId.startsWith(`${name}-`)) await read(runId);
      }
    } catch (error) {
      noteError(runId, "read", error);
    }
  }
}

async function reply(run) {
  note("began", run.runId, { inputs: run.inputs, resumes: run.resumes ?? null });
  await sleep(150 * random(), null, { signal: run.signal });
  if (run.resumes || random() >= 0.4) return;
  note("asked", run.runId);
  run.requestInput([{ id: "refund" }]);
}

const newId = () => `message-${name}-${numbers++}`;

async function submit(runId, key, options) {
  note("offered", runId);
  try {
    const handle = await supervisor.submit(reply, {
      runId,
      key,
      input: runId,
      deliver: true,
      ...options,
    });
    const resumes = options.resumes ?? null;
    note("submitted", runId, { got: handle.runId, is_new: handle.isNew, key, resumes });
    return handle;
  } catch (error) {
    noteError(runId, key === STRANGER ? "trespass" : "submit", error);
  }
}

async function converse(runId, key, options) {
  const [handle, { resumes }] = [await submit(runId, key, options), options];
  if (!handle) return;
  const ifBusy = choose(["supersede", "collect", "take_over"]);
  const thanks = resumes && random() < 0.5 && converse(newId(), key, { ifBusy });
  if (random() < 0.05) await submit(resumes ? newId() : runId, STRANGER, { resumes });
  if ((await follow(handle))?.requests?.length > 0)
    await converse(newId(), key, { resumes: handle.runId, delayMs: choose([0, 20]) });
  await thanks;
}

async function send({ runId, key, tags, attempt, outcome, inputs }) {
  const lasts = (trouble) => now() < Number(tags[trouble] ?? 0);
  if (lasts("waits_until")) throw new RetryLaterError({ afterMs: 2000 });
  if (lasts("fails_until") || (attempt === 1 && random() < 0.01))
    throw new Error("the chat is away");
  if (["input_required", "input_lapsed"].includes(outcome.code))
    await submit(newId(), key, { resumes: runId });
  note("sent", runId, { ending: ending(outcome), key, inputs });
}

const consumer = supervisor.deliver(send, { claimMs: leaseMs, maxAttempts: 2 });
const jobs = [
  stopTheRunsOfOthers,
  ...Array(CALLERS).fill(call),
  ...Array(READERS).fill(readTheRunsOfOthers),
];
const load = job === "load" ? jobs.map((each) => each()) : [];
console.log("ready");
for await (const line of createInterface(process.stdin)) {
  const { run_id, key, if_busy, delay_ms, tags } = JSON.parse(line);
  load.push(converse(run_id, key, { ifBusy: if_busy, delayMs: delay_ms, tags }));
}
isLeaving = true;
await Promise.all([supervisor.drain({ waitMs: 100 }), consumer, ...load]);
await ledger.close();
