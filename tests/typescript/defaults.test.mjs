// What only JavaScript can get wrong when it is given no options.

import assert from "node:assert/strict";
import { once } from "node:events";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { Agent } from "run-terminal/agent";
import { openLedger } from "run-terminal/ledger";

const MEGABYTE = "x".repeat(999_998); // Its JSON has two quotes more.
const logger = { warn() {} };

class OrderCancelledError extends Error {}

class Invoice {
  cents = 2500;
  due = new Date(0);
}

class Sealed {
  #cents = 2500;

  get cents() {
    return this.#cents;
  }
}

function withALedger(name, body) {
  test(name, async () => {
    const ledger = await openLedger(":memory:");
    try {
      await body(new Supervisor({ ledger, logger }), ledger);
    } finally {
      await ledger.close();
    }
  });
}

test("the work's own AbortController is no stop", async () => {
  const work = () => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), 1);
    return sleep(600_000, null, { signal: controller.signal });
  };
  assert.equal((await new Supervisor().run(work)).reason, "failed");
});

test("a caller's time limit is no stop", async () => {
  const work = (run) => sleep(600_000, null, { signal: run.signal });
  const outcome = await new Supervisor().run(work, { signal: AbortSignal.timeout(1) });
  assert.equal(outcome.reason, "hard_timeout");
});

test("an agent goes by names unless its supervisor is told to be strict", async () => {
  const handler = () => Promise.reject(new OrderCancelledError());
  const reasons = [];
  for (const supervisor of [new Supervisor({ logger }), new Supervisor({ strict: true })]) {
    const agent = new Agent({ handler, supervisor });
    reasons.push((await agent.run("Hi", { returnOutcome: true })).reason);
    reasons.push((await supervisor.run(handler)).reason);
  }
  assert.deepEqual(reasons, ["cancelled", "failed", "failed", "failed"]);
});

withALedger("an instance of a class is stored as its JSON", async (supervisor, ledger) => {
  const invoice = new Invoice();
  assert.equal((await supervisor.run(() => invoice, { runId: "a" })).output, invoice);
  const { output } = await ledger.outcome("a");
  assert.deepEqual(output, { cents: 2500, due: "1970-01-01T00:00:00.000Z" });
});

withALedger("a result without JSON fails where it is to be stored", async (supervisor, ledger) => {
  const cycle = [];
  cycle.push(cycle);
  const causes = { "type Map": new Map(), finite: [Number.NaN], bigint: 1n, circular: cycle };
  Object.assign(causes, { Date: { due: new Date(Number.NaN) }, Sealed: new Sealed() });
  for (const [cause, result] of Object.entries(causes)) {
    const outcome = await supervisor.run(() => ({ result }), { runId: cause });
    assert.deepEqual([outcome.reason, outcome.code], ["failed", "not_json"]);
    assert.match((await ledger.outcome(cause)).error, new RegExp(cause));
  }
});

withALedger("a handle stops only its own run", async (supervisor, ledger) => {
  await ledger.start("a", { key: "ann" });
  assert.equal(await supervisor.start(() => {}, { runId: "a", key: "bob" }).stop(), false);
  assert.deepEqual(await ledger.history("a"), []);
});

for (const ifBusy of ["supersede", "collect", "queue"]) {
  withALedger(`too many inputs are refused under ${ifBusy}`, async (withOne) => {
    for (const supervisor of [withOne, new Supervisor()]) {
      const options = { key: "chat", input: MEGABYTE, ifBusy, delayMs: 600_000 };
      const submit = (runId) =>
        supervisor.submit((run) => once(run.signal, "abort"), { runId, ...options });
      let last;
      for (let number = 0; number < 32; number++) last = await submit(String(number));
      await assert.rejects(submit("one more"), { code: "too_many_inputs", field: "key" });
      assert.equal((await submit("31")).isNew, false);
      assert.equal(await last.stop(), true);
      await supervisor.stop({ key: "chat" });
      await last.outcome();
      assert.equal((await submit("one more")).isNew, true);
      await supervisor.drain();
    }
  });
}
