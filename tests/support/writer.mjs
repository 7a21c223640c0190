// Takes ledger steps, one a line, on the real clock. The step `open` comes first.

import { createInterface } from "node:readline";
import { openLedger } from "run-terminal/ledger";
import { runStep } from "../../typescript/dist/esm/adapter/ledger.js";
import { answer } from "../../typescript/dist/esm/adapter/serve.js";

let ledger;

async function take(step) {
  if (step.do === "become") return process.setuid(step.user);
  if (step.do !== "open") return runStep(ledger, step);
  await ledger?.close();
  const options = {
    durable: step.durable ?? false,
    lockTimeoutMs: (step.lock_timeout ?? 60) * 1000,
  };
  ledger = await openLedger(step.target, { readOnly: step.read_only, ...options });
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await answer(take, JSON.parse(line))));
}
await ledger?.close();
