// The TypeScript supervisor and Agent, with real timers and real AbortSignals.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createRequire } from "node:module";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { RunOutcome, Supervisor } from "run-terminal";
import { Agent } from "run-terminal/agent";

const forever = (run) => once(run.signal, "abort");

test("the caller's signal is a stop, and its text is the detail", async () => {
  const caller = new AbortController();
  const running = new Supervisor().run(forever, { signal: caller.signal });
  caller.abort("tab closed");
  const { reason, terminal } = await running;
  assert.deepEqual([reason, terminal.detail], ["cancelled", "tab closed"]);
});

test("with a signal that is already aborted, the work never begins", async () => {
  let began = false;
  const work = () => {
    began = true;
  };
  const outcome = await new Supervisor().run(work, { signal: AbortSignal.abort() });
  assert.deepEqual([outcome.reason, began], ["cancelled", false]);
});

test("a limit past setTimeout's range neither fires early nor overflows it", async () => {
  const warnings = [];
  const note = ({ name }) => warnings.push(name);
  process.on("warning", note);
  const limits = { timeoutMs: 2 ** 32, idleTimeoutMs: 2 ** 31 + 60_000 };
  const outcome = await new Supervisor().run(() => sleep(20, "done"), limits);
  process.off("warning", note);
  assert.deepEqual([outcome.output, warnings.includes("TimeoutOverflowWarning")], ["done", false]);
});

test("the wall clock does not matter", async () => {
  const { now } = Date;
  let days = 0;
  Date.now = () => now() + days * 86_400_000;
  // A second copy, loaded only now, since the first could have taken hold of the real `Date.now`.
  const { Supervisor } = createRequire(import.meta.url)("run-terminal");
  const sourceAfter = async (jump, workMs, idleTimeoutMs) => {
    const work = ({ signal }) => {
      days += jump;
      return sleep(workMs, "done", { signal });
    };
    const outcome = await new Supervisor().run(work, { timeoutMs: 3_600_000, idleTimeoutMs });
    return outcome.terminal.source;
  };
  const sources = [await sourceAfter(1, 20, 3_600_000), await sourceAfter(-1, 30_000, 100)];
  Date.now = now;
  assert.deepEqual(sources, ["completion", "idle"]);
});

test("abandoned work may reject later without harm", async () => {
  let reject;
  const work = () =>
    new Promise((_, fail) => {
      reject = fail;
    });
  const outcome = await new Supervisor().run(work, { timeoutMs: 1, graceMs: 1 });
  reject(new Error("late"));
  await sleep(1);
  assert.equal(outcome.reason, "hard_timeout");
});

test("throwing undefined, or yielding, is no success", async () => {
  const supervisor = new Supervisor();
  assert.equal((await supervisor.run(() => Promise.reject())).reason, "failed");
  assert.match((await supervisor.run(async function* () {})).error, /generator/);
});

test("a classify hook may decline, and one that breaks only fails its run", async () => {
  const work = () => Promise.reject(Object.assign(new Error("gone"), { name: "AbortError" }));
  const outcomeWith = (classify) => new Supervisor({ strict: false }).run(work, { classify });
  assert.equal((await outcomeWith(() => false)).reason, "cancelled");
  for (const broken of [() => ({ reason: "timeout" }), () => "ok", () => Promise.reject()]) {
    assert.match((await outcomeWith(broken)).error, /^gone \(and classify failed: /);
  }
});

test("a misspelt option or an endless duration is refused", async () => {
  const supervisor = new Supervisor();
  await assert.rejects(supervisor.run(forever, { timeout: 30 }), /timeoutMs.*got "timeout"/);
  await assert.rejects(supervisor.run(forever, { timeoutMs: Infinity }), {
    code: "invalid_duration",
  });
  await assert.rejects(supervisor.run(forever, { signal: new AbortController() }), /AbortSignal/);
  assert.throws(() => new Agent({ baseURL: "http://127.0.0.1" }), /baseUrl/);
  assert.throws(() => new Supervisor(Promise.resolve()), /await openLedger/);
});

test("an Agent returns text, or throws what ended its run", async () => {
  assert.equal(await new Agent({ handler: (prompt) => prompt }).astart("Hi"), "Hi");
  const own = new RangeError("mine");
  await assert.rejects(new Agent({ handler: () => Promise.reject(own) }).run("Hi"), own);
  const cause = Object.assign(new Error("mine"), { name: "TurnSuperseded" });
  await assert.rejects(new Agent({ handler: () => Promise.reject(cause) }).run("Hi"), {
    name: "AgentCancelledError",
    cause,
  });
  const slow = new Agent({ handler: (_, run) => forever(run) });
  const error = await slow.run("Hi", { timeoutMs: 1 }).catch((thrown) => thrown);
  assert.deepEqual(
    [error.outcome.reason, RunOutcome.fromException(error).reason],
    ["hard_timeout", "failed"],
  );
});
