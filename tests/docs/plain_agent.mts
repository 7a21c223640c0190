// A reader's `agent.mts` that needs no framework, so that a Python and a Node bot can share a chat.

import OpenAI from "openai";
import type { Run } from "run-terminal";
import { follow } from "run-terminal/frameworks/openai";

const client = new OpenAI();

export async function reply(run: Run) {
  const messages: OpenAI.ChatCompletionMessageParam[] = [];
  for (const { input, outcome } of await run.history()) {
    messages.push({ role: "user", content: `${input}` });
    if (outcome?.output) messages.push({ role: "assistant", content: outcome.output });
  }
  const request = { model: "small", messages, stream: true } as const;
  return follow(run, client.chat.completions.create(request, { signal: run.signal }));
}
