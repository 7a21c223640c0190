import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { isStepCount, streamText, tool } from "ai";
import { follow } from "run-terminal/frameworks/ai";
import { z } from "zod";

const inputSchema = z.object({ order: z.string() });

export async function answer(run, { url, dialect, model, tools, act, beforeTool, afterMessage }) {
  const toolOf = (name) =>
    tool({
      inputSchema,
      needsApproval: tools[name],
      execute: ({ order }, { toolCallId, abortSignal }) =>
        act(name, toolCallId, order, abortSignal),
    });
  const client = { baseURL: `${url}/v1`, apiKey: "none" };
  const settings = {
    ...(dialect === "messages"
      ? { model: createAnthropic(client)(model), maxOutputTokens: 99 }
      : { model: createOpenAI(client).chat(model) }),
    tools: Object.fromEntries(Object.keys(tools).map((name) => [name, toolOf(name)])),
    stopWhen: isStepCount(9),
    experimental_toolApprovalSecret: "a secret of this test, and of no other",
    onLanguageModelCallEnd: afterMessage,
    onToolExecutionStart: ({ toolCall }) => beforeTool(toolCall.toolName),
    onError() {},
    onWarning() {},
  };
  return (await follow(run, (guard) => streamText(guard(settings)), { remember: true })).text;
}
