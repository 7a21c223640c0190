// The Node version of chatter.py.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";
import { median } from "./measuring.mjs";

const [MESSAGE, ANSWER] = ["word ".repeat(20), "word ".repeat(100)];
const [HISTORY, LAST_TURNS] = [20, 9];
const [target, job] = process.argv.slice(2);
const numbers = process.argv.slice(4).map(Number);
const ledger = await openLedger(target);
const isAboutOwners = /waiting|working/.test(job);
const leaseMs = 1000 * (isAboutOwners ? numbers[1] : 30);
const supervisor = new Supervisor({ ledger, leaseMs, ledgerTimeoutMs: 60_000 });

const many = (length, call) => Promise.all(Array.from({ length }, (_, at) => call(at)));

async function reply(run) {
  await run.history();
  run.message().toolCall("call", "look_up", MESSAGE);
  await run.remember({ call: MESSAGE });
  await run.tool("call", () => {
    run.toolResult("call", { output: MESSAGE });
    return run.remember({ result: MESSAGE });
  });
  run.emit(ANSWER);
  await run.remember({ answer: ANSWER });
}

const earlierReply = (run) =>
  run.remember({ call: MESSAGE }, { result: MESSAGE }, { answer: ANSWER });

async function turn(name, key) {
  const began = performance.now();
  assert((await (await supervisor.submit(name, { key, input: MESSAGE })).outcome()).succeeded);
  return performance.now() - began;
}

async function turns(callers, seconds) {
  const keys = await many(callers, async () => {
    const key = randomUUID();
    for (let at = 0; at < HISTORY; at++) await turn("earlier", key);
    return key;
  });
  const began = performance.now();
  let done = 0;
  await many(callers, async (at) => {
    for (; performance.now() < began + 1000 * seconds; done++) await turn("reply", keys[at]);
  });
  return (1000 * done) / (performance.now() - began);
}

async function history(length) {
  const times = [];
  while (times.length < length) times.push(await turn("reply", "chat"));
  return median(times.slice(-LAST_TURNS));
}

async function delays(samples) {
  const [tools, pieces] = [[], []];
  supervisor.register("work", async (run) => {
    await run.remember("a call");
    for (let number = 0; number < samples; number++) {
      await sleep(3);
      const began = performance.now();
      await run.tool(`call-${number}`, () => run.toolResult(`call-${number}`));
      tools.push(performance.now() - began);
      await sleep(3);
      run.emit(String(performance.now()));
    }
  });
  for await (const piece of (await supervisor.submit("work")).stream())
    pieces.push(performance.now() - Number(piece));
  return [tools, pieces].map((each) => each.sort((a, b) => a - b)[Math.floor(0.99 * samples)]);
}

async function changeOwners(runs) {
  let begun = 0;
  async function untilAllAreHere() {
    while ((job.endsWith("waiting") ? supervisor.openRuns.length : begun) < runs) await sleep(2);
  }
  supervisor.register("work", (run) => {
    begun++;
    return once(run.signal, "abort").then(() => {});
  });
  if (job.startsWith("take")) {
    console.log("ready");
    await untilAllAreHere();
    console.log(Number(process.hrtime.bigint()) / 1e9); // The clock of Python's time.monotonic
  } else {
    const delayMs = job === "waiting" ? 600_000 : 0;
    await many(runs, (at) => supervisor.submit("work", { key: String(at), delayMs }));
    await untilAllAreHere();
    console.log("ready");
  }
  await once(process.stdin.resume(), "end");
}

supervisor.register("reply", reply);
supervisor.register("earlier", earlierReply);
if (isAboutOwners) await changeOwners(numbers[0]);
else console.log(JSON.stringify(await { turns, history, delays }[job](...numbers)));
await supervisor.drain({ waitMs: 30_000 });
await ledger.close();
