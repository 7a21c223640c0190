// What the integrations that use the AI SDK's models have in common.

import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { isStepCount, tool, wrapLanguageModel } from "ai";
import { z } from "zod";

export const inputSchema = z.object({ cents: z.number() });

/** The model, and the provider's own tools. */
export function providerOf({ url, dialect, shape }, more = {}) {
  const settings = { baseURL: `${url}/v1`, apiKey: "none", name: "loopback", ...more };
  const [openai, anthropic] = [createOpenAI(settings), createAnthropic(settings)];
  const [model, search] = {
    completions: [createOpenAICompatible(settings)],
    responses: [openai.responses, openai.tools.webSearch],
    messages: [anthropic, anthropic.tools.webSearch_20250305],
  }[dialect];
  return { model: model("m"), hosted: shape === "hosted" ? { web_search: search({}) } : {} };
}

export function settingsOf(setting) {
  const { shape, prompt } = setting;
  // A middleware hides the model's config, so `follow` cannot ask for usage.
  const { model, hosted } = providerOf(setting, shape === "retry" ? { includeUsage: true } : {});
  const tools = Object.entries(setting.tools).map(([name, execute]) => [
    name,
    tool({ inputSchema, execute, needsApproval: shape === "approval" && name === "refund" }),
  ]);
  return {
    model,
    prompt,
    tools: { ...Object.fromEntries(tools), ...hosted },
    stopWhen: isStepCount(shape === "limited" ? 2 : 5),
    maxRetries: 0,
    ...(shape === "retry" && { model: impatient(model), streamRetries: 1 }),
    onError() {},
  };
}

/** `start` is given the prompt, or else the paused chat with the answers to its requests. */
export async function converse({ shape, memory, requests, grants }, prompt, start) {
  const question = { role: "user", content: prompt };
  const content = requests?.map(({ id }) => ({
    type: "tool-approval-response",
    approvalId: id,
    approved: grants,
  }));
  const result = await start(
    content ? [question, ...memory.chat, { role: "tool", content }] : prompt,
  );
  if (shape === "approval") memory.chat = (await result.response).messages;
  return result.text;
}

/** Without this header the SDK waits two seconds before a retry. */
export function impatient(model) {
  const response = { headers: { "retry-after-ms": "0" } };
  const wrapStream = async ({ doStream }) => ({ ...(await doStream()), response });
  return wrapLanguageModel({ model, middleware: { wrapStream } });
}

/** The SDK leaves it to the program to run agents side by side. */
export async function inBranches({ shape, prompt }, ask) {
  if (shape !== "branches") return ask(prompt);
  const branches = [ask("left"), ask("right")];
  await Promise.allSettled(branches);
  return (await Promise.all(branches)).join("");
}
