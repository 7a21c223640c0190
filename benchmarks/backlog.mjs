// The Node version of backlog.py.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";
import { median } from "./measuring.mjs";

const nothing = () => {};
const forever = (run) => once(run.signal, "abort");

async function milliseconds(begin) {
  const began = performance.now();
  await Promise.all(begin());
  return performance.now() - began;
}

async function send(ledger, owed) {
  const [supervisor, sent, times] = [new Supervisor({ ledger }), [], []];
  await supervisor.run(nothing);
  const [began, sending] = [
    performance.now(),
    supervisor.deliver(() => sent.push(performance.now())),
  ];
  while (sent.length < Math.min(owed, 500)) {
    times.push(await milliseconds(() => [supervisor.run(nothing, { key: "another" })]));
    await sleep(20);
  }
  const rate = (1000 * sent.length) / (sent.at(-1) - began);
  await Promise.all([supervisor.drain(), sending]);
  return [rate, median(times)];
}

async function supersede(ledger, starts) {
  const supervisor = new Supervisor({ ledger });
  const run = (work) => supervisor.run(work, { key: "chat" });
  await run(nothing);
  return [await milliseconds(() => [...Array(starts).fill(forever), nothing].map(run))];
}

async function crowd(ledger, tick) {
  const supervisor = new Supervisor({ ledger, tickMs: 1000 * tick, leaseMs: 600_000 });
  const call = async () => {
    for (let count = 0; count < 25; count++) await supervisor.run(nothing);
  };
  for (let count = 0; count < 10_000; count++) supervisor.start(forever);
  await supervisor.run(nothing); // It comes after all the others.
  const taken = await milliseconds(() => Array.from({ length: 200 }, call));
  await supervisor.drain();
  return [taken];
}

const [target, job, size] = process.argv.slice(2);
const ledger = await openLedger(target);
console.log(JSON.stringify(await { send, supersede, crowd }[job](ledger, Number(size))));
await ledger.close();
