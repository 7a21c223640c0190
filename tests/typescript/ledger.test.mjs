// One ledger object under concurrent tasks. LEDGER names an empty store.

import assert from "node:assert/strict";
import { once } from "node:events";
import test from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { RunTerminal, Supervisor, toResponse } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

test("concurrent calls neither interleave nor suffer from each other's failures", async () => {
  const ledger = await openLedger(process.env.LEDGER, { durable: false });
  const failure = new RunTerminal({ kind: "failed", source: "provider" });
  const calls = Array.from({ length: 400 }, (_, turn) => [
    ledger.start(String(turn % 200), { key: "chat" }),
    ledger.observe("shared", failure),
  ]);
  const results = await Promise.allSettled(calls.flat());
  assert.equal(results.filter(({ reason }) => reason?.code === "already_started").length, 200);
  assert.equal((await ledger.history("shared")).length, 400);
  assert.deepEqual(await ledger.counts({ key: "chat" }), [
    ["cancelled", "superseded", 199],
    [null, null, 1],
  ]);
  assert.deepEqual(
    (await ledger.runs({ status: "running", limit: 1 })).map((run) => run.runId),
    ["199"],
  );
  await ledger.close();
  await assert.rejects(ledger.get("shared"), { code: "closed" });
});

test("a call written for Python is refused, not half understood", async () => {
  const [unknown, positional] = [{ code: "unknown_option" }, { code: "not_an_object" }];
  await assert.rejects(openLedger(":memory:", { read_only: true }), unknown);
  const ledger = await openLedger(":memory:");
  await assert.rejects(ledger.start("a", { lease: 30 }), unknown);
  await assert.rejects(ledger.start("a", "chat"), positional);
  await assert.rejects(ledger.stop("chat", "user /stop"), positional);
  await assert.rejects(ledger.runs("cancelled"), positional);
  assert.deepEqual(await ledger.runs(), []);
  await ledger.close();
});

test("a drain returns while callers keep coming", async () => {
  const ledger = await openLedger(":memory:");
  const supervisor = new Supervisor({ ledger, ledgerTimeoutMs: 600_000 });
  let isDrained = false;
  const caller = async () => {
    for (let turn = 0; turn < 1000 && !isDrained; turn++) await supervisor.run(() => "Hi");
    return isDrained;
  };
  const callers = Promise.all([caller(), caller()]);
  await supervisor.drain();
  isDrained = true;
  assert.deepEqual(await callers, [true, true]);
  await ledger.close();
});

test("an import that reads its own ledger is refused, and other calls only wait", async () => {
  const ledger = await openLedger(":memory:");
  await ledger.start("a");
  const importing = ledger.importRows(ledger.exportRows());
  const meanwhile = ledger.get("a");
  await assert.rejects(importing, /within one of its own calls/);
  assert.equal((await meanwhile).runId, "a");
  await ledger.close();
});

test("wait and deliver end when their signals abort, and what was sent is acknowledged", async () => {
  const ledger = await openLedger(":memory:");
  const [supervisor, controller] = [
    new Supervisor({ ledger, logger: { warn() {} } }),
    new AbortController(),
  ];
  const { signal } = controller;
  const waiting = assert.rejects(supervisor.wait("never", { signal }), { name: "AbortError" });
  await supervisor.run(() => "Hi", { runId: "a", deliver: true });
  await supervisor.deliver(() => controller.abort(), { signal });
  await waiting;
  assert.equal((await ledger.get("a")).delivery, "delivered");
  const ends = [supervisor.wait("never"), supervisor.deliver(() => {})];
  const refusals = ends.map((end) => assert.rejects(end, { code: "closed" }));
  await ledger.close();
  await Promise.all(refusals);
});

test("a failed delivery keeps the cause of its error", async () => {
  const ledger = await openLedger(":memory:");
  const supervisor = new Supervisor({ ledger, logger: { warn() {} } });
  await supervisor.run(() => "Hi", { runId: "a", deliver: true });
  await supervisor.drain();
  const cause = new Error("ECONNREFUSED");
  await supervisor.deliver(() => Promise.reject(new TypeError("fetch failed", { cause })));
  const { deliveryError } = await ledger.get("a");
  assert.equal(deliveryError, "TypeError: fetch failed (Error: ECONNREFUSED)");
  await ledger.close();
});

test("a limit is a count", async () => {
  const ledger = await openLedger(":memory:");
  await ledger.start("a");
  for (const limit of [-1, NaN, 1.5, -Infinity, "1", true]) {
    await assert.rejects(ledger.runs({ limit }), { code: "invalid_count", field: "limit" });
  }
  const count = async (limit) => (await ledger.runs({ limit })).length;
  assert.deepEqual(await Promise.all([0, 1, Infinity].map(count)), [0, 1, 1]);
  await ledger.close();
});

test("a signal ends a read that is waiting, here or through the ledger", async () => {
  const ledger = await openLedger(":memory:");
  const owner = new Supervisor({ ledger, keepEventsMs: 600_000 });
  const own = owner.start((run) => Promise.all([run.emit("a"), once(run.signal, "abort")]));
  await own.events().next();
  for (const handle of [own, await new Supervisor({ ledger }).attach(own.runId)]) {
    for (const read of ["events", "stream"]) {
      const leaving = new AbortController();
      const waiting = handle[read]({ after: 1, signal: leaving.signal }).next();
      await nextTurn();
      leaving.abort(new Error("gone"));
      await assert.rejects(waiting, { message: "gone" });
    }
  }
  assert.equal(await own.stop(), true);
  await owner.drain();
  await ledger.close();
});

test("a stop through the handle of a pruned run leaves nothing", async () => {
  const ledger = await openLedger(":memory:");
  const supervisor = new Supervisor({ ledger });
  await supervisor.run(() => "done", { runId: "a" });
  const handle = await supervisor.attach("a");
  await ledger.prune(new Date("9999-01-01"));
  assert.deepEqual([await handle.stop(), await ledger.get("a")], [false, null]);
  await ledger.close();
});

test("only an earlier run of the same key is joined to a stream", async () => {
  const done = new RunTerminal({ kind: "ok", source: "completion" });
  for (const key of ["ann", "bob", undefined]) {
    const [before, ledger] = [await openLedger(":memory:"), await openLedger(":memory:")];
    await before.start("paused", { key: "ann" });
    await before.finish("paused", done, { code: "input_required" });
    await before.start("resumed", { key: "ann", resumes: "paused" });
    await before.finish("resumed", done);
    // As after a prune by an earlier release, the id is free for anyone.
    for await (const row of before.exportRows()) {
      if (row.run_id === "resumed") await ledger.importRows([row]);
    }
    await ledger.start("paused", { key });
    await ledger.finish("paused", done, { output: "Earlier words" });
    const handle = await new Supervisor({ ledger }).attach("resumed");
    const text = await toResponse(handle, "ai-sdk", { ledger }).text();
    await Promise.all([before.close(), ledger.close()]);
    assert.equal(text.includes("Earlier words"), key === "ann");
  }
});

test("on Cloudflare Workers, openLedger says why it cannot work", async () => {
  const usual = Object.getOwnPropertyDescriptor(globalThis, "navigator");
  const value = { userAgent: "Cloudflare-Workers" };
  Object.defineProperty(globalThis, "navigator", { value, configurable: true });
  try {
    for (const target of [":memory:", "postgresql://ann:secret@127.0.0.1:1/runs"]) {
      await assert.rejects(openLedger(target), { code: "missing_driver", message: /^Cloudflare/ });
    }
  } finally {
    delete globalThis.navigator;
    if (usual) Object.defineProperty(globalThis, "navigator", usual);
  }
});
