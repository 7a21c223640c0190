// The Node version of callers.py.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const [callers, seconds] = process.argv.slice(3).map(Number);
const delivers = process.argv.includes("deliver");
const options = delivers ? { deliver: true } : {};
const work = () => (delivers ? "word ".repeat(200) : undefined);
let done = 0;

async function submit(work, { key }) {
  return (await supervisor.submit(work, { key, input: "word ".repeat(20) })).outcome();
}

async function call(key) {
  const run = process.argv.includes("submit") ? submit : supervisor.run.bind(supervisor);
  while (performance.now() < began + 1000 * seconds) {
    assert((await run(work, { key, ...options })).succeeded);
    if (!delivers) done++;
  }
}

const ledger = await openLedger(process.argv[2]);
const supervisor = new Supervisor({ ledger, ledgerTimeoutMs: 60_000, keepOutput: false });
await supervisor.run(work, { key: "the first run prepares the statements" });
const sending = delivers && supervisor.deliver(() => done++);
const began = performance.now();
await Promise.all(Array.from({ length: callers }, () => call(randomUUID())));
while (delivers && (await ledger.runs({ delivery: "owed", limit: 1 })).length > 0) await sleep(20);
console.log((1000 * done) / (performance.now() - began));
await Promise.all([supervisor.drain(), sending]);
await ledger.close();
