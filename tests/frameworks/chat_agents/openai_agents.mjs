import { Agent, OpenAIProvider, Runner, tool } from "@openai/agents";
import OpenAI from "openai";
import { follow } from "run-terminal/frameworks/openai-agents";
import { z } from "zod";

const parameters = z.object({ order: z.string() });

export async function answer(run, { url, dialect, model, tools: asks, act, beforeTool }) {
  const tools = Object.entries(asks).map(([name, needsApproval]) => {
    const wait = () => beforeTool(name).then(() => ({ behavior: { type: "allow" } }));
    return tool({
      name,
      description: name,
      parameters,
      needsApproval,
      inputGuardrails: [{ name: "hook", run: wait }],
      execute: ({ order }, _, { toolCall, signal }) => act(name, toolCall.callId, order, signal),
    });
  });
  const openAIClient = new OpenAI({ baseURL: `${url}/v1`, apiKey: "none" });
  const modelProvider = new OpenAIProvider({ openAIClient, useResponses: dialect === "responses" });
  const runner = new Runner({ modelProvider, tracingDisabled: true });
  const agent = new Agent({ name: "clerk", instructions: "Be exact.", model, tools });
  const result = await follow(run, agent, { runner, remember: true });
  return result.interruptions.length > 0 ? undefined : result.finalOutput;
}
