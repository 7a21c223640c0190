// The Node version of waiter.py.

import { once } from "node:events";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const report = (by, run_id) => console.log(JSON.stringify({ by, run_id, at: Date.now() / 1000 }));

const ledger = await openLedger(process.argv[2]);
const supervisor = new Supervisor({ ledger });
const consumer = supervisor.deliver(({ runId }) => report("deliver", runId));
for (let number = 0; number < Number(process.argv[3]); number++) {
  supervisor.wait(`run-${number}`).then(({ runId }) => report("wait", runId));
}
report("ready");
await once(process.stdin.resume(), "end");
await Promise.all([supervisor.drain(), consumer]);
await ledger.close();
