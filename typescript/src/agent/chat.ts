/** Streams one chat completion through the official `openai` client. */

import { MASK } from "../contract/redact.js";
import { codeOf, messageOf, retryAfterOf } from "../contract/thrown.js";
import { askingForUsage } from "../frameworks/clients.js";
import { follow } from "../frameworks/openai.js";
import { ProviderError } from "../reply/errors.js";
import { hasALimit } from "../supervisor/core/plan.js";
import { driverOf, type Run } from "../supervisor/run.js";

// A shorter key is a placeholder, and masking it would mangle the message.
const SHORTEST_SECRET = 8;

// Node's `fetch` gives up after 300 s of silence, unless its dispatcher is told otherwise.
const DISPATCHER = Symbol.for("undici.globalDispatcher.1");
const WITHOUT_TIMEOUTS = {
  timeout: 2 ** 31 - 1,
  fetchOptions: {
    dispatcher: {
      dispatch: (request: object, handler: unknown) =>
        Object(globalThis)[DISPATCHER].dispatch(
          { ...request, headersTimeout: 0, bodyTimeout: 0 },
          handler,
        ),
    } as never,
  },
};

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
    let message = messageOf(thrown);
    const secret = apiKey?.trim() ?? "";
    if (secret.length >= SHORTEST_SECRET) message = message.replaceAll(secret, MASK);
    // With no `cause`: the client's own error may quote the key.
    const known = { code: codeOf(thrown), retryAfterMs: retryAfterOf(thrown) };
    throw new ProviderError(message, Object(thrown).status, known);
  }
}

async function stream(chat: Chat, prompt: string, run: Run): Promise<string> {
  const { OpenAI } = await loadClient();
  const messages: { role: "system" | "user"; content: string }[] = [
    { role: "user", content: prompt },
  ];
  if (chat.instructions) messages.unshift({ role: "system", content: chat.instructions });
  const model = chat.llm || environment("OPENAI_MODEL_NAME") || "gpt-4o-mini";
  const client = new OpenAI({
    baseURL: chat.baseUrl,
    apiKey: chat.apiKey,
    maxRetries: 0, // They would pass for silence, and their timers would outlive a stopped run.
    ...(hasALimit(driverOf("run", run).plan) && WITHOUT_TIMEOUTS),
  });
  const chunks = askingForUsage(
    (request) => client.chat.completions.create(request, { signal: run.signal }),
    { model, messages, stream: true as const },
  );
  return follow(run, chunks, { model });
}

async function loadClient() {
  try {
    return await import("openai"); // Within `try`, bundlers take it as optional.
  } catch (cause) {
    const advice = "an Agent with no handler needs a client: npm install openai";
    throw new Error(`${advice} (${messageOf(cause)})`);
  }
}

function environment(name: string): string | undefined {
  return globalThis.process?.env[name];
}
