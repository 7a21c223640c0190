// Handles, children, callbacks and endings, with JavaScript's own errors and async contexts.

import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import test from "node:test";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { RunFailedError, Supervisor } from "run-terminal";
import { Agent } from "run-terminal/agent";

const forever = (run) => once(run.signal, "abort");
const outcomeOf = (work) => new Supervisor().run(work, { timeoutMs: 600_000 });

test("the signal's reason says which signal ended the run", async () => {
  const work = (run) => forever(run).then(() => run.signal.throwIfAborted());
  const { reason, exception } = await new Supervisor().run(work, { timeoutMs: 1, graceMs: null });
  assert.deepEqual(
    [reason, exception.name, exception.terminal.source, exception.message],
    ["hard_timeout", "AbortError", "run_budget", "the run was stopped by timeout/run_budget"],
  );
});

test("a tool's own timeout is a failure", async () => {
  const tool = () => sleep(600_000, "late", { signal: AbortSignal.timeout(1) });
  assert.equal((await outcomeOf(tool)).reason, "failed");
});

test("where clients keep a status", async () => {
  const statuses = [{ code: 10 }, { code: "57P01" }, { statusCode: 409 }, { sqlState: "70100" }];
  for (const status of [...statuses, { response: { status: 409 } }]) {
    const error = Object.assign(new Error(), { name: "Aborted" }, status);
    assert.equal((await outcomeOf(() => Promise.reject(error))).reason, "failed");
  }
});

test("Promise.any gives its members' messages", async () => {
  const tools = ["no city", "no date"].map((text) => Promise.reject(new RangeError(text)));
  const { error, code } = await outcomeOf(() => Promise.any(tools));
  assert.deepEqual([error, code], ["no city; no date", "RangeError"]);
});

test("the exception is kept, but never shown or serialized", async () => {
  const error = new RunFailedError("token=hunter22", { code: "quota" });
  const outcome = await outcomeOf(() => Promise.reject(error));
  assert.deepEqual([outcome.exception, outcome.code], [error, "quota"]);
  assert.doesNotMatch(inspect(outcome) + JSON.stringify(outcome), /hunter22/);
});

test("start returns before the work begins, and its handle stops only its own run", async () => {
  const supervisor = new Supervisor();
  const first = supervisor.start(() => first.runId, { runId: "a" });
  assert.equal((await first.outcome()).output, "a");
  const second = supervisor.start(forever, { runId: "a" });
  assert.equal(await first.stop(), false);
  assert.equal(await supervisor.handle("a").stop({ detail: "enough" }), true);
  assert.equal((await second.outcome()).terminal.detail, "enough");
  assert.equal(supervisor.handle("a"), undefined);
});

test("queued work and onEnd see their own caller's context", async () => {
  const user = new AsyncLocalStorage();
  const seen = [];
  const note = () => void seen.push(user.getStore());
  const supervisor = new Supervisor({ onEnd: note });
  const turn = () => supervisor.run(note, { key: "chat", ifBusy: "queue" });
  await Promise.all([user.run("ada", turn), user.run("bob", turn)]);
  assert.deepEqual(seen, ["ada", "ada", "bob", "bob"]);
});

test("a chain deeper than the stack is stopped from its root, and ends from its tip", async () => {
  const ended = [];
  const supervisor = new Supervisor({ onEnd: (outcome) => ended.push(outcome) });
  let depth = 0;
  const descend = (parent) =>
    ++depth === 20_000
      ? supervisor.stop("root", { detail: "enough" })
      : supervisor.run(descend, { parent, signal: parent.signal, graceMs: null });
  await supervisor.run(descend, { runId: "root", graceMs: null });
  assert.equal(ended.filter(({ terminal }) => terminal.detail === "enough").length, 20_000);
  assert.equal(ended.at(-1).runId, "root");
});

test("async callbacks are awaited", async () => {
  const events = [];
  const note = (event) => nextTurn().then(() => events.push(event));
  const supervisor = new Supervisor({ onEnd: ({ reason }) => note(reason) });
  const work = (run) => {
    run.onStop(() => note("cancelled remotely"));
    return supervisor.stop(run.runId);
  };
  await supervisor.run(work, { graceMs: null });
  assert.deepEqual(events, ["cancelled remotely"]);
  await supervisor.drain();
  assert.deepEqual(events, ["cancelled remotely", "cancelled"]);
});

test("an error in onEnd goes to the logger, or else to the console", async () => {
  const lines = [];
  const onEnd = () => Promise.reject(new Error("one\ntoken=hunter22"));
  const { warn } = console;
  console.warn = (line) => lines.push(line);
  for (const logger of [{ warn: (line) => lines.push(line) }, undefined]) {
    const supervisor = new Supervisor({ onEnd, logger });
    assert.equal((await supervisor.run(() => "Hi", { runId: "a" })).succeeded, true);
    await supervisor.drain();
  }
  console.warn = warn;
  const line = 'run "a": its onEnd callback failed: "Error: one\\ntoken=[REDACTED]"';
  assert.deepEqual(lines, [line, `run-terminal: ${line}`]);
});

test("a mistake says what to write", async () => {
  const supervisor = new Supervisor();
  const start = (options) => () => supervisor.start(() => {}, options);
  assert.throws(start({ if_busy: "queue" }), /ifBusy, .* got "if_busy"/);
  assert.throws(start({ key: "a", ifBusy: "takeOver" }), /one of supersede, take_over/);
  assert.throws(start({ ifBusy: "queue" }), /a key for `ifBusy`/);
  assert.throws(start({ parent: start()() }), /the `run` that the work is given/);
  assert.throws(() => start()().stream({ after: "3" }), /a whole number/);
  assert.throws(() => start()().stream(3), /expected an object with after, signal, got 3/);
  assert.throws(() => new Supervisor({ onEnd: "log" }), /a function that takes the outcome/);
  assert.throws(() => new Supervisor({ logger: console.warn }), /a `warn` method/);
  await assert.rejects(supervisor.drain({ wait: 25 }), /waitMs, got "wait"/);
  await assert.rejects(supervisor.drain(25), /expected an object with waitMs, got 25/);
  assert.match((await outcomeOf((run) => run.paused(nextTurn()))).error, /run.paused\(\(\) =>/);
  assert.match((await outcomeOf((run) => run.onStop())).error, /called as callback\(\)/);
});

test("drain can be given to a signal's listener as it is", async () => {
  const supervisor = new Supervisor();
  const handle = supervisor.start(forever);
  await supervisor.drain("SIGTERM", 15);
  assert.equal((await handle.outcome()).reason, "aborted");
});

test("a stop that takes a key for an id is logged", async () => {
  const lines = [];
  const supervisor = new Supervisor({ logger: { warn: (line) => lines.push(line) } });
  supervisor.start(forever, { key: "chat" });
  assert.equal(await supervisor.stop("chat"), false);
  assert.match(lines.join(), /is a key here/);
  await supervisor.drain();
});

test("an Agent's run with a limit lifts the timeouts of Node's fetch", async () => {
  const [slot, sent] = [Symbol.for("undici.globalDispatcher.1"), []];
  await fetch("data:,"); // This loads fetch, which fills the slot.
  const real = globalThis[slot];
  real.dispatch = ({ headersTimeout, bodyTimeout }) => {
    sent.push([headersTimeout, bodyTimeout]);
    throw new Error("nothing is sent");
  };
  const agent = new Agent({ baseUrl: "http://127.0.0.1:8/v1", apiKey: "none" });
  await agent.run("Hi", { timeoutMs: 3_600_000, returnOutcome: true });
  delete real.dispatch;
  assert.deepEqual(sent, [[0, 0]]);
});
