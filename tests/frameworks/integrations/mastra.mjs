// Plays the very `follow` that the manual shows.

import { readFileSync } from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { Agent } from "@mastra/core/agent";
import { Mastra } from "@mastra/core/mastra";
import { MockMemory } from "@mastra/core/memory";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { inBranches, inputSchema, providerOf } from "./ai_sdk.mjs";

const page = readFileSync(new URL("../../../docs/other-frameworks.md", import.meta.url), "utf8");
const blockOf = (file) => page.match(RegExp(`^\`{3}ts ${file}\\.mts\\n(.*?)^\`{3}`, "ms"))[1];

/** A module with no file cannot look for packages, nor for the block beside it. */
function urlOf(source) {
  const code = stripTypeScriptTypes(source).replace(/from "(.+)"/g, (_, name) => {
    const url = name.startsWith("./")
      ? urlOf(blockOf(name.slice(2, -4)))
      : import.meta.resolve(name);
    return `from "${url}"`;
  });
  return `data:text/javascript,${encodeURIComponent(code)}`;
}

export const block = blockOf("follow-mastra");
export const { follow } = await import(urlOf(block));

const USAGE = { includeUsage: true }; // Mastra's wrapper hides the model's config.
const retrier = { id: "retrier", processAPIError: () => ({ retry: true }) };
const validator = {
  id: "validator",
  processOutputStep: ({ text, abort, messageList }) =>
    text === "Hello" ? messageList : abort("Say Hello.", { retry: true }),
};

function agentOf(setting) {
  const [{ shape, memory }, { model, hosted }] = [setting, providerOf(setting, USAGE)];
  const tools = Object.entries(setting.tools).map(([id, execute]) => {
    const requireApproval = shape === "approval" && id === "refund";
    return [id, createTool({ id, description: id, inputSchema, execute, requireApproval })];
  });
  memory.chats ??= new MockMemory();
  const extras = {
    retry: { errorProcessors: [retrier], maxProcessorRetries: 1 },
    fallback: { model: [{ model }, { model: providerOf(setting, USAGE).model }] },
    validator: { outputProcessors: [validator], maxProcessorRetries: 1 },
    chat: { memory: memory.chats },
  };
  return new Agent({
    id: "agent",
    name: "Agent",
    instructions: "Help.",
    model,
    tools: { ...Object.fromEntries(tools), ...hosted },
    maxRetries: 0,
    errorProcessorDefaults: false,
    ...extras[shape],
  });
}

export function answer(setting) {
  const [{ run, accept, shape }, agent] = [setting, agentOf(setting)];
  const options = {
    maxSteps: shape === "limited" ? 2 : 5,
    ...(shape === "chat" && { memory: { thread: "chat", resource: "user" } }),
  };
  if (shape === "approval") {
    setting.memory.storage ??= new InMemoryStore();
    new Mastra({ agents: { agent }, storage: setting.memory.storage, logger: false });
  }
  const [request] = setting.requests ?? [];
  if (request) Object.assign(options, { runId: request.mastra_run_id, toolCallId: request.id });
  return inBranches(setting, async (prompt) => {
    const { steps } = run
      ? await follow(run, agent, request ? { approved: setting.grants } : prompt, options, accept)
      : await (await agent.stream(prompt, options)).getFullOutput();
    return steps.at(-1)?.text;
  });
}
