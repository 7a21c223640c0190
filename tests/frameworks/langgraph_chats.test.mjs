// What LangGraph's `follow` gives the model under `remember`, and which tools it runs.
// test_langgraph_chats.py serves the strict provider and PostgreSQL.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import test from "node:test";
import { ChatAnthropic } from "@langchain/anthropic";
import { RemoveMessage } from "@langchain/core/messages";
import { FakeListChatModel } from "@langchain/core/utils/testing";
import * as lg from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { ChatOpenAI } from "@langchain/openai";
import * as lc from "langchain";
import { Supervisor } from "run-terminal";
import { follow } from "run-terminal/frameworks/langgraph";
import { openLedger } from "run-terminal/ledger";
import { z } from "zod";

const { MemorySaver, START, StateGraph } = lg;
const visits = lg.Annotation({ reducer: (a, b) => a + b, default: () => 0 });
const State = lg.Annotation.Root({ ...lg.MessagesAnnotation.spec, visits });

class Chat {
  ran = [];
  requests = [];
  given = [null, {}];
  begun = Promise.withResolvers();
  mayEnd = Promise.withResolvers();

  constructor(ledger) {
    const noting = (url, init) => {
      this.requests.push(JSON.parse(init.body).messages);
      if (!this.repeatsIds) return fetch(url, init);
      return fetch(url, init).then(async (response) => {
        return new Response((await response.text()).replace(/call_\d+/, "call_0"), response);
      });
    };
    this.model = new ChatOpenAI({ model: "m", configuration: { fetch: noting } });
    this.thinker = new ChatAnthropic({
      model: "m",
      streaming: true,
      clientOptions: { fetch: noting },
    });
    const giving = (name, result) => this.ran.push(name) && result;
    const tools = {
      look: () => giving("look", "seen"),
      refund: () => giving("refund", "paid"),
      sign: () => giving(`sign ${lg.interrupt("Who?")}`, "signed"),
      countersign: () =>
        giving(`countersign ${lg.interrupt("Who?")} ${lg.interrupt("Who else?")}`, "signed"),
      slow: async () => {
        this.begun.resolve(this.ran.push("slow"));
        await this.mayEnd.promise;
        return "waited";
      },
      deputy: async () => {
        await this.plain().invoke({ messages: "do look sign" });
        return "delegated";
      },
      broken: () => {
        this.ran.push("broken");
        throw new Error("out of order");
      },
      helper: async () => {
        const inner = this.agent(undefined, [approving(["refund"])]);
        return (await inner.invoke({ messages: "do look refund" })).messages.at(-1).text;
      },
    };
    const schema = z.object({});
    this.tools = Object.entries(tools).map(([name, act]) => lc.tool(act, { name, schema }));
    this.ledger = ledger;
    this.startWorker();
  }

  startWorker() {
    this.supervisor = new Supervisor({ ledger: this.ledger });
    this.supervisor.register("reply", async (run) => {
      const [input, config] = this.given;
      this.result = await follow(run, this.graph, input, { ...config, remember: true });
    });
  }

  agent(checkpointer, middleware = [], model = this.model) {
    return lc.createAgent({ model, tools: this.tools, middleware, checkpointer });
  }

  plain(checkpointer, tools = new ToolNode(this.tools)) {
    const model = this.model.bindTools(this.tools);
    return new StateGraph(State)
      .addNode("visit", () => ({ visits: 1 }))
      .addNode("ask", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
      .addNode("tools", tools)
      .addEdge(START, "visit")
      .addEdge("visit", "ask")
      .addConditionalEdges("ask", toolsCondition)
      .addEdge("tools", "ask")
      .compile({ checkpointer });
  }

  submit(input, options) {
    return this.supervisor.submit("reply", { key: "chat", input, ...options });
  }

  async say(input, options) {
    return (await this.submit(input, options)).outcome();
  }

  answer(paused, ...answers) {
    assert.equal(paused.code, "input_required", paused.error);
    const input = Object.fromEntries(paused.requests.map(({ id }, at) => [id, answers[at]]));
    return this.submit(input, { resumes: paused.runId });
  }

  told(role) {
    return this.requests.at(-1).flatMap((each) => (each.role === role ? [each.content] : []));
  }
}

function play(name, scene) {
  test(name, { timeout: 60_000 }, async () => {
    const home = mkdtempSync(`${tmpdir()}/langgraph-chats-`);
    const chat = new Chat(await openLedger(`${home}/runs.db`));
    try {
      await scene(chat);
    } finally {
      chat.mayEnd.resolve();
      await chat.supervisor.drain();
      await chat.ledger.close();
      rmSync(home, { recursive: true });
    }
  });
}

function approving(names, interruptMode) {
  const interruptOn = Object.fromEntries(names.map((name) => [name, true]));
  return lc.humanInTheLoopMiddleware({ interruptOn, interruptMode });
}

function oneNode(state, node, checkpointer) {
  return new StateGraph(state)
    .addNode("only", node)
    .addEdge(START, "only")
    .compile({ checkpointer });
}

async function completed(handle) {
  const { reason, code, error } = await (await handle).outcome();
  assert.deepEqual([reason, code], ["completed", undefined], error);
}

const forgetful = lc.createMiddleware({
  name: "forgetful",
  beforeAgent: ({ messages }) => ({
    messages: messages.slice(0, -1).map(({ id }) => new RemoveMessage({ id })),
  }),
});
const summingUp = (keep) =>
  lc.summarizationMiddleware({
    model: new FakeListChatModel({ responses: ["A summary"] }),
    trigger: { messages: keep + 1 },
    keep: { messages: keep },
  });
const around = (agent, saver) => oneNode(lg.MessagesAnnotation, agent.graph, saver);
const masking = lc.createMiddleware({
  name: "Masking",
  beforeModel: ({ messages }) => ({
    messages: messages
      .filter(({ type, text }) => type === "human" && text.includes("@"))
      .map(
        ({ id, text }) => new lc.HumanMessage({ id, content: text.replace(/\S+@\S+/, "[mail]") }),
      ),
  }),
});

const GRAPHS = {
  agent: (chat, saver) => chat.agent(saver),
  thinking: (chat, saver) => chat.agent(saver, [], chat.thinker),
  plain: (chat, saver) => chat.plain(saver),
  subgraph: (chat, saver) => around(chat.agent(), saver),
  trimmed: (chat, saver) => chat.agent(saver, [forgetful]),
  summed: (chat, saver) => chat.agent(saver, [summingUp(4)]),
  masked: (chat, saver) => chat.agent(saver, [masking]),
  retried: (chat, saver) => chat.agent(saver, [lc.toolRetryMiddleware()]),
};

for (const [kind, build] of Object.entries(GRAPHS)) {
  play(`the provider is asked as the framework would ask: ${kind}`, async (chat) => {
    const inputs = ["I am a@example.com", "do look refund", "Thanks", "do look"];
    const asked = () =>
      JSON.stringify(chat.requests.splice(0), (name, each) => (/id$/.test(name) ? "" : each));
    const own = build(chat, new MemorySaver());
    for (const content of inputs) {
      const config = { configurable: { thread_id: "t" } };
      await own.invoke({ messages: [{ role: "user", content }] }, config);
    }
    const expected = asked();
    for (const saver of [new MemorySaver(), undefined]) {
      chat.graph = build(chat, saver);
      for (const input of inputs) await completed(chat.submit(input, { key: `${saver}` }));
      assert.deepEqual(JSON.parse(asked()), JSON.parse(expected));
      const turns = await chat.supervisor.history(`${saver}`);
      assert.doesNotMatch(JSON.stringify(turns.at(-1).remembered), /Thanks|refund/);
    }
  });
}

play("quick messages stand once, and keys stay apart", async (chat) => {
  chat.graph = chat.agent(new MemorySaver());
  await chat.say("Other", { key: "other" });
  for (const input of "AB") await chat.submit(input);
  await completed(chat.submit("C"));
  assert.deepEqual(chat.told("user"), ["A", "B", "C"]);
});

play("a message that no turn has masked does not reach the model", async (chat) => {
  chat.graph = chat.agent(undefined, [lc.piiMiddleware("email", { strategy: "redact" })]);
  await chat.submit("I am ann@example.com", { delayMs: 60_000 });
  assert.match(`${(await chat.say("Hi")).error}`, /mask a message before you submit it/);
  assert.deepEqual(chat.requests, []);
});

play("a thread from before is refused and left whole", async (chat) => {
  const [saver, thread] = [new MemorySaver(), { configurable: { thread_id: "chat" } }];
  chat.graph = chat.agent(saver);
  await chat.graph.invoke({ messages: "Earlier" }, thread);
  const before = await saver.getTuple(thread);
  for (const input of "AB") assert.match(`${(await chat.say(input)).error}`, /delete the thread/);
  assert.deepEqual(await saver.getTuple(thread), before);
  await saver.deleteThread("chat");
  await completed(chat.submit("C"));
  assert.deepEqual(chat.told("user"), ["A", "B", "C"]);
});

for (const kind of ["agent", "plain", "subgraph", "all summed up"]) {
  for (const last of ["do look", "do sign"]) {
    play(`what was erased does not come back from the thread: ${kind}, ${last}`, async (chat) => {
      const saver = new MemorySaver();
      chat.graph = GRAPHS[kind]?.(chat, saver) ?? chat.agent(saver, [summingUp(2)]);
      await chat.say(`Secret: ${last}`);
      await chat.ledger.erase({ key: "chat" });
      await completed(chat.submit("Hi"));
      assert.deepEqual(chat.requests.at(-1), [{ role: "user", content: "Hi" }]);
    });
  }
}

play("an agent goes on after a tool's error and an edit", async (chat) => {
  chat.graph = lc.createAgent({
    model: chat.model,
    tools: chat.tools,
    systemPrompt: "Be brief",
    responseFormat: lc.toolStrategy({ title: "Answer", type: "object", properties: {} }),
    checkpointer: new MemorySaver(),
  });
  await chat.say("do broken");
  const typo = await chat.submit("Typo: do Answer");
  await completed(typo);
  await completed(chat.submit("do Answer", { replaces: typo.runId }));
  await completed(chat.submit("Again, do Answer"));
  assert.deepEqual(chat.told("user"), ["do broken", "do Answer", "Again, do Answer"]);
  assert.deepEqual([chat.told("system").length, chat.ran], [1, ["broken"]]);
  assert.match(chat.told("tool")[0], /out of order/);
  assert.deepEqual(chat.result.structuredResponse, {});
});

play("a file reaches the model in later turns", async (chat) => {
  const url = "data:image/png;base64,AAAA";
  chat.graph = chat.agent();
  const file = { type: "file", url, media_type: "image/png" };
  await completed(chat.submit([file, { type: "text", text: "See" }]));
  await chat.say("Again");
  assert.equal(chat.told("user")[0][0].image_url.url, url);
});

for (const mode of ["batched", "per_call"]) {
  for (const isInner of [false, true]) {
    play(`approvals are acted on once: ${mode}, ${isInner}`, async (chat) => {
      const [asking, saver] = [[approving(["refund", "slow"], mode)], new MemorySaver()];
      chat.graph = isInner
        ? around(chat.agent(undefined, asking), saver)
        : chat.agent(saver, asking);
      const paused = await chat.say("do look refund slow");
      await completed(chat.answer(paused, ...paused.requests.map(({ tool }) => tool === "refund")));
      await chat.say("do refund");
      await chat.say("Never mind");
      assert.deepEqual(chat.ran.sort(), ["look", "refund"]);
      const results = chat.told("tool");
      assert.match(results.pop(), /not approved/);
      assert.ok(results.length === 3 && results.includes("seen") && results.includes("paid"));
    });
  }
}

for (const kind of ["agent", "plain", "subgraph", "retried"]) {
  play(`a tool that asks does not make its sibling run again: ${kind}`, async (chat) => {
    chat.graph = GRAPHS[kind](chat, new MemorySaver());
    await completed(chat.answer(await chat.say("do look sign"), "Ada"));
    assert.deepEqual(chat.ran, ["look", "sign Ada"]);
    assert.deepEqual(chat.told("tool"), ["seen", "signed"]);
    assert.equal(chat.result.visits ?? 1, 1);
  });
}

for (const names of ["look countersign", "countersign look"]) {
  play(`a tool may ask again beside a finished call: ${names}`, async (chat) => {
    chat.graph = chat.plain(new MemorySaver());
    const again = await (await chat.answer(await chat.say(`do ${names}`), "Ada")).outcome();
    await completed(chat.answer(again, "Bob"));
    assert.deepEqual(chat.ran, ["look", "countersign Ada Bob"]);
  });
}

/** A graph whose own node takes up the calls in the next of `orders` each time that it runs. */
function callingInOrder(chat, ...orders) {
  return chat.plain(new MemorySaver(), async ({ messages }) => {
    const results = [];
    for (const at of orders.shift()) {
      const call = messages.at(-1).tool_calls[at];
      results.push(await chat.tools.find(({ name }) => name === call.name).invoke(call));
    }
    return { messages: results };
  });
}

play("an answer reaches no call but the one that asked", async (chat) => {
  chat.graph = callingInOrder(chat, [0, 1], [1, 0]);
  const paused = await chat.say("do sign sign");
  const { reason, error } = await (await chat.answer(paused, "Ada")).outcome();
  assert.deepEqual([reason, chat.ran], ["failed", []]);
  assert.match(error, /Send\(/);
});

play("a call may follow the one that was answered", async (chat) => {
  chat.graph = callingInOrder(chat, [0, 1], [0, 1]);
  await completed(chat.answer(await chat.say("do sign look"), "Ada"));
  assert.deepEqual(chat.ran, ["sign Ada", "look"]);
});

play("a call whose retry asks may have taken effect", async (chat) => {
  const sign = () => {
    const count = chat.ran.push(chat.ran.length > 0 ? lg.interrupt("Who?") : "failed");
    if (count === 1) throw new Error("out of order");
    return "signed";
  };
  chat.tools = [lc.tool(sign, { name: "sign", schema: z.object({}) })];
  chat.graph = chat.agent(new MemorySaver(), [lc.toolRetryMiddleware({ initialDelayMs: 0 })]);
  await completed(chat.answer(await chat.say("do sign"), "Ada"));
  const told = "The tool was interrupted, and may have taken effect.";
  assert.deepEqual([chat.ran, chat.told("tool")], [["failed"], [told]]);
});

play("an approved call runs though an earlier one had its id", async (chat) => {
  chat.graph = chat.agent(new MemorySaver(), [approving(["refund"])]);
  chat.repeatsIds = true;
  await chat.say("do look");
  await completed(chat.answer(await chat.say("do refund look"), true));
  assert.deepEqual(chat.told("tool").sort(), ["paid", "seen", "seen"]);
});

play("a sub-agent asks through its tool", async (chat) => {
  chat.graph = chat.agent(new MemorySaver());
  await completed(chat.answer(await chat.say("do helper"), true));
  await chat.say("Thanks");
  assert.deepEqual([chat.ran.sort(), chat.told("tool")], [["look", "refund"], ["Done."]]);
});

play("a resumed sub-agent that would repeat a call is refused", async (chat) => {
  chat.graph = chat.agent(new MemorySaver());
  const { error } = await (await chat.answer(await chat.say("do deputy"), "Ada")).outcome();
  assert.equal(chat.ran.filter((name) => name === "look").length, 1);
  assert.match(`${error}`, /Send\(/);
  await completed(chat.submit("Hi"));
});

play("an approved tool that a newer message cuts off is told of", async (chat) => {
  chat.graph = chat.agent(new MemorySaver(), [approving(["slow"])]);
  await chat.answer(await chat.say("do slow"), true);
  await chat.begun.promise;
  const thanks = await chat.submit("Thanks");
  chat.mayEnd.resolve();
  await completed(thanks);
  assert.deepEqual([chat.ran, chat.told("tool")], [["slow"], ["waited"]]);
});

play("a turn that changes workers keeps its place and its state", async (chat) => {
  const saver = PostgresSaver.fromConnString(process.env.CHECKPOINTS_URL);
  try {
    await saver.setup();
    chat.graph = chat.plain(saver);
    await completed(chat.answer(await chat.say("do sign"), "Ada"));
    const first = await chat.submit("do slow");
    await chat.begun.promise;
    const second = await chat.submit("New address", { ifBusy: "queue" });
    await chat.supervisor.drain({ waitMs: 0 });
    chat.startWorker();
    await completed(first);
    await completed(second);
  } finally {
    await saver.end();
  }
  assert.deepEqual(chat.told("user"), ["do sign", "do slow", "New address"]);
  assert.deepEqual(chat.ran, ["sign Ada", "slow"]);
  assert.match(chat.told("tool").join(), /^signed,.*may have taken effect/);
  assert.equal(chat.result.visits, 3);
});

const agent = (chat) => chat.agent();
const REFUSED = {
  "no messages": [() => oneNode(lg.Annotation.Root({ visits }), () => ({})), "Hi", "MessagesAnn"],
  approvals: [
    (chat) => chat.agent(undefined, [approving(["look"])]),
    "do look",
    "{ checkpointer }",
  ],
  "a pause": [agent, "do sign", "{ checkpointer }"],
  "two pauses": [(chat) => chat.plain(new MemorySaver()), "do sign sign", "Send("],
  messages: [agent, "Hi", "input: expected", { messages: "Hi" }],
  "a command": [agent, "Hi", "input: expected", new lg.Command({ resume: 1 })],
  "a thread": [agent, "Hi", "thread_id: expected", null, { configurable: { thread_id: "shared" } }],
  "a subgraph's own chat": [
    (chat) => around(chat.agent(true), new MemorySaver()),
    "Hi",
    "checkpointer: true",
  ],
  "a stray tool": [
    (chat) => oneNode(State, async () => ({ messages: await chat.tools[0].invoke({}) })),
    "Hi",
    "tool.invoke(toolCall)",
  ],
};

for (const [kind, [build, input, advice, ...given]] of Object.entries(REFUSED)) {
  play(`a set-up that would break a promise is refused: ${kind}`, async (chat) => {
    [chat.graph, chat.given] = [build(chat), given];
    const { reason, error } = await chat.say(input);
    assert.deepEqual([reason, chat.ran], ["failed", []]);
    assert.ok(error.includes(advice), error);
  });
}

play("a resume says so if the checkpointer has lost the pause", async (chat) => {
  chat.graph = chat.agent(new MemorySaver(), [approving(["refund"])]);
  const paused = await chat.say("do refund");
  chat.graph = chat.agent(new MemorySaver(), [approving(["refund"])]);
  assert.match((await (await chat.answer(paused, true)).outcome()).error, /all workers share/);
  await completed(chat.submit("Hi"));
});

play("the model is told why a call was denied", async (chat) => {
  chat.graph = chat.agent(new MemorySaver(), [approving(["refund"])]);
  const { requests, runId } = await chat.say("do refund");
  const [{ id }] = requests;
  await completed(chat.submit({ [id]: false, reasons: { [id]: "Too dear" } }, { resumes: runId }));
  assert.deepEqual(chat.ran, []);
  assert.match(chat.told("tool")[0], /Too dear/);
});
