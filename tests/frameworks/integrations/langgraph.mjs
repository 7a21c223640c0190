import { ChatAnthropic } from "@langchain/anthropic";
import { Annotation, Command, MemorySaver, Send, START, StateGraph } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import {
  createAgent,
  createMiddleware,
  humanInTheLoopMiddleware,
  modelCallLimitMiddleware,
  modelFallbackMiddleware,
  modelRetryMiddleware,
  tool,
} from "langchain";
import { follow } from "run-terminal/frameworks/langgraph";
import { z } from "zod";

const SETTINGS = { model: "m", apiKey: "none", maxRetries: 0 };
const schema = z.object({ cents: z.number() });

function modelOf({ dialect, url }) {
  if (dialect === "messages") return new ChatAnthropic({ ...SETTINGS, anthropicApiUrl: url });
  const configuration = { baseURL: `${url}/v1` };
  return new ChatOpenAI({ ...SETTINGS, configuration, useResponsesApi: dialect === "responses" });
}

async function wrapModelCall(request, ask) {
  const message = await ask(request);
  return message.text === "Hello" ? message : wrapModelCall(request, ask);
}

function agentOf(setting) {
  const model = modelOf(setting);
  const tools = Object.entries(setting.tools).map(([name, act]) => tool(act, { name, schema }));
  const delegate = async () =>
    (await createAgent({ model, tools }).invoke({ messages: "sub" })).messages.at(-1).text;
  const search = setting.dialect === "messages" ? "web_search_20250305" : "web_search";
  setting.memory.checkpointer ??= new MemorySaver();
  const { checkpointer } = setting.memory;
  const more = {
    hosted: () => ({ tools: [{ type: search, name: "web_search" }] }),
    limited: () => ({ middleware: [modelCallLimitMiddleware({ runLimit: 2 })] }),
    approval: () => ({
      checkpointer,
      middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
    }),
    retry: () => ({ middleware: [modelRetryMiddleware({ initialDelayMs: 0, jitter: false })] }),
    fallback: () => ({ middleware: [modelFallbackMiddleware(modelOf(setting))] }),
    validator: () => ({ middleware: [createMiddleware({ name: "validator", wrapModelCall })] }),
    chat: () => ({ checkpointer }),
    "sub-agent": () => ({ tools: [...tools, tool(delegate, { name: "delegate", schema })] }),
  };
  return createAgent({ model, tools, ...more[setting.shape]?.() });
}

function branchesOf(setting) {
  const model = modelOf(setting);
  const answers = Annotation({ reducer: (all, more) => [...all, ...more], default: () => [] });
  // With `maxConcurrency: 1`, LangGraph 1.7 drops every branch but the first. So they queue here.
  let queue;
  const ask = ({ prompt }) => {
    const asked = Promise.resolve(queue).then(() => model.invoke(prompt));
    if (setting.shape === "queued branches") queue = asked;
    return asked.then(({ text }) => ({ answers: [text] }));
  };
  return new StateGraph(Annotation.Root({ answers }))
    .addNode("ask", ask)
    .addConditionalEdges(START, () =>
      ["left", "right"].map((prompt) => new Send("ask", { prompt })),
    )
    .compile();
}

function inputOf({ prompt, requests, grants }) {
  if (!requests) return { messages: [{ role: "user", content: prompt }] };
  const resume = {};
  for (const { interrupt_id } of requests) {
    resume[interrupt_id] ??= { decisions: [] };
    resume[interrupt_id].decisions.push({ type: grants ? "approve" : "reject" });
  }
  return new Command({ resume });
}

export async function answer(setting) {
  const { run, accept, shape } = setting;
  const invoke = (graph, input, config) =>
    run ? follow(run, graph, input, { ...config, accept }) : graph.invoke(input, config);
  if (shape.endsWith("branches")) {
    return (await invoke(branchesOf(setting), { answers: [] })).answers.join("");
  }
  const input = inputOf(setting);
  const { messages } = await invoke(agentOf(setting), input, { configurable: { thread_id: "t" } });
  return messages.at(-1).text;
}
