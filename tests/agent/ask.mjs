// The Node version of ask.py.

import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { Agent } from "run-terminal/agent";
import { ManualClock } from "run-terminal/testing";

const [action, ...prompts] = process.argv.slice(2);
const clock = new ManualClock();
const supervisor = new Supervisor({ clock });
const agent = new Agent({ instructions: "Be brief", supervisor });
const limits = { timeout: { timeoutMs: 30 }, idle_timeout: { idleTimeoutMs: 30 } }[action];
for (const prompt of prompts) {
  const asked = agent.run(prompt, { returnOutcome: true, runId: "a", graceMs: null, ...limits });
  if (action !== "nothing") {
    const handle = supervisor.handle("a");
    await handle.stream().next();
    if (action === "stop") await handle.stop();
    while (supervisor.openRuns.length > 0) await clock.advance(10).then(() => sleep(30));
  }
  console.log(JSON.stringify(await asked));
}
process.stdin.resume(); // Stays alive, so that exiting closes no connection.
