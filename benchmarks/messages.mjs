// The Node version of messages.py.

import assert from "node:assert/strict";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";
import { inTurns } from "./measuring.mjs";

const ROUNDS = 3;
const [target, job, size] = process.argv.slice(2);
let bursts = 0;

async function burst(messages) {
  const [key, numbers] = [String(bursts++), [...Array(messages).keys()]];
  const work = (run) => assert.deepEqual(run.inputs, numbers);
  const submit = (input) => {
    const delayMs = input < messages - 1 ? 600_000 : 1; // However slow it is, only the last works.
    return supervisor.submit(work, { key, input, ifBusy: "collect", delayMs });
  };
  const handles = await (job === "together"
    ? Promise.all(numbers.map(submit))
    : Array.fromAsync(numbers, submit));
  assert((await handles.at(-1).outcome()).succeeded);
}

const ledger = await openLedger(target);
const supervisor = new Supervisor({ ledger, ledgerTimeoutMs: 60_000 });
await burst(3); // The first prepares the statements.
const [seconds] = await inTurns([() => burst(Number(size))], ROUNDS);
console.log(1000 * seconds);
await supervisor.drain();
await ledger.close();
