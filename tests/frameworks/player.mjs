// The twin of player.py.

import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { INTEGRATIONS } from "./integrations.mjs";

const IDLE = 20;
const begun = [];
const report = (fields) => console.log(JSON.stringify(fields));
globalThis.AI_SDK_LOG_WARNINGS = false;

async function play({ integration, dialect, url, prompt, stop }) {
  let [time, result] = [0, null];
  const after = (delayMs, callback) => clearTimeout.bind(null, setTimeout(callback, delayMs));
  const supervisor = new Supervisor({ clock: { now: () => time, after } });
  const waits = [];

  function takeLong() {
    time += 100 * IDLE;
    return sleep(3 * IDLE); // The timer looks at the clock meanwhile.
  }

  const actions = {
    quick() {},
    again() {},
    pay() {},
    slow: takeLong,
    broken: () => Promise.reject(new RangeError("id")),
    stopping: () => handle.stop().then(() => sleep(3 * IDLE)),
  };
  for (const [name, action] of Object.entries(actions)) {
    actions[name] = async () => {
      begun.push(name);
      await action();
      return "a tool's result";
    };
  }

  async function work(run) {
    const [touch, paused] = [run.touch.bind(run), run.paused.bind(run)];
    run.touch = () => {
      if (prompt === "think") time += IDLE / 2;
      touch();
    };
    run.paused = (wait) => {
      if (prompt === "hosted") waits.push(takeLong().then(() => report({ go_on: true })));
      return paused(wait);
    };
    result = await INTEGRATIONS[integration](run, url, dialect, prompt, actions);
  }

  const handle = supervisor.start(work, {
    timeoutMs: 500 * IDLE,
    idleTimeoutMs: IDLE,
    graceMs: null,
  });
  for await (const _ of handle.stream()) {
    if (stop) await handle.stop();
    while (prompt.startsWith("stall") && supervisor.openRuns.length > 0 && !stop) {
      time += IDLE / 10;
      await sleep(IDLE / 10);
    }
  }
  const outcome = await handle.outcome();
  await Promise.all(waits);
  const extras = { retryable: outcome.retryable, idle_periods: time / IDLE, tools: begun, result };
  return { ...outcome.toDict(), ...extras };
}

for await (const line of createInterface({ input: process.stdin })) {
  report(await play(JSON.parse(line)));
  begun.length = 0;
}
