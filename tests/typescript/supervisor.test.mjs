// The TypeScript supervisor and Agent, with real timers and real AbortSignals.

import assert from "node:assert/strict";
import { once } from "node:events";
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

test("neither a budget past setTimeout's range nor the wall clock fires early", async () => {
  const { now } = Date;
  const work = () => {
    Date.now = () => now() + 2 ** 40;
    return sleep(20, "done");
  };
  const outcome = await new Supervisor().run(work, { timeoutMs: 2 ** 32, idleTimeoutMs: 2 ** 31 });
  Date.now = now;
  assert.equal(outcome.output, "done");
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
  const outcomeWith = (classify) => new Supervisor().run(work, { classify });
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
