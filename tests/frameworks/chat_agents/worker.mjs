// The Node version of worker.py.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";
import { jobsOf, now, serve, tell } from "../../../tools/chats/server.mjs";

const given = JSON.parse(process.argv[2]);
const agent = await import(`./${given.agent}.mjs`);
const [gates, opened] = [{}, []];
let go, server;

async function reply(run) {
  async function reach(gate, signal) {
    if (!gates[run.key]?.delete(gate)) return;
    tell({ note: "waits", gate, ...who });
    await new Promise((resolve, reject) => {
      go.promise.then(resolve);
      signal?.addEventListener("abort", () => reject(signal.reason));
    });
  }

  async function act(name, id, order, signal) {
    const call = { name, id, order, ...who };
    tell({ note: "effect", wanted_at: beganAt, ...call });
    await reach(`runs ${name}`, signal);
    if (given.tool_seconds)
      await sleep(1000 * Math.random() * given.tool_seconds, null, { signal });
    tell({ note: "effect ended", ...call });
    return `paid ${order}`;
  }

  const who = { key: run.key, run_id: run.runId, attempt: run.attempt };
  const [which, beganAt] = [run.resumes ? "resume" : "first", now()];
  await reach(`${which} begins`, run.signal);
  const text = await agent.answer(run, {
    ...given,
    dialect: given.dialects[crc32(run.key) % given.dialects.length],
    model: `${run.runId}#${run.attempt}`,
    tools: { a: false, b: false, refund: given.approves },
    act,
    beforeTool: (name) => reach(`is about to run ${name}`),
    afterMessage: () => reach(`${which} has a message`),
  });
  await reach(`${which} returns`, run.signal);
  return text;
}

async function serveRoutes(supervisor) {
  const { serve } = await import("@hono/node-server");
  const { chatRoutes } = await import("run-terminal/web");
  function fetch(request) {
    const protocol = new URL(request.url).pathname.split("/")[1];
    const options = { authorize: (_, chat) => chat, protocol, basePath: protocol };
    return chatRoutes(supervisor, "reply", options)(request);
  }
  server = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  const { port } = server.address();
  jobs.port = () => port;
}

const jobs = {
  async open(_, { target, lease, drain_wait = 0, holds = {}, tick }) {
    const [ledger, tickMs] = [await openLedger(target), tick && 1000 * tick];
    const supervisor = new Supervisor({ ledger, leaseMs: 1000 * lease, tickMs });
    const drain = async (_, { wait }) => void (await supervisor.drain({ waitMs: 1000 * wait }));
    const register = () => void supervisor.register("reply", reply);
    opened.push({ ledger, drain: () => drain(0, { wait: drain_wait }) });
    Object.assign(jobs, jobsOf(supervisor), { register, drain });
    if (given.protocols) await serveRoutes(supervisor);
    for (const [key, names] of Object.entries(holds)) gates[key] = new Set(names);
    go = Promise.withResolvers();
  },
  go: () => go.resolve(),
};

const finish = await agent.prepare?.(given);
if (given.ledger) {
  await jobs.open(0, given.ledger);
  jobs.register();
}
await serve(jobs, () => Promise.all(opened.map(({ drain }) => drain())));
if (server) {
  // Node would go on serving a connection that was busy at the close, as long as it is used.
  setInterval(() => server.closeIdleConnections(), 10).unref();
  await once(server.close(), "close");
}
await Promise.all(opened.map(({ ledger }) => ledger.close()));
await finish?.();
