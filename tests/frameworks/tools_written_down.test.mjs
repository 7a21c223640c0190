import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createOpenAI } from "@ai-sdk/openai";
import { interrupt, MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { Agent as MastraAgent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import * as agents from "@openai/agents";
import { modelResponse, ScriptedModel } from "@openai/agents/testing";
import { createAgent, tool, toolRetryMiddleware } from "langchain";
import OpenAI from "openai";
import { Supervisor } from "run-terminal";
import { following, usingTool } from "run-terminal/frameworks";
import * as langgraph from "run-terminal/frameworks/langgraph";
import * as openaiAgents from "run-terminal/frameworks/openai-agents";
import { openLedger } from "run-terminal/ledger";
import { z } from "zod";
import * as mastra from "./integrations/mastra.mjs";
import { call, finish, says, scripted } from "./scripted.mjs";

const HI = { messages: [{ role: "user", content: "Hi" }] };
const TIMELY = { timeout: 20_000 }; // A tool that is left open would take 30 seconds.

/** Its supervisor learns of no stop by itself: it looks seldom, and memory is not watched. */
async function play(program) {
  const ledger = await openLedger(":memory:");
  const [supervisor, ran] = [new Supervisor({ ledger, tickMs: 60_000, leaseMs: 600_000 }), []];
  const chat = {
    stopElsewhere: () => ledger.stop("chat"),
    async supersede() {
      await supervisor.submit(() => {}, { key: "chat", ifBusy: "supersede" });
      await sleep(50); // An interruption would come meanwhile.
    },
    tool: (name, action) => ({
      name,
      async execute() {
        ran.push(name);
        await action?.();
        return `${name} done`;
      },
    }),
  };
  const work = async (run) => void (await program(chat)(run));
  const [handle, results] = [supervisor.start(work, { runId: "r", key: "chat" }), {}];
  for await (const { type, id, output = "error" } of handle.events()) {
    if (type === "tool_result") results[id] = output;
  }
  const outcome = JSON.parse(JSON.stringify(await handle.outcome()));
  await supervisor.drain();
  await ledger.close();
  return [ran, results, outcome.tools_begun ?? 0, outcome.unfinished_tools ?? []];
}

function clientFor(tools, first) {
  const calls = tools.map(({ name }, at) => call(name, '{"input": "Hi"}', at));
  const client = scripted([...calls, finish("tool_calls")], says("Done"));
  const fetch = async (...request) => {
    await first?.();
    return client.fetch(...request);
  };
  return { ...client, fetch };
}

function graphOf(tools, { first, ...options } = {}) {
  const configuration = clientFor(tools, first);
  return createAgent({
    model: new ChatOpenAI({ model: "m", apiKey: "none", maxRetries: 0, configuration }),
    tools: tools.map(({ name, execute }) => tool(execute, { name, schema: z.object({}) })),
    ...options,
  });
}

const inLangGraph = (tools, options) => (run) =>
  langgraph.follow(run, graphOf(tools, options), HI, { configurable: { thread_id: "t" } });

const modelFor = (tools, { first } = {}) =>
  new agents.OpenAIChatCompletionsModel(new OpenAI(clientFor(tools, first)), "m");
const sdkTool = (each) =>
  each.type ? each : agents.tool({ description: "", parameters: z.object({}), ...each });
const agentOf = (tools, model) => new agents.Agent({ name: "a", model, tools: tools.map(sdkTool) });

const inAgentsSdk = (tools, options) => (run) =>
  openaiAgents.follow(run, agentOf(tools, modelFor(tools, options)), "Hi", options?.given);

const inTheKit = (tools, options) => (run) =>
  following(run, async (reply) => {
    await options?.first();
    for (const { name, execute } of tools) {
      const perform = async () => reply.toolResult(`${name}-id`, { output: await execute() });
      await usingTool(reply, `${name}-id`).around(perform);
    }
  });

function langGraphSubAgent(tools, options) {
  const execute = async (_, config) => String(await graphOf(tools, options).invoke(HI, config));
  return inLangGraph([{ name: "delegate", execute }]);
}

function agentsSdkSubAgent(tools, options) {
  const model = modelFor(tools, options);
  const runner = new agents.Runner({ modelProvider: { getModel: () => model } });
  const delegate = agentOf(tools, "m").asTool({ toolName: "delegate" });
  return inAgentsSdk([delegate], { given: { runner } });
}

const inMastra = (tools, options) => (run) => {
  const model = createOpenAI({ ...clientFor(tools, options?.first), apiKey: "none" }).chat("m");
  const made = tools.map(({ name: id, execute }) => [
    id,
    createTool({ id, description: id, execute }),
  ]);
  const settings = { id: "a", name: "A", instructions: "Help.", tools: Object.fromEntries(made) };
  return mastra.follow(run, new MastraAgent({ ...settings, model }), "Hi");
};

test("inMastra: a tool is written down, and refused after a stop", TIMELY, async () => {
  const paid = await play((chat) => inMastra([chat.tool("pay")]));
  assert.deepEqual(paid, [["pay"], { "pay-id": "pay done" }, 1, []]);
  const got = await play((chat) => inMastra([chat.tool("pay")], { first: chat.stopElsewhere }));
  assert.deepEqual(got, [[], {}, 0, []]);
});

for (const program of [inLangGraph, inAgentsSdk, inTheKit]) {
  test(`${program.name}: a stop that only the ledger has refuses a tool`, TIMELY, async () => {
    const got = await play((chat) => program([chat.tool("pay")], { first: chat.stopElsewhere }));
    assert.deepEqual(got, [[], {}, 0, []]);
  });

  test(`${program.name}: a newer message lets a tool finish`, TIMELY, async () => {
    const got = await play((chat) =>
      program([chat.tool("quick"), chat.tool("pay", chat.supersede)]),
    );
    assert.deepEqual(got.slice(1), [{ "quick-id": "quick done", "pay-id": "pay done" }, 2, []]);
  });

  test(`${program.name}: a tool that then fails holds nothing up`, TIMELY, async () => {
    const fail = (chat) => () => chat.supersede().then(() => Promise.reject(new Error("no")));
    const [, , begun] = await play((chat) => program([chat.tool("pay", fail(chat))]));
    assert.equal(begun, 1);
  });
}

for (const program of [langGraphSubAgent, agentsSdkSubAgent]) {
  test(`${program.name}: its tool is written down`, TIMELY, async () => {
    const [, results, ...tally] = await play((chat) => program([chat.tool("pay")]));
    assert.deepEqual([Object.keys(results), tally], [["delegate-id"], [2, []]]);
  });

  test(`${program.name}: its refusal is no result`, TIMELY, async () => {
    const got = await play((chat) => program([chat.tool("pay")], { first: chat.stopElsewhere }));
    assert.deepEqual(got, [[], {}, 1, ["delegate-id"]]);
  });

  test(`${program.name}: a newer message ends it after its tool`, TIMELY, async () => {
    const got = await play((chat) => program([chat.tool("pay", chat.supersede)]));
    assert.deepEqual(got, [["pay"], {}, 2, ["delegate-id"]]);
  });
}

test("a tool that interrupts has not begun", TIMELY, async () => {
  const tools = (chat) => [chat.tool("quick"), chat.tool("ask", () => interrupt("Sure?"))];
  const got = await play((chat) => inLangGraph(tools(chat), { checkpointer: new MemorySaver() }));
  assert.deepEqual(got.slice(1), [{ "quick-id": "quick done" }, 1, []]);
});

test("a sub-agent that awaits approval has not begun", TIMELY, async () => {
  const tools = (chat) => [chat.tool("quick"), { ...chat.tool("pay"), needsApproval: true }];
  assert.deepEqual(await play((chat) => agentsSdkSubAgent(tools(chat))), [["quick"], {}, 1, []]);
});

test("a retry is refused too", TIMELY, async () => {
  const middleware = [toolRetryMiddleware({ initialDelayMs: 0, jitter: false })];
  const fail = (chat) => () => chat.supersede().then(() => Promise.reject(new Error("no")));
  const got = await play((chat) => inLangGraph([chat.tool("pay", fail(chat))], { middleware }));
  assert.deepEqual(got, [["pay"], {}, 1, ["pay-id"]]);
});

test("a shell waits for the ledger, and is not changed", TIMELY, async () => {
  const asked = { type: "shell_call", callId: "ls", action: { commands: ["ls"] } };
  const model = new ScriptedModel([modelResponse([{ ...asked, status: "completed" }])]);
  const [ran, shell] = [[], { run: async () => ({ output: [], count: ran.push("ls") }) }];
  let made;
  await play((chat) => {
    made = agents.shellTool({ shell, needsApproval: () => chat.stopElsewhere().then(() => false) });
    return (run) => openaiAgents.follow(run, agentOf([made], model), "Hi");
  });
  assert.deepEqual([ran, made.shell === shell], [[], true]);
});
