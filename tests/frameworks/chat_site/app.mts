/** A chat's back end on Hono and the AI SDK. Its twin is app.py. */

import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { Supervisor } from "run-terminal";
import { type Ledger, openLedger } from "run-terminal/ledger";
import { type ChatRoutesOptions, chatRoutes } from "run-terminal/web";
import { authorize, reply } from "./agent.mts";

function supervising(ledger: Ledger) {
  const supervisor = new Supervisor({ ledger, tickMs: 30 });
  supervisor.register("node", reply);
  return supervisor;
}

function mount(path: string, supervisor: Supervisor, options: Partial<ChatRoutesOptions> = {}) {
  const routes = chatRoutes(supervisor, "node", { authorize, basePath: `/${path}`, ...options });
  app.all(`/${path}/*`, (c) => routes(c.req.raw));
}

const [supervisor, app] = [supervising(await openLedger("chats.db")), new Hono()];
for (const protocol of ["ai-sdk", "ai-sdk-7", "ai-sdk-6", "ag-ui"] as const) {
  mount(protocol, supervisor, { protocol });
}
mount("small", supervisor, { maxBody: 1000, fileOrigins: [`${process.env.FILES}`] });

const [drained, closed] = [supervising(await openLedger("chats.db")), await openLedger("chats.db")];
mount("draining", drained);
await drained.drain();
mount("down", new Supervisor(closed));
await closed.close();

const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.argv[2]) });
process.once("SIGTERM", () => supervisor.drain().then(() => server.close()));
