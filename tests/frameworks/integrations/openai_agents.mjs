import {
  Agent,
  MemorySession,
  OpenAIProvider,
  Runner,
  RunState,
  tool,
  webSearchTool,
} from "@openai/agents";
import { follow } from "run-terminal/frameworks/openai-agents";
import { z } from "zod";
import { openaiClient } from "./official.mjs";

const parameters = z.object({ cents: z.number() });

function agentOf({ shape, tools: actions }) {
  const tools = Object.entries(actions).map(([name, execute]) => {
    const needsApproval = shape === "approval" && name === "refund";
    return tool({ name, description: name, parameters, execute, needsApproval });
  });
  const sub = new Agent({ name: "sub", model: "m", tools });
  const more = {
    hosted: () => webSearchTool(),
    "sub-agent": () => sub.asTool({ toolName: "delegate", parameters, inputBuilder: () => "sub" }),
  };
  return new Agent({ name: "main", model: "m", tools: tools.concat(more[shape]?.() ?? []) });
}

async function answered(agent, { memory, requests, grants }) {
  const state = await RunState.fromString(agent, memory.state);
  for (const { id } of requests) {
    const item = state.getInterruptions().find(({ rawItem }) => rawItem.callId === id);
    state[grants ? "approve" : "reject"](item);
  }
  return state;
}

export async function answer(setting) {
  const { run, accept, shape, prompt, memory } = setting;
  const useResponses = setting.dialect === "responses";
  const modelProvider = new OpenAIProvider({ openAIClient: openaiClient(setting), useResponses });
  const [agent, runner] = [agentOf(setting), new Runner({ modelProvider, tracingDisabled: true })];
  memory.session ??= new MemorySession();
  const options = { limited: { maxTurns: 2 }, chat: { session: memory.session } }[shape];
  const result = await (run
    ? follow(run, agent, setting.requests ? await answered(agent, setting) : prompt, {
        ...options,
        runner,
        accept,
      })
    : runner.run(agent, prompt, options));
  if (shape === "approval") memory.state = result.state.toString();
  return result.finalOutput;
}
