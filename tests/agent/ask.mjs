// The twin of ask.py.

import { Supervisor } from "run-terminal";
import { Agent } from "run-terminal/agent";

const [action, ...prompts] = process.argv.slice(2);
let firstTokenAt;

class Watching extends Supervisor {
  run(work, options) {
    return super.run((run) => {
      const keep = run.emit.bind(run);
      run.emit = (text) => {
        keep(text);
        firstTokenAt ??= performance.now();
        if (action === "stop") this.stop(run.runId);
      };
      return work(run);
    }, options);
  }
}

const clock = {
  now: () => (firstTokenAt ? performance.now() - firstTokenAt : 0),
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};
const agent = new Agent({ instructions: "Be brief", supervisor: new Watching({ clock }) });
const limits = { timeout: { timeoutMs: 100 }, idle_timeout: { idleTimeoutMs: 100 } }[action];
for (const prompt of prompts) {
  console.log(
    JSON.stringify(await agent.run(prompt, { returnOutcome: true, graceMs: null, ...limits })),
  );
}
process.stdin.resume(); // Stays alive, so that exiting closes no connection.
