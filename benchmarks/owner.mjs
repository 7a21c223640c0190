// Holds runs open until its input ends, and reports each stop: owner.mjs TARGET RUNS LEASE

import { once } from "node:events";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const [runs, lease] = process.argv.slice(3).map(Number);
const report = (fields) => console.log(JSON.stringify(fields));

function memory() {
  globalThis.gc();
  return process.memoryUsage();
}

const ledger = await openLedger(process.argv[2]);
const supervisor = new Supervisor({ ledger, leaseMs: lease * 1000 });
const before = memory();
let begun = 0;

async function work(run) {
  if (++begun === runs) {
    const { rss, heapUsed } = memory();
    report({ resident: rss - before.rss, heap: heapUsed - before.heapUsed });
  }
  await once(run.signal, "abort");
  report({ run_id: run.runId, at: Date.now() / 1000 });
}

for (let number = 0; number < runs; number++) {
  supervisor.run(work, { runId: `run-${number}`, timeoutMs: 600_000, idleTimeoutMs: 600_000 });
}
await once(process.stdin.resume(), "end");
await supervisor.drain();
await ledger.close();
