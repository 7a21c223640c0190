// Every run gets its answer, whatever the program around the supervisor does.

import assert from "node:assert/strict";
import test from "node:test";
import { Supervisor } from "run-terminal";

test("output that is too much fails its run, also past the longest string", async () => {
  const piece = "x".repeat(2 ** 20);
  const flood = (run) => {
    for (let count = 0; count < 1100; count++) run.emit(piece);
  };
  for (const [outputLimit, kept] of [
    [undefined, 95],
    [2 ** 31 - 1, 0],
  ]) {
    const { code, output = "" } = await new Supervisor().run(flood, { outputLimit });
    assert.deepEqual([code, output.length / 2 ** 20], ["output_limit", kept]);
  }
});

test("a logger that rejects costs no run, and its line goes to the console", async () => {
  const { warn } = console;
  const printed = new Promise((resolve) => {
    console.warn = resolve;
  });
  const logger = { warn: () => Promise.reject(new Error("the log server is down")) };
  const supervisor = new Supervisor({ logger, onEnd: () => Promise.reject(new Error("oops")) });
  assert.equal((await supervisor.run(() => "Hi")).output, "Hi");
  assert.match(await printed, /its onEnd callback failed/);
  console.warn = warn;
});
