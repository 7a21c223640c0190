/** What the back ends on Hono and on Next.js share. */

import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createOpenAI } from "@ai-sdk/openai";
import { isStepCount, streamText, tool } from "ai";
import type { Run } from "run-terminal";
import { follow } from "run-terminal/frameworks/ai";
import { z } from "zod";

const [model, inputSchema] = [createOpenAI().chat("gpt-4o"), z.object({})];

export async function reply(run: Run) {
  async function refund() {
    appendFileSync(`${process.env.SITE}/refunds.txt`, `${run.key}\n`);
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

export async function authorize(request: Request, chat: string) {
  const user = request.headers.get("x-user");
  if (user === "unknown") throw new Error("private");
  return user === "anyone" ? (true as never) : user && `${user}/${chat}`;
}
