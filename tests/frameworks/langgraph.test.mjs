import assert from "node:assert/strict";
import test from "node:test";
import { CallbackManager } from "@langchain/core/callbacks/manager";
import { AIMessage, AIMessageChunk, RemoveMessage } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import {
  FakeChatModel,
  FakeListChatModel,
  FakeStreamingChatModel,
} from "@langchain/core/utils/testing";
import {
  Annotation,
  Command,
  entrypoint,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  Send,
  START,
  StateGraph,
  task,
} from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import {
  createAgent,
  humanInTheLoopMiddleware,
  modelCallLimitMiddleware,
  modelRetryMiddleware,
  piiMiddleware,
  tool,
  toolCallLimitMiddleware,
  toolRetryMiddleware,
} from "langchain";
import { Supervisor } from "run-terminal";
import { follow } from "run-terminal/frameworks/langgraph";
import { z } from "zod";
import { call, finish, play, says, scripted, text } from "./scripted.mjs";

const HI = { messages: [{ role: "user", content: "Hi" }] };
const THREAD = { configurable: { thread_id: "t" } };
const CUT_OFF = [text("Hel")];
const REFUNDS = [call("refund", '{"cents": 12500}'), finish("tool_calls")];

const modelOn = (configuration) =>
  new ChatOpenAI({ model: "m", apiKey: "none", maxRetries: 0, configuration });
const modelOf = (...replies) => modelOn(scripted(...replies));
const toolOf = (name, act) =>
  tool(act, { name, schema: z.object({ cents: z.number().optional() }) });
const asking = (model, config) => async () => ({ messages: [await model.invoke("Hi", config)] });
const builder = () => new StateGraph(MessagesAnnotation);
const chainOf = (nodes) =>
  builder().addSequence(nodes).addEdge(START, Object.keys(nodes)[0]).compile();
const followed = (graph, input = HI, config = {}) =>
  play((run) => follow(run, graph, input, config));

async function assertEnds(graph, ending, output) {
  const got = await followed(graph);
  assert.deepEqual([got.ending, got.output], [ending, output], got.error);
  return got;
}

test("half-written arguments never run, whatever the finish reason", async () => {
  for (const reason of ["tool_calls", "stop"]) {
    const ran = [];
    const model = modelOf([call("refund", '{"cents": 12'), finish(reason)], says("Done"));
    const tools = [toolOf("refund", ({ cents }) => ran.push(cents))];
    const { error } = await assertEnds(createAgent({ model, tools }), "provider_error", null);
    assert.match(error, /refund are not whole/);
    assert.deepEqual(ran, []);
  }
});

test("a tool that takes no arguments runs", async () => {
  const model = modelOf([call("refund", ""), finish("tool_calls")], says("Done"));
  const agent = createAgent({ model, tools: [toolOf("refund", () => "ok")] });
  assert.equal((await assertEnds(agent, "completed", "Done")).results[0].output, "ok");
});

test("a finish reason that is sent twice is still known", async () => {
  const model = modelOf([...says("Hello"), finish("stop")]);
  const ask = () =>
    model
      .stream("Hi")
      .then(Array.fromAsync)
      .then(() => ({}));
  await assertEnds(chainOf({ ask }), "completed", "Hello");
});

test("an error that the retry middleware passes off as an answer fails the run", async () => {
  const middleware = [modelRetryMiddleware({ maxRetries: 1, initialDelayMs: 0, jitter: false })];
  await assertEnds(createAgent({ model: modelOf(500), middleware }), "provider_error", null);
});

test("every way to try again reads clean", async (t) => {
  const flaky = () => modelOf(CUT_OFF, says("Hello"));
  const single = (node, options) =>
    builder().addNode("ask", node, options).addEdge(START, "ask").compile();
  const retryPolicy = { initialInterval: 0, jitter: false, logWarning: false };
  const inner = task("inner", (model) => model.invoke("Hi").catch(() => null));
  const attempt = task("outer", (model) => inner(model));
  const twice = async (model) => (await attempt(model)) ?? attempt(model);
  const longer = chainOf({ first() {}, second: asking(modelOf(CUT_OFF)) });
  const shorter = chainOf({ first: asking(modelOf(says("Hello"))) });
  const graphs = {
    withFallbacks: single(asking(modelOf(CUT_OFF).withFallbacks([modelOf(says("Hello"))]))),
    "a retry policy": single(asking(flaky()), { retryPolicy }),
    "an error handler": single(asking(modelOf(CUT_OFF)), {
      errorHandler: asking(modelOf(says("Hello"))),
    }),
    "another node": chainOf({
      first: () => asking(modelOf(CUT_OFF))().catch(() => ({})),
      second: asking(modelOf(says("Hello"))),
    }),
    "a shorter graph": single(() => longer.invoke(HI).catch(() => shorter.invoke(HI))),
    "another task": entrypoint("main", () => twice(flaky())),
  };
  for (const [name, graph] of Object.entries(graphs)) {
    await t.test(name, () => assertEnds(graph, "completed", "Hello"));
  }
});

test("a limit is a step limit, also where its middleware throws nothing", async () => {
  for (const exitBehavior of ["end", "error"]) {
    for (const limit of [modelCallLimitMiddleware, toolCallLimitMiddleware]) {
      const middleware = [limit({ runLimit: 1, exitBehavior })];
      const tools = [toolOf("refund", () => "ok")];
      const model = modelOf(REFUNDS, [call("other"), finish("tool_calls")]);
      await assertEnds(createAgent({ model, tools, middleware }), "step_limit", null);
    }
  }
  const loop = builder()
    .addNode("on", () => ({}))
    .addEdge(START, "on")
    .addEdge("on", "on");
  await assertEnds(loop.compile(), "step_limit", null);
});

test("a hidden router that is truncated is excused by the answer", async () => {
  const route = asking(modelOf(says("b", "length")), { tags: ["nostream"] });
  await assertEnds(
    chainOf({ route, answer: asking(modelOf(says("Hello"))) }),
    "completed",
    "Hello",
  );
});

test("a hidden call is guarded, and is shown if it is the graph's answer", async () => {
  const graphOf = (reply) => chainOf({ ask: asking(modelOf(reply), { tags: ["nostream"] }) });
  await assertEnds(graphOf(says("Hel", "length")), "length_truncated", null);
  await assertEnds(graphOf(says("Hello")), "completed", "Hello");
});

test("the output is the masked answer, and a block is a guardrail", async () => {
  const agentOf = (strategy) => {
    const middleware = [piiMiddleware("email", { strategy, applyToOutput: true })];
    return createAgent({ model: modelOf(says("Ask ann@example.com")), middleware });
  };
  await assertEnds(agentOf("redact"), "completed", "Ask [REDACTED_EMAIL]");
  assert.equal((await followed(agentOf("block"))).ending, "guardrail");
});

test("no branch of a fan-out excuses another, under any maxConcurrency", async () => {
  for (const maxConcurrency of [1, 2, 3, undefined]) {
    const graph = builder()
      .addNode("ask", ({ reason }) => asking(modelOf(says("a", reason)))())
      .addConditionalEdges(START, () =>
        ["length", "stop", "stop", "stop"].map((reason) => new Send("ask", { reason })),
      );
    const { ending } = await followed(graph.compile(), HI, { maxConcurrency });
    assert.equal(ending, "length_truncated", `maxConcurrency: ${maxConcurrency}`);
  }
});

test("tasks that run side by side do not excuse each other", async () => {
  const inner = task("inner", (reason) => modelOf(says("a", reason)).invoke("Hi"));
  const outer = task("outer", (reason) => inner(reason));
  const graph = entrypoint("main", () => Promise.all([outer("length"), outer("stop")]));
  assert.equal((await followed(graph)).ending, "length_truncated");
});

test("a branch that is cancelled does not hide the error that cancelled it", async () => {
  const [asked, failed] = [Promise.withResolvers(), Promise.withResolvers()];
  const fetch = (_, { signal }) => {
    asked.resolve();
    signal.addEventListener("abort", () => failed.reject(signal.reason));
    return failed.promise;
  };
  const graph = builder()
    .addNode("ask", asking(modelOn({ ...scripted(), fetch })))
    .addNode("crash", () => asked.promise.then(() => Promise.reject(new RangeError("id"))))
    .addConditionalEdges(START, () => ["ask", "crash"]);
  await assertEnds(graph.compile(), "RangeError", null);
});

test("fake models work", async () => {
  const chunks = ["H", "i"].map((each) => new AIMessageChunk(each));
  for (const model of [
    new FakeChatModel({}),
    new FakeListChatModel({ responses: ["Hi"] }),
    new FakeStreamingChatModel({ chunks }),
  ]) {
    await assertEnds(chainOf({ ask: asking(model) }), "completed", "Hi");
  }
});

test("a package that streams bare tokens is judged by its last chunk", async () => {
  class Terse extends FakeChatModel {
    getLsParams = () => ({ ls_model_name: "m" });

    async *_streamResponseChunks(_, { ending }, manager) {
      yield new ChatGenerationChunk({ text: "Hi", message: new AIMessageChunk("Hi") });
      await manager.handleLLMNewToken("Hi");
      const message = new AIMessageChunk({ content: "", response_metadata: ending });
      yield new ChatGenerationChunk({ text: "", message });
    }
  }
  for (const [ending, expected] of [
    [{ done_reason: "stop" }, "completed"],
    [{ finishReason: "SAFETY" }, "content_filtered"],
    [{ messageStop: { stopReason: "max_tokens" } }, "length_truncated"],
    [{}, "provider_error"],
  ]) {
    await assertEnds(chainOf({ ask: asking(new Terse({}), { ending }) }), expected, "Hi");
  }
});

test("a tool that is retried has one result", async () => {
  let tries = 0;
  const tools = [toolOf("refund", () => (tries++ ? "ok" : Promise.reject(new Error("busy"))))];
  const middleware = [toolRetryMiddleware({ initialDelayMs: 0, jitter: false })];
  const agent = createAgent({ model: modelOf(REFUNDS, says("Done")), tools, middleware });
  const { results } = await assertEnds(agent, "completed", "Done");
  assert.deepEqual(
    results.map(({ output }) => output),
    ["ok"],
  );
});

test("an approved tool runs when the thread is resumed, and holds the idle clock", async () => {
  let slowly;
  const agent = createAgent({
    model: modelOf(REFUNDS, says("Done")),
    tools: [toolOf("refund", () => slowly().then(() => "ok"))],
    middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
    checkpointer: new MemorySaver(),
  });
  assert.equal((await followed(agent, HI, THREAD)).ending, "input_required");
  const { ending, results } = await play((run, { takeLong }) => {
    slowly = takeLong;
    return follow(
      run,
      agent,
      new Command({ resume: { decisions: [{ type: "approve" }] } }),
      THREAD,
    );
  });
  assert.deepEqual([ending, results.map(({ output }) => output)], ["completed", ["ok"]]);
});

test("after a stop in one tool, the chat keeps the result of another", async () => {
  const calls = [call("quick"), call("slow", "{}", 1), finish("tool_calls")];
  const [client, saved] = [scripted(calls, says("Hello")), Promise.withResolvers()];
  const checkpointer = new (class extends MemorySaver {
    async putWrites(config, writes, id) {
      await super.putWrites(config, writes, id);
      if (JSON.stringify(writes).includes("It is done")) saved.resolve();
    }
  })();
  const agentOf = (slow) => {
    const tools = [toolOf("quick", () => "It is done"), toolOf("slow", slow)];
    return createAgent({ model: modelOn(client), tools, checkpointer });
  };
  const stopInTheTool = (stop) => () => saved.promise.then(stop).then(() => new Promise(() => {}));
  await play((run, { stop }) => follow(run, agentOf(stopInTheTool(stop)), HI, THREAD));
  assert.equal(
    (await followed(agentOf(assert.fail), { messages: "Go on" }, THREAD)).output,
    "Hello",
  );
  const [quick, slow, prompt] = client.requests[1].messages.slice(2).map(({ content }) => content);
  assert.deepEqual([quick, prompt], ["It is done", "Go on"]);
  assert.match(slow, /may or may not have taken effect/);
});

test("input that replaces the saved chat gets no results put before it", async () => {
  for (const [state, before] of [
    [Annotation.Root({ messages: Annotation() }), []],
    [MessagesAnnotation, [new RemoveMessage({ id: "asks" })]],
  ]) {
    const asks = new AIMessage({ id: "asks", tool_calls: [{ id: "1", name: "refund", args: {} }] });
    const graph = new StateGraph(state)
      .addNode("wait", () => ({}))
      .addEdge(START, "wait")
      .compile({ checkpointer: new MemorySaver(), interruptBefore: ["wait"] });
    assert.equal((await followed(graph, { messages: [asks] }, THREAD)).ending, "input_required");
    const { result } = await followed(graph, { messages: [...before, ...HI.messages] }, THREAD);
    assert.deepEqual(
      result.messages.map(({ content }) => content),
      ["Hi"],
    );
  }
});

test("a call for several choices is not streamed", async () => {
  const choice = (content) => ({ message: { role: "assistant", content }, finish_reason: "stop" });
  const fetch = async () => Response.json({ choices: ["Hello", "Hi"].map(choice) });
  const model = new ChatOpenAI({ apiKey: "none", n: 2, configuration: { ...scripted(), fetch } });
  await assertEnds(chainOf({ ask: asking(model) }), "completed", "Hello");
});

test("the caller's callbacks are kept, and their config is left as it was", async () => {
  const seen = [];
  const handler = { name: "theirs", awaitHandlers: true, handleLLMEnd: () => seen.push("end") };
  const manager = new CallbackManager();
  manager.addHandler(handler);
  for (const callbacks of [Object.freeze([handler]), manager]) {
    const agent = createAgent({ model: modelOf(says("Hello")) });
    assert.equal((await followed(agent, HI, Object.freeze({ callbacks }))).output, "Hello");
  }
  assert.deepEqual([seen, manager.handlers], [["end", "end"], [handler]]);
});

test("the caller's signal still ends the graph", async () => {
  const agent = createAgent({ model: modelOf(says("Hello")) });
  const { ending, output } = await followed(agent, HI, { signal: AbortSignal.abort() });
  assert.deepEqual([ending, output], ["AbortError", null]);
});

test("a wrong argument says what was expected", async () => {
  const { error } = await assertEnds(builder(), "TypeError", null);
  assert.match(error, /expected a compiled graph.*got StateGraph/);
});

test("a child run's own follow counts its calls once", async () => {
  for (const passesConfigOn of [false, true]) {
    const [supervisor, inner] = [
      new Supervisor(),
      chainOf({ ask: asking(modelOf(says("Hello"))) }),
    ];
    const outcome = await supervisor.run(async (run) => {
      const delegate = async (_, config) => {
        const work = (child) => follow(child, inner, HI, passesConfigOn ? config : {});
        await supervisor.run(work, { parent: run });
        return {};
      };
      await follow(run, chainOf({ delegate }), HI);
    });
    const { byModel, unmeasured } = outcome.usage;
    assert.deepEqual([outcome.reason, outcome.output], ["completed", undefined]);
    assert.equal(unmeasured + (byModel.m?.inputTokens ?? 0) / 10, 1);
  }
});

for (const interruptMode of ["batched", "per_call"]) {
  test(`${interruptMode}: each of like tool calls has its own request`, async () => {
    const again = call("refund", '{"cents": 12500}', 1);
    again.choices[0].delta.tool_calls[0].id = "second-id";
    const agent = createAgent({
      model: modelOf([REFUNDS[0], again, REFUNDS[1]], says("Done")),
      tools: [toolOf("refund", () => "ok")],
      middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true }, interruptMode })],
      checkpointer: new MemorySaver(),
    });
    const { requests } = await followed(agent, HI, THREAD);
    const ids = ["refund-id", "second-id"];
    const [first, second] = ids.map((id) => requests.find((each) => each.tool_call_id === id));
    assert.deepEqual([first.tool, second.input], ["refund", { cents: 12500 }]);
    const [yes, no] = [{ type: "approve" }, { type: "reject" }];
    const resume = first.interrupt_id
      ? { [first.interrupt_id]: { decisions: [yes, no] } }
      : { [first.id]: yes, [second.id]: no };
    const { results } = await followed(agent, new Command({ resume }), THREAD);
    const told = results.map(({ id, output = "denied" }) => `${id} ${output}`);
    assert.deepEqual(told.sort(), ["refund-id ok", "second-id denied"]);
  });
}

test("a plain interrupt is resumed by its request's id, whatever its value", async () => {
  const deep = "[".repeat(99) + "]".repeat(99);
  for (const [value, told] of [
    [{ question: "Which?" }, { value: { question: "Which?" } }],
    [{ when: new Date(0) }, { value: { when: "1970-01-01T00:00:00.000Z" } }],
    ["x".repeat(2_000_000), { value: "x".repeat(100_000), cut: true }],
    [JSON.parse(deep), { value: deep }],
  ]) {
    const graph = builder()
      .addNode("ask", () => ({ messages: [interrupt(value)] }))
      .addEdge(START, "ask")
      .compile({ checkpointer: new MemorySaver() });
    const [{ id, ...rest }] = (await followed(graph, HI, THREAD)).requests;
    assert.deepEqual(rest, told);
    const { result } = await followed(graph, new Command({ resume: { [id]: "This" } }), THREAD);
    assert.equal(result.messages.at(-1).text, "This");
  }
});

test("the error that Gemini's packages throw at a blocked prompt is content_filtered", async () => {
  const model = new FakeListChatModel({ responses: [] });
  model.disableStreaming = true;
  model._generate = () =>
    Promise.reject(Object.assign(new Error("No."), { blockReason: "SAFETY" }));
  const work = (run) => follow(run, chainOf({ ask: () => model.invoke("Hi") }), HI);
  const { code, retryable } = await new Supervisor().run(work);
  assert.deepEqual([code, retryable], ["content_filtered", false]);
});
