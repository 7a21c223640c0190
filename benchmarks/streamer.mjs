// The Node version of streamer.py.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const now = () => (performance.timeOrigin + performance.now()) / 1000;
const named = (prefix, length) => Array.from({ length }, (_, number) => `${prefix}-${number}`);

function toldToGo() {
  console.log("ready");
  return once(process.stdin.resume(), "end");
}

async function own(ledger, runs, idle, rate, seconds) {
  const supervisor = new Supervisor({ ledger, keepEventsMs: 600_000, leaseMs: 3000 });
  const [done, stoppedAt, outcomes] = [Promise.withResolvers(), {}, []];
  const begin = (runId) =>
    new Promise((resolve) => {
      const work = (run) => {
        run.onStop(() => Object.assign(stoppedAt, { [runId]: now() }));
        resolve(run);
        return Promise.race([done.promise, once(run.signal, "abort")]);
      };
      outcomes.push(supervisor.run(work, { runId }));
    });
  const talking = await Promise.all([...named("run", runs), ...named("idle", idle)].map(begin));
  await toldToGo();
  const [began, total] = [now(), runs * rate * seconds];
  for (let emitted = 0; emitted < total || Object.keys(stoppedAt).length < idle; ) {
    await sleep(2);
    for (const due = Math.min(Math.floor((now() - began) * runs * rate), total); emitted < due; ) {
      talking[emitted++ % runs].emit(`${(began + emitted / runs / rate).toFixed(4)} `);
    }
  }
  await sleep(300);
  done.resolve();
  await Promise.all(outcomes);
  console.log(JSON.stringify(stoppedAt));
}

async function read(ledger, runs) {
  const [supervisor, delays] = [new Supervisor({ ledger }), []];
  let [first, last] = [0, 0];
  const follow = async (handle) => {
    for await (const { text } of handle.events()) {
      if (!text) continue;
      [first, last] = [first || Number(text), now()];
      delays.push(last - Number(text));
    }
  };
  const handles = await Promise.all(named("run", runs).map((runId) => supervisor.attach(runId)));
  console.log("ready");
  const began = now();
  await Promise.all(handles.map(follow));
  const [took, pieces] = [1000 * (now() - began), delays.length];
  const delay = 1000 * Float64Array.from(delays).sort()[Math.floor(0.99 * pieces)];
  console.log(JSON.stringify({ pieces, delay, rate: pieces / (last - first), took }));
}

async function churn(ledger) {
  const supervisor = new Supervisor({ ledger, keepEventsMs: 1000 });
  let isTold = false;
  const work = async (run) => {
    for (let count = 0; count < 5; count++) await sleep(50, run.emit("word "));
  };
  const call = async () => {
    while (!isTold) await supervisor.run(work);
  };
  const calls = Promise.all(Array.from({ length: 200 }, call));
  await toldToGo();
  isTold = true;
  await calls;
  await supervisor.drain();
}

const [target, job, ...numbers] = process.argv.slice(2);
const ledger = await openLedger(target);
await { own, read, churn }[job](ledger, ...numbers.map(Number));
await ledger.close();
