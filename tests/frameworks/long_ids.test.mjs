// Each framework rounds a long id as it parses a tool's arguments. A person must see the real one.

import assert from "node:assert/strict";
import test from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import * as agents from "@openai/agents";
import * as ai from "ai";
import * as langchain from "langchain";
import OpenAI from "openai";
import { Supervisor } from "run-terminal";
import { follow as followAi } from "run-terminal/frameworks/ai";
import { follow as followGraph } from "run-terminal/frameworks/langgraph";
import { follow as followAgent } from "run-terminal/frameworks/openai-agents";
import { z } from "zod";
import { call, finish, scripted } from "./scripted.mjs";

const ARGUMENTS = '{"user": 1234567890123456789}';
const schema = z.object({ user: z.number() });
const execute = () => "ok";
const streaming = () => scripted([call("ban", ARGUMENTS), finish("tool_calls")]);

function notStreaming() {
  const message = call("ban", ARGUMENTS).choices[0].delta;
  const choices = [{ index: 0, message, finish_reason: "tool_calls" }];
  return { ...streaming(), fetch: async () => Response.json({ id: "1", model: "m", choices }) };
}

const aiSettings = () => ({
  model: createOpenAI(streaming()).chat("m"),
  prompt: "Hi",
  tools: { ban: ai.tool({ inputSchema: schema, execute, needsApproval: true }) },
});

function langGraph(run, configuration, options) {
  const agent = langchain.createAgent({
    model: new ChatOpenAI({ model: "m", apiKey: "none", configuration, ...options }),
    tools: [langchain.tool(execute, { name: "ban", schema })],
    middleware: [langchain.humanInTheLoopMiddleware({ interruptOn: { ban: true } })],
    checkpointer: new MemorySaver(),
  });
  const messages = [{ role: "user", content: "Hi" }];
  return followGraph(run, agent, { messages }, { configurable: { thread_id: "t" } });
}

const WAYS = {
  "the AI SDK": (run) => followAi(run, (guard) => ai.streamText(guard(aiSettings()))),
  LangGraph: (run) => langGraph(run, streaming()),
  "LangGraph, not streaming": (run) => langGraph(run, notStreaming(), { disableStreaming: true }),
  "the Agents SDK": (run) => {
    const model = new agents.OpenAIChatCompletionsModel(new OpenAI(streaming()), "m");
    const ban = { name: "ban", description: "", parameters: schema, execute, needsApproval: true };
    const agent = new agents.Agent({ name: "a", model, tools: [agents.tool(ban)] });
    return followAgent(run, agent, "Hi");
  },
};

for (const [name, way] of Object.entries(WAYS)) {
  test(name, async () => {
    const events = [];
    const handle = new Supervisor().start(async (run) => void (await way(run)));
    for await (const event of handle.events()) events.push(event);
    const { requests, error } = await handle.outcome();
    const call = events.find(({ type }) => type === "tool_call");
    const inputs = [call.input, ...requests.map(({ input }) => input)];
    assert.deepEqual(inputs, [ARGUMENTS, ARGUMENTS], error);
    assert.doesNotMatch(JSON.stringify(events), /1234567890123456800/);
  });
}
