// The Node version of live_runs.py.

import assert from "node:assert/strict";
import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { inTurns, median } from "./measuring.mjs";

function heapBytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

async function stream(readers, tokens, size = 5, atTheEnd = () => {}) {
  const handle = new Supervisor().start(async (run) => {
    for (let token = 0; token < tokens; token++) {
      run.emit(Buffer.alloc(size, String(token)).toString());
      await nextTurn();
    }
    atTheEnd();
  });
  const read = async () => {
    let count = 0;
    for await (const _ of handle.stream()) count++;
    assert.equal(count, tokens);
  };
  await Promise.all(Array.from({ length: readers }, read));
}

async function megabytesHeld(readers) {
  let held = -heapBytes();
  await stream(readers, 1000, 10_000, () => {
    held += heapBytes();
  });
  return held / 1e6;
}

async function stopTree(size, childrenEach) {
  const supervisor = new Supervisor();
  let places = size;
  const work = (parent) => {
    for (let child = 0; child < childrenEach && places-- > 0; child++) {
      supervisor.start(work, { parent, graceMs: null });
    }
    return once(parent.signal, "abort");
  };
  const root = supervisor.start(work, { graceMs: null });
  await nextTurn();
  assert.equal(supervisor.openRuns.length, size + 1);
  const began = performance.now();
  await root.stop();
  await root.outcome();
  return performance.now() - began;
}

async function stop(size, childrenEach) {
  const times = [];
  while (times.length < 9) times.push(await stopTree(size, childrenEach));
  return median(times);
}

const streams = await inTurns([() => stream(100, 2000), () => stream(100, 200)], 5);
console.log(
  JSON.stringify({
    stream: streams.map((seconds) => seconds * 1000),
    memory: [await megabytesHeld(100), await megabytesHeld(1)],
    wide: [await stop(10_000, 10_000), await stop(1000, 1000)],
    deep: [await stop(10_000, 1), await stop(1000, 1)],
  }),
);
