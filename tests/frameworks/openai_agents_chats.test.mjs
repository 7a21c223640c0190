// What the Agents SDK's `follow` gives the model under `remember`. Its Python twin serves the model.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import test from "node:test";
import * as sdk from "@openai/agents";
import { removeAllTools } from "@openai/agents-core/extensions";
import OpenAI from "openai";
import { Supervisor } from "run-terminal";
import { follow } from "run-terminal/frameworks/openai-agents";
import { openLedger } from "run-terminal/ledger";
import { z } from "zod";

const PICTURE = "data:image/png;base64,iVBORw==";
const MAILED = '{"sent":1}';
const MODELS = { responses: sdk.OpenAIResponsesModel, chat: sdk.OpenAIChatCompletionsModel };
const DONE = [{ text: "Done." }, { finish: "stop" }];
const BROKEN = [{ error: "overloaded", code: "server_error" }];
const home = mkdtempSync(`${tmpdir()}/agents-chats-`);
const ledger = await openLedger(`${home}/runs.db`);
const supervisor = new Supervisor({ ledger });
test.after(async () => {
  await supervisor.drain();
  rmSync(home, { recursive: true });
});

let chats = 0;
class Chat {
  key = `chat-${chats++}`;
  options = { remember: true };
  hanging = Promise.withResolvers();
  ran = [];
  requests = [];

  constructor(more) {
    Object.assign(this, { dialect: "responses", replies: [] }, more);
  }

  /** Made anew for each run, as it is in another process. */
  agent() {
    const fetch = (url, { body, ...init }) => {
      const request = JSON.parse(body);
      const said = (request.input ?? request.messages).filter(({ role }) => role === "user");
      const steps = JSON.stringify(said.at(-1)).includes('"Go"') ? this.replies.shift() : undefined;
      this.requests.push(request);
      return globalThis.fetch(url, {
        ...init,
        body: JSON.stringify({ ...request, steps, repeatsIds: this.repeatsIds }),
      });
    };
    const model = new MODELS[this.dialect](new OpenAI({ fetch }), "m");
    const tool = (name, perform, more) => {
      const execute = (...given) => this.ran.push(name) && perform(...given);
      return sdk.tool({ name, description: "", parameters: z.object({}), execute, ...more });
    };
    const hang = (_, __, { signal }) => {
      this.hanging.resolve();
      return new Promise((_, fail) => signal.addEventListener("abort", () => fail(signal.reason)));
    };
    const picture = [
      { type: "text", text: "taken" },
      { type: "image", image: PICTURE },
    ];
    const tools = [
      tool("mail", () => ({ sent: 1 })),
      tool("photo", () => (this.dialect === "chat" ? picture[0] : picture)),
      tool("flaky", () => Promise.reject(new RangeError("not now"))),
      tool("hang", hang),
      tool("refund", (_, { context }) => context?.name ?? "paid", { needsApproval: true }),
      tool("wire", hang, { needsApproval: true }),
      tool("close", () => "closed", { needsApproval: true }),
    ];
    const clerk = new sdk.Agent({ name: "Clerk", instructions: "File.", tools });
    const billing = new sdk.Agent({ name: "Billing", instructions: "Bill.", model, tools });
    const handoff = sdk.handoff(billing, { toolNameOverride: "billing", ...this.handoff });
    const { onInvokeHandoff } = handoff;
    handoff.onInvokeHandoff = (...given) => this.ran.push("handoff") && onInvokeHandoff(...given);
    this.runner = new sdk.Runner({ modelProvider: { getModel: () => model } });
    return new sdk.Agent({
      ...{ name: "Desk", instructions: "Help.", model, handoffs: [handoff] },
      tools: [...tools, clerk.asTool({ toolName: "clerk", toolDescription: "" })],
      ...this.settings,
    });
  }

  reply = async (run) => {
    this.result = await follow(run, this.agent(), { runner: this.runner, ...this.options });
    return this.result.interruptions.length > 0 ? null : this.result.finalOutput;
  };

  say(input, more, work = this.reply) {
    return supervisor.run(work, { key: this.key, input, ...more });
  }

  answer({ requests, runId }, ...answers) {
    const input = Object.fromEntries(requests.map(({ id }, at) => [id, answers[at]]));
    return this.say(input, { resumes: runId });
  }

  get lastResults() {
    const { input } = this.requests.at(-1);
    return input.filter(({ type }) => type === "function_call_output").map(({ output }) => output);
  }

  lastSaid(who) {
    const said = this.requests.at(-1).input.filter(({ role }) => role === who);
    return said.map(({ content }) => content[0].text ?? content);
  }
}

/** A name may come with the words for the agent that it calls. */
function calling(...names) {
  const calls = names.map((each) => {
    const [name, input] = each.split(": ");
    return { call: [name, JSON.stringify({ input })] };
  });
  return ["reasoning", ...calls, { finish: "tool_calls" }];
}

/** The replies to "Go", the answers to each round of requests, and the options of the handoff. */
const STORIES = {
  tools: [[calling("mail", "flaky", "photo")], []],
  approvals: [
    [calling("refund", "photo", "close", "mail"), calling("mail"), calling("refund")],
    [[true, false], [true]],
  ],
  "a sub-agent": [[calling("refund", "clerk: do mail")], [[true]]],
  "a sub-agent that asks": [
    [calling("photo"), calling("refund", "clerk: do mail refund close", "mail")],
    [[false, true, false]],
  ],
  "a handoff": [[calling("billing", "mail"), calling("refund")], [[true]]],
  "a handoff that waits": [
    [calling("billing", "refund"), calling("close")],
    [[true], [true]],
  ],
  "a filtered handoff": [
    [calling("mail"), calling("billing"), calling("refund")],
    [[true]],
    { inputFilter: removeAllTools },
  ],
};

for (const [story, [replies, answers, handoff]] of Object.entries(STORIES)) {
  for (const dialect of Object.keys(MODELS)) {
    test(`the provider gets what the SDK sends with its own history: ${story}, ${dialect}`, async () => {
      const [ours, theirs] = [0, 1].map(
        () => new Chat({ dialect, handoff, replies: [...replies, DONE] }),
      );
      await ours.say("Hi");
      let outcome = await ours.say("Go");
      for (const round of answers) outcome = await ours.answer(outcome, ...round);
      assert.deepEqual([outcome.error, outcome.output], [undefined, "Done."]);
      await ours.say("Thanks");
      await supervisor.run(async (run) => {
        const agent = theirs.agent();
        const ask = (input) => follow(run, agent, input, { runner: theirs.runner });
        const after = ({ history }, content) => [...history, { role: "user", content }];
        let result = await ask(after(await ask("Hi"), "Go"));
        for (const round of answers) {
          const { state, interruptions } = result;
          for (const [at, each] of interruptions.entries())
            state[round[at] ? "approve" : "reject"](each);
          result = await ask(state);
        }
        await ask(after(result, "Thanks"));
      });
      const [sent, expected] = [ours, theirs].map(({ requests }) => {
        const ids = new Map();
        const numbered = (id) => ids.get(id) ?? ids.set(id, `id${ids.size}`).get(id);
        // The SDK's own history forgets the tools that a handoff has filtered out.
        const text = JSON.stringify(handoff ? requests.slice(0, -1) : requests);
        return JSON.parse(text.replace(/[0-9a-f]{32}|call_\d+/g, numbered));
      });
      assert.deepEqual(sent, expected);
      assert.deepEqual(ours.ran.sort(), theirs.ran.sort());
    });
  }
}

test("a stop does not make the model forget a mail or a photo", async () => {
  const chat = new Chat();
  const [runner, ended] = [new sdk.Runner(), Promise.withResolvers()];
  let left = 2;
  chat.options.runner = runner.on("agent_tool_end", () => --left || ended.resolve()) && runner;
  const handle = await supervisor.submit(chat.reply, {
    key: chat.key,
    input: "do mail photo hang",
  });
  await Promise.all([ended.promise, chat.hanging.promise]);
  await handle.stop();
  assert.equal((await chat.say("Was it sent?")).output, "Done.");
  const [mail, photo, hang] = chat.lastResults;
  assert.deepEqual([mail, photo[1].image_url], [MAILED, PICTURE]);
  assert.match(hang, /may have taken effect/);
});

for (const calls of [["refund", "close"], ["clerk: do refund close"]]) {
  test(`the model is told why each call was denied: ${calls}`, async () => {
    const chat = new Chat({ replies: [calling(...calls), DONE] });
    const { requests, runId } = await chat.say("Go");
    const [[first, second], asked] = [requests.map(({ id }) => id), chat.requests.length];
    const reasons = { [first]: "Dear", [second]: "Late" };
    await chat.say({ [first]: false, [second]: false, reasons }, { resumes: runId });
    const told = JSON.stringify(chat.requests[asked]).match(/(?<=Their reason: )\w+/g);
    assert.deepEqual([told, chat.ran], [["Dear", "Late"], []]);
  });
}

test("a request that a message overtakes is not approved", async () => {
  const chat = new Chat();
  await chat.say("do refund billing");
  assert.equal((await chat.say("Never mind")).output, "Done.");
  assert.match(String(chat.lastResults), /^This call was not approved.*,The tool did not run.$/);
  assert.deepEqual(chat.ran, []);
});

test("a sub-agent that is overtaken as it asks may have taken effect", async () => {
  const chat = new Chat({ replies: [calling("clerk: do mail refund")] });
  assert.equal((await chat.say("Go")).requests[0].tool, "refund");
  await chat.say("Never mind");
  assert.match(chat.lastResults[0], /may have taken effect/);
  assert.deepEqual(chat.ran, ["mail"]);
});

test("a sub-agent may ask again once it is resumed", async () => {
  const replies = [calling("clerk: Go"), calling("refund"), calling("close"), DONE, DONE];
  const chat = new Chat({ replies });
  const { output } = await chat.answer(await chat.answer(await chat.say("Go"), true), true);
  assert.deepEqual([output, chat.ran], ["Done.", ["refund", "close"]]);
});

for (const calls of [["wire", "clerk: do refund"], ["clerk: do wire"]]) {
  test(`approvals whose worker is lost are acted on once, or told of: ${calls}`, async () => {
    const chat = new Chat({ replies: [calling(...calls), DONE] });
    chat.options.toolExecution = { maxFunctionToolConcurrency: 1 };
    const [{ key }, { requests, runId }] = [chat, await chat.say("Go")];
    const lost = new Supervisor({ ledger });
    lost.register(key, chat.reply);
    const input = Object.fromEntries(requests.map(({ id }) => [id, true]));
    const handle = await lost.submit(key, { key, resumes: runId, input });
    await chat.hanging.promise;
    await lost.drain({ waitMs: 0 });
    supervisor.register(key, chat.reply);
    assert.deepEqual([(await supervisor.wait(handle.runId)).output, chat.ran], ["Done.", ["wire"]]);
    const told = "The tool was interrupted, and may have taken effect.";
    assert.deepEqual(chat.lastResults, Array(calls.length).fill(told));
    const { events } = (await supervisor.history(key)).at(-1);
    assert.deepEqual(
      events.filter(({ type }) => type === "tool_result").map(({ id, error }) => [id, error]),
      requests.map((each) => [each.tool_call_id, told]),
    );
  });
}

test("a sub-agent's pause stores neither the chat nor the context", async () => {
  const options = { remember: true, context: { name: "Ada", key: "a secret" } };
  const chat = new Chat({ options, replies: [calling("clerk: do refund"), DONE] });
  await chat.say("Long ago");
  assert.equal((await chat.answer(await chat.say("Go"), true)).output, "Done.");
  const stored = (await supervisor.history(chat.key)).map(({ remembered }) => remembered);
  assert.doesNotMatch(JSON.stringify(stored), /Long ago|a secret/);
  assert.equal(chat.requests.at(-2).input.at(-1).output, "Ada");
});

test("a provider that repeats an id in each turn is told of every call", async () => {
  const chat = new Chat({ repeatsIds: true });
  for (const input of ["do mail", "do flaky", "do mail", "Thanks"]) {
    assert.equal((await chat.say(input)).output, "Done.");
  }
  assert.deepEqual([chat.lastResults.length, chat.ran], [3, ["mail", "flaky", "mail"]]);
  assert.equal((await chat.answer(await chat.say("do refund"), true)).output, "Done.");
  assert.deepEqual(chat.lastResults.slice(2), [MAILED, "paid"]);
});

test("files reach the model in each later turn", async () => {
  const [chat, paper, url] = [
    new Chat(),
    "data:application/pdf;base64,JVBERg==",
    "https://a.test/b",
  ];
  const files = [
    [PICTURE, "image/png"],
    [paper, "application/pdf"],
    [url, "application/pdf"],
  ];
  const parts = files.map(([url, media_type]) => ({ type: "file", url, media_type }));
  await chat.say([{ type: "text", text: "See" }, ...parts]);
  await chat.say("Thanks");
  assert.deepEqual(chat.requests.at(-1).input[0].content.slice(1), [
    { type: "input_image", image_url: PICTURE, detail: "auto" },
    { type: "input_file", file_data: paper, filename: "file.pdf" },
    { type: "input_file", file_url: url },
  ]);
});

test("a text that ran into the limit is remembered without its calls", async () => {
  const replies = [[{ text: "Half" }, { call: ["mail", "{}"] }, { finish: "length" }]];
  const chat = new Chat({ replies });
  assert.equal((await chat.say("Go")).code, "length_truncated");
  await chat.say("And the rest?");
  assert.deepEqual([chat.lastSaid("assistant"), chat.lastResults, chat.ran], [["Half"], [], []]);
});

test("an answer that a guardrail turns down is not remembered", async () => {
  const trip = { name: "trip", execute: async () => ({ tripwireTriggered: true }) };
  const chat = new Chat({ settings: { outputGuardrails: [trip] } });
  assert.equal((await chat.say("Hi")).code, "guardrail");
  await chat.say("Hi again");
  assert.deepEqual(chat.lastSaid("assistant"), []);
});

test("a handler's answer is remembered", async () => {
  const errorHandlers = { maxTurns: () => ({ finalOutput: "Too long." }) };
  const chat = new Chat({ options: { remember: true, maxTurns: 1, errorHandlers } });
  assert.equal((await chat.say("do mail")).output, "Too long.");
  await chat.say("Thanks");
  assert.deepEqual(chat.lastSaid("assistant"), ["On it.", "Too long."]);
});

test("an answer that is stored is not asked for again", async () => {
  for (const [toolUseBehavior, output] of [
    ["run_llm_again", "Done."],
    ["stop_on_first_tool", MAILED],
  ]) {
    const chat = new Chat({ settings: { toolUseBehavior } });
    const { terminal } = await chat.say("do mail", {}, async (run) => {
      await chat.reply(run);
      chat.requests = [];
      await chat.reply(run);
    });
    assert.deepEqual([terminal.kind, chat.result.finalOutput], ["ok", output]);
    assert.deepEqual([chat.requests, chat.ran], [[], ["mail"]]);
  }
});

test("a later attempt goes on with the agent that was handed to", async () => {
  for (const handoff of [{}, { inputFilter: removeAllTools }]) {
    const chat = new Chat({
      handoff,
      replies: [calling("photo"), calling("billing"), BROKEN, DONE],
    });
    const { output } = await chat.say("Go", {}, (run) =>
      chat.reply(run).catch(() => chat.reply(run)),
    );
    assert.deepEqual(chat.requests[3], chat.requests[2]);
    assert.deepEqual([output, chat.requests[3].instructions], ["Done.", "Bill."]);
    assert.deepEqual(chat.ran, ["photo", "handoff"]);
  }
});

test("a sub-agent that asks in a later attempt is resumed with the whole chat", async () => {
  const chat = new Chat({ replies: [calling("mail"), BROKEN, calling("clerk: do refund"), DONE] });
  const paused = await chat.say("Go", {}, (run) => chat.reply(run).catch(() => chat.reply(run)));
  assert.equal((await chat.answer(paused, true)).output, "Done.");
  assert.deepEqual([...chat.lastResults, ...chat.ran], [MAILED, "Done.", "mail", "refund"]);
});

test("an MCP server's tool can be approved", async () => {
  const inputSchema = { type: "object", properties: {}, required: [] };
  const server = {
    name: "bank",
    listTools: async () => [{ name: "pay", inputSchema }],
    callTool: async () => [{ type: "text", text: "paid" }],
  };
  const chat = new Chat({ settings: { mcpServers: [server] }, replies: [calling("pay"), DONE] });
  const work = (run) => {
    const agent = chat.agent();
    const theirs = agent.getMcpTools.bind(agent);
    const asking = (tool) => Object.assign(tool, { needsApproval: async () => true });
    agent.getMcpTools = async (...given) => (await theirs(...given)).map(asking);
    return follow(run, agent, { remember: true }).then(() => {});
  };
  const { requests, runId } = await chat.say("Go", {}, work);
  const { error } = await chat.say({ [requests[0].id]: true }, { resumes: runId }, work);
  assert.equal(error, undefined);
  assert.match(JSON.stringify(chat.lastResults), /paid/);
});

test("an approved tool has the program's own context", async () => {
  const context = { name: "Ada" };
  const chat = new Chat({
    options: { remember: true, context: Object.assign(context, { context }) },
  });
  await chat.answer(await chat.say("do refund"), true);
  assert.deepEqual(chat.lastResults, ["Ada"]);
  assert.equal(chat.result.runContext.context, context);
});

test("what an approval stores does not grow with the chat", async () => {
  const chat = new Chat();
  for (const _ of [1, 2, 3]) await chat.answer(await chat.say("do refund"), true);
  const sizeOf = ({ remembered }) => JSON.stringify(remembered).replace(/call_\d+/g, "").length;
  const sizes = (await supervisor.history(chat.key)).map(sizeOf);
  assert.deepEqual(sizes.slice(4), sizes.slice(0, 2));
});

test("a set-up that cannot be remembered is refused before any request", async () => {
  const chat = new Chat();
  const errorOf = async (agent, ...given) =>
    (await chat.say("Hi", {}, (run) => follow(run, agent, ...given))).error;
  const own = { session: new sdk.MemorySession(), previousResponseId: "r", conversationId: "c" };
  for (const [name, value] of Object.entries(own)) {
    const error = await errorOf(chat.agent(), { remember: true, [name]: value });
    assert.match(error, new RegExp(`${name}: expected nothing, since under .remember`));
  }
  assert.match(await errorOf(chat.agent(), "Hi", { remember: true }), /input: expected nothing/);
  assert.match(await errorOf(chat.agent()), /or else { remember: true }/);
  for (const tool of [sdk.computerTool({ computer: () => ({}) }), sdk.shellTool({ shell: {} })]) {
    chat.settings = { handoffs: [new sdk.Agent({ name: "Admin", tools: [tool] })] };
    assert.match(
      await errorOf(chat.agent(), { remember: true }),
      /Admin.tools: expected a function/,
    );
  }
  assert.deepEqual(chat.requests, []);
});
