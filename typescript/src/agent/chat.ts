/** Streams one chat completion through the official `openai` client. Success needs proof. */

import { classifyFinishReason } from "../contract/finish_reason.js";
import { MASK } from "../contract/redact.js";
import { messageOf } from "../contract/thrown.js";
import type { Run } from "../supervisor/run.js";
import { ProviderError } from "./errors.js";

// A shorter key is a placeholder, and masking it would mangle the message.
const SHORTEST_SECRET = 8;

export interface Chat {
  instructions?: string | undefined;
  llm?: string | undefined;
  baseUrl?: string | undefined;
  apiKey?: string | undefined;
}

export async function reply(chat: Chat, prompt: string, run: Run): Promise<string> {
  const apiKey = chat.apiKey || environment("OPENAI_API_KEY");
  try {
    return await stream({ ...chat, apiKey }, prompt, run);
  } catch (thrown) {
    const { status, cause } = Object(thrown);
    let message = messageOf(thrown) + (cause ? ` (${messageOf(cause.cause ?? cause)})` : "");
    const secret = apiKey?.trim() ?? "";
    if (secret.length >= SHORTEST_SECRET) message = message.replaceAll(secret, MASK);
    // With no `cause`: the client's own error may quote the key.
    throw new ProviderError(
      message,
      status,
      thrown instanceof ProviderError ? thrown.code : undefined,
    );
  }
}

async function stream(chat: Chat, prompt: string, run: Run): Promise<string> {
  const { OpenAI } = await import("openai").catch(() => {
    throw new Error("an Agent with no handler needs a client: npm install openai");
  });
  const messages: { role: "system" | "user"; content: string }[] = [
    { role: "user", content: prompt },
  ];
  if (chat.instructions) messages.unshift({ role: "system", content: chat.instructions });
  const model = chat.llm || environment("OPENAI_MODEL_NAME") || "gpt-4o-mini";
  // Its own retries would pass for silence, and their timers would outlive a stopped run.
  const client = new OpenAI({ baseURL: chat.baseUrl, apiKey: chat.apiKey, maxRetries: 0 });
  const request = { model, messages, stream: true } as const;
  let [text, refusal, finishReason] = ["", "", ""];
  for await (const chunk of await client.chat.completions.create(request, { signal: run.signal })) {
    for (const choice of chunk.choices ?? []) {
      finishReason = choice.finish_reason || finishReason;
      const delta = choice.delta ?? {};
      if (delta.content) {
        text += delta.content;
        run.emit(delta.content);
      } else if (
        Object.entries(delta).some(([name, value]) => name !== "role" && hasContent(value))
      ) {
        run.touch(); // Reasoning or a refusal is progress. A keep-alive is not.
      }
      refusal += delta.refusal ?? "";
    }
  }
  requireProof(finishReason, refusal);
  return text;
}

function requireProof(finishReason: string, refusal: string): void {
  const problem = classifyFinishReason(finishReason, refusal);
  if (problem) {
    const said = refusal || `the finish reason was ${finishReason}`;
    throw new ProviderError(`${problem}: ${said}`, undefined, problem);
  }
  if (!finishReason) {
    throw new ProviderError("provider_error: the stream ended with no finish reason");
  }
}

function hasContent(value: unknown): boolean {
  return Object.keys(value ?? "").length > 0;
}

function environment(name: string): string | undefined {
  return globalThis.process?.env[name];
}
