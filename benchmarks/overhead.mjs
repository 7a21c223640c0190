// What the TypeScript supervisor adds to a run and to a token.

import { Supervisor } from "run-terminal";
import { inTurns } from "./measuring.mjs";

const RUNS = 5000;
const supervisor = new Supervisor();
const noOp = async () => "done";

async function byHand() {
  const controller = new AbortController();
  let timer;
  const expired = new Promise((_, reject) => {
    timer = setTimeout(() => {
      controller.abort();
      reject(new Error("timed out"));
    }, 30_000);
  });
  try {
    return await Promise.race([noOp(controller.signal), expired]);
  } finally {
    clearTimeout(timer);
  }
}

const repeated = (call) => async () => {
  for (let run = 0; run < RUNS; run++) await call();
};

const stream = (tokens) => () =>
  supervisor.run(
    (run) => {
      for (let token = 0; token < tokens; token++) run.emit("word ");
    },
    { timeoutMs: 60_000, idleTimeoutMs: 30_000 },
  );

const supervised = () => supervisor.run((run) => noOp(run.signal), { timeoutMs: 30_000 });
const noOpTimes = await inTurns([repeated(supervised), repeated(byHand)], 21);
const emitTimes = await inTurns([stream(1_000_000), stream(100_000)], 9);

let timers = 0;
globalThis.setTimeout = new Proxy(setTimeout, {
  apply(original, _, given) {
    timers++;
    return original(...given);
  },
});
await stream(1_000_000)();

console.log(
  JSON.stringify({
    no_op: noOpTimes.map((time) => (time / RUNS) * 1e6),
    emit: emitTimes.map((time) => time * 1000),
    timers,
  }),
);
