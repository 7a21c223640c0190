// The Node version of burst.py.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const [runs, progress] = [Number(process.argv[3]), new EventEmitter()];
let begun = 0;

function work(run) {
  progress.emit(String(begun++));
  return once(run.signal, "abort");
}

const ledger = await openLedger(process.argv[2]);
const supervisor = new Supervisor({ ledger });
const first = supervisor.start(work);
await once(progress, "0");
const [began, all] = [performance.now(), once(progress, String(runs))];
for (let number = 0; number < runs; number++) supervisor.start(work, { key: String(number) });
const asked = performance.now();
assert(await first.stop());
const stopped = performance.now();
await all;
const started = performance.now();
await supervisor.drain();
const drain = performance.now() - started;
assert.equal((await ledger.runs({ sealed: false })).length, 0);
console.log(JSON.stringify({ start: started - began, stop: stopped - asked, drain }));
await ledger.close();
