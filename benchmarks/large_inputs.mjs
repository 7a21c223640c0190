// The Node version of large_inputs.py. Node's own limit on its heap is the cap on memory.

import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const [target, ifBusy, inputs] = process.argv.slice(2);
const [release, waits, taken, answered, handles] = [new AbortController(), [0], [], [], []];
const released = once(release.signal, "abort");
const peakMegabytes = () => process.resourceUsage().maxRSS / 1000;

async function work(run) {
  await Promise.race([released, once(run.signal, "abort")]);
  if (!run.stopped) answered.push(...run.inputs.map((text) => text.slice(0, 8)));
}

async function otherChat() {
  while (!release.signal.aborted) {
    const asked = performance.now();
    await supervisor.submit(() => {}, { key: "other", input: "Hi" });
    waits.push(performance.now() - asked);
    await sleep(20);
  }
}

const ledger = await openLedger(target);
const supervisor = new Supervisor({ ledger });
await supervisor.run(() => {}, { key: "other", input: "It prepares the statements." });
const [other, began, peak] = [otherChat(), performance.now(), peakMegabytes()];
for (let number = 0; number < Number(inputs); number++) {
  const name = String(number).padStart(8, "0");
  try {
    const input = name.padEnd(999_998, "x");
    handles.push(await supervisor.submit(work, { key: "k", input, ifBusy }));
    taken.push(name);
  } catch (refusal) {
    assert.equal(refusal.code, "too_many_inputs");
  }
}
release.abort();
await handles.at(-1).outcome();
const took = performance.now() - began;
await other;
await supervisor.drain();
await ledger.close();
assert.deepEqual(answered, taken);
console.log(JSON.stringify([took, peakMegabytes() - peak, Math.max(...waits)]));
