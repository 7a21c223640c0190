// One ledger object under concurrent tasks. LEDGER names an empty store.

import assert from "node:assert/strict";
import test from "node:test";
import { RunTerminal } from "run-terminal";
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
