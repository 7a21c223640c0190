// Each TypeScript integration as a user would write it. Each gives the text of its own result.

import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import Anthropic from "@anthropic-ai/sdk";
import { stepCountIs, streamText, tool } from "ai";
import OpenAI from "openai";
import * as ai from "run-terminal/frameworks/ai";
import * as anthropic from "run-terminal/frameworks/anthropic";
import * as openai from "run-terminal/frameworks/openai";
import { z } from "zod";

const STEPS = 3;

async function withAi(run, url, dialect, prompt, actions) {
  const settings = { baseURL: `${url}/v1`, apiKey: "none", name: "loopback" };
  const model = {
    completions: createOpenAICompatible(settings),
    responses: createOpenAI(settings).responses,
    messages: createAnthropic(settings),
  }[dialect]("m");
  const tools = Object.entries(actions).map(([name, execute]) => [
    name,
    tool({ inputSchema: z.object({}), execute, needsApproval: name === "pay" }),
  ]);
  const result = streamText({
    model,
    prompt,
    tools: Object.fromEntries(tools),
    stopWhen: stepCountIs(STEPS),
    maxRetries: 0,
    abortSignal: run.signal,
    onError() {},
  });
  return (await ai.follow(run, result)).text;
}

function request(url, dialect, prompt) {
  const messages = [{ role: "user", content: prompt }];
  const settings = { apiKey: "none", maxRetries: 0 };
  const client = new OpenAI({ ...settings, baseURL: `${url}/v1` });
  return {
    completions: [openai, client.chat.completions, { messages }],
    responses: [openai, client.responses, { input: prompt }],
    messages: [anthropic, new Anthropic({ ...settings, baseURL: url }).messages, { messages }],
  }[dialect];
}

function withCreate(run, url, dialect, prompt) {
  const [{ follow }, api, body] = request(url, dialect, prompt);
  return follow(run, api.create({ model: "m", stream: true, ...body }));
}

async function withStream(run, url, dialect, prompt) {
  const [{ follow }, api, body] = request(url, dialect, prompt);
  const result = await follow(run, api.stream({ model: "m", ...body }));
  if (dialect === "messages") return result.content.map(({ text = "" }) => text).join("");
  return dialect === "responses" ? result.output_text : result.choices[0].message.content;
}

export const INTEGRATIONS = { ai: withAi, create: withCreate, stream: withStream };
