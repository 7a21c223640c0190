/** A chat's back end on Hono and the AI SDK. Its twin is app.py. */

import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createOpenAI } from "@ai-sdk/openai";
import { serve } from "@hono/node-server";
import { isStepCount, streamText, tool } from "ai";
import { Hono } from "hono";
import { type Run, Supervisor } from "run-terminal";
import { follow } from "run-terminal/frameworks/ai";
import { type Ledger, openLedger } from "run-terminal/ledger";
import { type ChatRoutesOptions, chatRoutes } from "run-terminal/web";
import { z } from "zod";

const [model, inputSchema] = [createOpenAI().chat("gpt-4o"), z.object({})];

async function reply(run: Run) {
  async function refund() {
    appendFileSync("refunds.txt", `${run.key}\n`);
    return "Refunded.";
  }
  const tools = {
    balance: tool({ inputSchema, execute: async () => "25" }),
    hang: tool({ inputSchema, execute: () => once(run.signal, "abort").then(() => new Promise(() => {})) }),
    refund: tool({ inputSchema, needsApproval: true, execute: refund }),
    locate: tool({ inputSchema, outputSchema: z.unknown() }),
  };
  const settings = { model, tools, stopWhen: isStepCount(9), onError() {} };
  await follow(run, (guard) => streamText(guard(settings)), { remember: true });
}

async function authorize(request: Request, chat: string) {
  const user = request.headers.get("x-user");
  if (user === "unknown") throw new Error("private");
  return user === "anyone" ? (true as never) : user && `${user}/${chat}`;
}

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
mount("small", supervisor, { maxBody: 1000 });

const [drained, closed] = [supervising(await openLedger("chats.db")), await openLedger("chats.db")];
mount("draining", drained);
await drained.drain();
mount("down", new Supervisor(closed));
await closed.close();

const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.argv[2]) });
process.once("SIGTERM", () => supervisor.drain().then(() => server.close()));
