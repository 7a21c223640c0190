// The Node version of sender.py.

import assert from "node:assert/strict";
import { Supervisor, toMessages, toSse } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

async function store(target) {
  const ledger = await openLedger(target, { durable: false });
  const supervisor = new Supervisor({ ledger, keepEventsMs: 600_000 });
  const { output } = await supervisor.run(async (run) => {
    const pieces = supervisor.handle(run.runId).stream();
    for (let count = 0; count < 1000; count++) {
      run.emit("word ");
      await pieces.next();
    }
  });
  assert.equal(output, "word ".repeat(1000));
  await ledger.close();
}

async function secondsToRead(reading) {
  const began = process.cpuUsage();
  for await (const _ of reading);
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1e6;
}

function heapInUse() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

async function heldNearTheEnd(reading, pieces) {
  const before = heapInUse();
  let sent = 0;
  for await (const text of reading) {
    sent += text.split("word").length - 1;
    if (sent > 0.95 * pieces) return heapInUse() - before;
  }
}

async function send(pieces) {
  const figures = {};
  const handle = new Supervisor().start((run) => {
    for (let count = 0; count < Number(pieces); count++) run.emit("word ");
  });
  assert((await handle.outcome()).succeeded);
  for (const protocol of ["ai-sdk", "ag-ui", "events"]) {
    let [took, baseline] = [Infinity, Infinity];
    for (let round = 0; round < 3; round++) {
      took = Math.min(took, await secondsToRead(toSse(handle, protocol)));
      baseline = Math.min(baseline, await secondsToRead(handle.events()));
    }
    figures[protocol] = [took, baseline, await heldNearTheEnd(toSse(handle, protocol), pieces)];
  }
  console.log(JSON.stringify(figures));
}

async function show(turns) {
  const ledger = await openLedger(":memory:");
  const [supervisor, figures] = [new Supervisor({ ledger, keepEventsMs: 600_000 }), {}];
  const work = (run) => {
    run.message().toolCall("call", "look_up", {});
    run.toolResult("call", { output: "found" });
    for (let count = 0; count < 100; count++) run.emit("word ");
  };
  for (let turn = 0; turn < turns; turn++) await supervisor.run(work, { key: "chat", input: "Hi" });
  for (const protocol of ["ai-sdk", "ag-ui"]) {
    for (let round = 0; round < 5; round++) {
      const began = process.cpuUsage();
      assert(toMessages(await supervisor.history("chat"), protocol).length >= 2 * turns);
      const { user, system } = process.cpuUsage(began);
      figures[protocol] = Math.min(figures[protocol] ?? Infinity, (user + system) / 1e6);
    }
  }
  await ledger.close();
  console.log(JSON.stringify(figures));
}

await { store, send, show }[process.argv[2]](process.argv[3]);
