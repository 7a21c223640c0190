// A Node worker. It takes one order a line, and reports one event a line.

import { once } from "node:events";
import { createInterface } from "node:readline";
import { Supervisor } from "run-terminal";
import { Agent } from "run-terminal/agent";
import { openLedger } from "run-terminal/ledger";

const report = (runId, event) => console.log(JSON.stringify({ run_id: runId, event }));

// Stands in for a provider that goes quiet, and whose connection then breaks.
async function pretendModel(prompt, run) {
  run.emit("Let me see");
  report(run.runId, "streaming");
  if (prompt === "fail") {
    // Fail just after the stop is stored, without having been told of it.
    while (!(await ledger.get(run.runId)).terminal);
  } else {
    await once(run.signal, "abort");
  }
  throw new Error("connection reset");
}

async function serve({ prompt, run_id: runId, key, idle_timeout: idleSeconds }) {
  const idleTimeoutMs = idleSeconds && idleSeconds * 1000;
  const outcome = await agent.run(prompt, { runId, key, idleTimeoutMs, returnOutcome: true });
  report(runId, `${outcome.reason}, with '${outcome.output}'`);
}

const ledger = await openLedger(process.argv[2]);
const supervisor = new Supervisor({ ledger, leaseMs: 3000 });
const agent = new Agent({ handler: pretendModel, supervisor });

for await (const line of createInterface({ input: process.stdin })) serve(JSON.parse(line));
await supervisor.drain();
await ledger.close();
