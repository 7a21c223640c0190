// The Node version of owner.py.

import { text } from "node:stream/consumers";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

function work(run) {
  run.emit("Hel");
  console.log("began");
  return text(process.stdin);
}

const ledger = await openLedger(process.argv[2], { lockTimeoutMs: 50 });
const supervisor = new Supervisor({
  ledger,
  leaseMs: 600_000,
  ledgerTimeoutMs: process.argv[3] * 1000,
});
if (process.argv[4]) supervisor.run(() => new Promise(() => {}), { runId: process.argv[4] });
const { outcome, code = null } = await supervisor
  .run(work, { runId: "a", key: "chat", graceMs: 10 })
  .then(
    (outcome) => ({ outcome }),
    (error) => error,
  );
console.log(JSON.stringify([outcome.reason, outcome.output, code]));
