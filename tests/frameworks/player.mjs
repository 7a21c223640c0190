// The Node version of player.py.

import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { RunFailedError, Supervisor } from "run-terminal";
import { ManualClock } from "run-terminal/testing";

const IDLE = 30_000;
const begun = [];

class WatchedClock extends ManualClock {
  onReading = () => {};

  now() {
    this.onReading();
    return super.now();
  }
}

class Play {
  clock = new WatchedClock();
  result = null;
  hasEnded = false;

  constructor(answer, memory, { cue, again, token_budget, ...given }) {
    Object.assign(this, { answer, cue, again, tokenBudget: token_budget });
    const actions = {
      quick() {},
      refund() {},
      slow: () => this.takeLong(),
      broken: () => Promise.reject(new RangeError("id")),
      stopping: () => this.handle.stop().then(() => sleep(50)),
    };
    const tools = Object.entries(actions).map(([name, action]) => [name, tool(name, action)]);
    this.setting = { accept: [], memory, tools: Object.fromEntries(tools), ...given };
  }

  async work(run) {
    const answer = () => this.answer({ ...this.setting, run });
    const again = (error) => {
      if (this.again && error instanceof RunFailedError) return answer();
      throw error;
    };
    this.result = (await answer().catch(again)) ?? null;
  }

  async alone() {
    const error = await this.work().catch(String);
    return { result: this.result, error: error ?? null };
  }

  async followed() {
    const limits = { timeoutMs: 500 * IDLE, idleTimeoutMs: IDLE, tokenBudget: this.tokenBudget };
    const supervisor = new Supervisor({ clock: this.clock });
    this.handle = supervisor.start((run) => this.work(run), { graceMs: null, ...limits });
    const ended = this.handle.outcome().finally(() => {
      this.hasEnded = true;
    });
    const cues = { pace: () => this.pace(), "idle at the stall": () => this.idleAtTheStall() };
    cues[this.cue]?.().catch(() => {}); // The provider may close first.
    const events = [];
    for await (const event of this.handle.events()) {
      events.push(event);
      await this.heed(event.type);
    }
    const outcome = await ended;
    const extras = { retryable: outcome.retryable, idle_periods: this.clock.now() / IDLE };
    return { ...outcome.toDict(), ...extras, events, result: this.result };
  }

  heed(type) {
    const cues = {
      "stop at text": ["text", () => this.handle.stop()],
      "idle at text": ["text", () => this.idle()],
      "go on at text": ["text", () => this.tell("go_on")],
      "take long at a tool call": [
        "tool_call",
        () => this.takeLong().then(() => this.tell("go_on")),
      ],
    };
    const [awaited, act] = cues[this.cue] ?? [];
    return type === awaited && act();
  }

  async pace() {
    await this.tell("stalled");
    while (!this.hasEnded) {
      await this.clock.advance(IDLE / 4);
      const wasRead = new Promise((resolve) => {
        this.clock.onReading = resolve;
      });
      await this.tell("go_on");
      await wasRead;
    }
  }

  async idle() {
    while (!this.hasEnded) {
      await this.clock.advance(IDLE / 10);
      await sleep(3);
    }
  }

  async idleAtTheStall() {
    await this.tell("stalled");
    await this.idle();
  }

  async tell(path) {
    await (await fetch(`${this.setting.url}/${path}`)).text();
  }

  takeLong() {
    return this.clock.advance(100 * IDLE);
  }
}

function tool(name, action) {
  return async ({ cents }) => {
    begun.push(`${name} ${cents}`);
    await action();
    return "a tool's result";
  };
}

async function play({ module, alone, then: goesOn, ...given }) {
  const [{ answer }, memory] = [await import(`./integrations/${module}`), {}];
  const once = (more) =>
    new Play(answer, memory, { ...given, ...more })[alone ? "alone" : "followed"]();
  if ("grants" in given) {
    const { requests, events } = await once();
    begun.length = 0;
    return { ...(await once({ requests })), earlier_events: events };
  }
  if (!goesOn) return once();
  await once();
  begun.length = 0;
  return once({ prompt: "Go on", cue: null });
}

globalThis.AI_SDK_LOG_WARNINGS = false;
console.log = console.info = console.error; // Some frameworks print.
for await (const line of createInterface({ input: process.stdin })) {
  const report = await play(JSON.parse(line));
  process.stdout.write(`${JSON.stringify({ ...report, tools: begun })}\n`);
  begun.length = 0;
}
