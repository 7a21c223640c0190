// What the official `Chat` makes of a model's stream through us, beside the AI SDK alone.

import assert from "node:assert/strict";
import test from "node:test";
import { HttpAgent } from "@ag-ui/client";
import * as ai from "ai";
import { MockLanguageModelV4 } from "ai/test";
import * as ai5 from "ai-5";
import * as ai6 from "ai-6";
import { Supervisor, toResponse } from "run-terminal";
import { follow } from "run-terminal/frameworks/ai";
import { z } from "zod";

globalThis.AI_SDK_LOG_WARNINGS = false;

const SEEDS = 60;
const inputSchema = z.object({ city: z.string(), unit: z.string().default("C") });
const tools = {
  server: ai.tool({ inputSchema, title: "Weather", metadata: { v: 1 }, execute: (input) => input }),
  failing: ai.tool({ inputSchema, execute: () => Promise.reject("closed") }),
  slow: ai.tool({
    inputSchema,
    async *execute() {
      yield* ["a third", "two thirds", "all"];
    },
  }),
  dynamic: ai.dynamicTool({ inputSchema, execute: () => "found" }),
  client: ai.tool({ inputSchema }),
  asked: ai.tool({ inputSchema, execute: () => "paid" }),
  granted: ai.tool({ inputSchema, execute: () => "sent" }),
  forbidden: ai.tool({ inputSchema, execute: () => "never" }),
};
const toolApproval = { asked: "user-approval", granted: "approved", forbidden: "denied" };
const usage = { inputTokens: { total: 3 }, outputTokens: { total: 2 } };
const finish = (unified) => ({ type: "finish", finishReason: { unified }, usage });
const answer = (delta) => [
  { type: "text-start", id: "last" },
  { type: "text-delta", id: "last", delta },
  { type: "text-end", id: "last" },
];

/** The steps of a model, each made of every kind of part, with some of them interleaved. */
function stepsOf(seed) {
  let [state, count] = [seed * 7919 + 1, 0];
  const below = (most) => {
    state = (state * 48271) % 2147483647;
    return (state >> 8) % most;
  };
  const pick = (choices) => choices[below(choices.length)];
  const signed = () => (below(2) ? { providerMetadata: { p: { signature: `s${count++}` } } } : {});
  const block = (kind, id) => [
    { type: `${kind}-start`, id, ...signed() },
    ...Array.from({ length: below(3) }, () => {
      return { type: `${kind}-delta`, id, delta: pick(["", "Hi ", "é\n"]), ...signed() };
    }),
    { type: `${kind}-end`, id, ...signed() },
  ];
  const call = (id, toolName, input, more = {}) => {
    const pieces = [input.slice(0, 5), input.slice(5)];
    const streamed = [
      { type: "tool-input-start", id, toolName, ...more },
      ...pieces.map((delta) => ({ type: "tool-input-delta", id, delta })),
      { type: "tool-input-end", id },
    ];
    const whole = { type: "tool-call", toolCallId: id, toolName, input, ...more, ...signed() };
    return [...(below(2) ? streamed : []), whole];
  };
  const file = (type) => {
    const data = { type: "data", data: pick(["AAEC", new Uint8Array([1, 2])]) };
    return [{ type, mediaType: "image/png", data, ...signed() }];
  };
  const source = (id, fields) => [{ type: "source", id, title: "Atlas", ...fields, ...signed() }];
  const said = [
    (id) => block("text", id),
    (id) => block("reasoning", id),
    () => file("file"),
    () => file("reasoning-file"),
    (id) => source(id, { sourceType: "url", url: "https://example.com/" }),
    (id) => source(id, { sourceType: "document", mediaType: "text/plain", filename: "a.txt" }),
    () => [{ type: "custom", kind: "p.mark", ...signed() }],
    (id) => {
      const result = { type: "tool-result", toolCallId: id, toolName: "search", dynamic: true };
      return [
        ...call(id, "search", '{"q":"x"}', { providerExecuted: true, dynamic: true }),
        ...(below(2) ? [{ ...result, result: "soon", preliminary: true }] : []),
        { ...result, result: ["page"], ...signed() },
      ];
    },
  ];
  const called = (id) => {
    const input = pick([...Array(5).fill('{"city":"Oslo"}'), '{"city":7}', '{"city":"Os']);
    return call(id, pick([...Object.keys(tools), "unknown"]), input);
  };
  const step = (calls) => {
    const makers = [...Array.from({ length: below(6) }, () => pick(said)), ...calls];
    const [lines, parts] = [makers.map((make) => make(`id${count++}`)), []];
    while (lines.length > 0) {
      const at = below(3) ? 0 : below(lines.length);
      parts.push(lines[at].shift());
      if (lines[at].length === 0) lines.splice(at, 1);
    }
    return parts;
  };
  const steps = Array.from({ length: below(3) }, () => step(Array(1 + below(3)).fill(called)));
  const last = [...step([]), ...answer("Done"), finish("stop")];
  return [...steps.map((parts) => [...parts, finish("tool-calls")]), last];
}

const messageMetadata = ({ part }) => (part.type === "finish" ? { mood: "calm" } : undefined);
const respond = (work, protocol, options) =>
  toResponse(new Supervisor().start(work), protocol, { errors: true, ...options });
const SERVERS = {
  alone: (settings) =>
    ai.streamText(settings).toUIMessageStreamResponse({ sendSources: true, messageMetadata }),
  guarded: (settings, ...how) =>
    respond(
      async (run) => {
        await follow(run, (guard) => ai.streamText(guard(settings)), { messageMetadata });
      },
      ...how,
    ),
};

function settingsFor(steps) {
  const [left, prompts] = [[...steps], []];
  const doStream = async ({ prompt }) => {
    prompts.push(prompt);
    return { stream: ReadableStream.from(left.shift() ?? [...answer("More"), finish("stop")]) };
  };
  const model = new MockLanguageModelV4({ doStream });
  const signing = { toolApproval, experimental_toolApprovalSecret: "a secret of the server" };
  return [{ model, tools, ...signing, stopWhen: ai.stepCountIs(9), onError() {} }, prompts];
}

function chatOf(sdk, serve, options = {}) {
  const state = {
    status: "ready",
    messages: [],
    pushMessage: (message) => state.messages.push(structuredClone(message)),
    popMessage: () => state.messages.pop(),
    replaceMessage: (at, message) => state.messages.splice(at, 1, structuredClone(message)),
    snapshot: structuredClone,
  };
  const fetch = async (_, { body }) => serve(JSON.parse(body).messages);
  const transport = new sdk.DefaultChatTransport({ fetch });
  return new (class extends sdk.AbstractChat {})({ state, transport, ...options });
}

/** A user who answers all that is asked, and then says more. */
async function converse(server, steps, sdk = ai, protocol = "ai-sdk") {
  const [[settings, prompts], ran] = [settingsFor(steps), []];
  const serve = async (posted) => {
    const messages = await ai.convertToModelMessages(posted, { tools });
    const continues = posted.at(-1).role === "assistant";
    return SERVERS[server]({ ...settings, messages }, protocol, { continues });
  };
  const onToolCall = ({ toolCall }) => void ran.push([toolCall.toolName, toolCall.input]);
  const chat = chatOf(sdk, serve, { onToolCall });
  await chat.sendMessage({ text: "Hi" });
  for (;;) {
    assert.ifError(chat.error);
    const waits = ({ state }) => ["approval-requested", "input-available"].includes(state);
    const open = chat.lastMessage.parts.filter(waits);
    if (open.length === 0 || sdk !== ai) break;
    for (const { approval, toolCallId } of open) {
      const approved = toolCallId.at(-1) < "6";
      if (approval) await chat.addToolApprovalResponse({ id: approval.id, approved });
      else await chat.addToolOutput({ tool: "client", toolCallId, output: "mild" });
    }
    await chat.sendMessage();
  }
  const { parts, metadata } = structuredClone(chat.lastMessage);
  if (sdk === ai) await chat.sendMessage({ text: "And then?" });
  return { parts, mood: metadata.mood, ran, prompts };
}

/** Leaves out the ids that a server makes up, and the signatures that depend on them. */
function comparable(value) {
  const text = JSON.stringify(value, function (name, each) {
    if (name === "id" && this.type === "reasoning") return undefined;
    if (name === "approval") return { ...each, id: "", signature: typeof each?.signature };
    return each;
  });
  return JSON.parse(text);
}

test("the client has the same message, and the provider the same requests", async () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const expected = comparable(await converse("alone", stepsOf(seed)));
    const got = comparable(await converse("guarded", stepsOf(seed)));
    assert.deepEqual({ seed, ...got }, { seed, ...expected });
  }
});

test("a browser runs a client tool with its defaults, and none that was refused", async () => {
  const call = (toolCallId, input) => ({
    type: "tool-call",
    toolName: "client",
    toolCallId,
    input,
  });
  const step = [call("a", '{"city":7}'), call("b", '{"city":"Oslo"}'), finish("tool-calls")];
  const { ran } = await converse("guarded", [step]);
  assert.deepEqual(ran, [["client", { city: "Oslo", unit: "C" }]]);
});

for (const [sdk, protocol] of [
  [ai6, "ai-sdk-6"],
  [ai5, "ai-sdk-5"],
]) {
  test(`${protocol}: the client takes every kind of part`, async () => {
    const pick = ({ parts }) =>
      parts.flatMap(({ type, text, url }) =>
        /^(text|file|source-url)$/.test(type) ? [text ?? url] : [],
      );
    for (let seed = 0; seed < SEEDS / 2; seed++) {
      const old = pick(await converse("guarded", stepsOf(seed), sdk, protocol));
      const all = pick(await converse("alone", stepsOf(seed)));
      assert.deepEqual(old, all.slice(0, old.length));
    }
  });
}

for (const [version, sdk] of Object.entries({ 5: ai5, 6: ai6, 7: ai })) {
  test(`a client on version ${version} gets through a retry with the default protocol`, async () => {
    const work = (run) => {
      const broken = run.message();
      broken.emit("Hel");
      broken.retract();
      run.message().emit("Hello");
    };
    const chat = chatOf(sdk, () => respond(work, "ai-sdk"));
    await chat.sendMessage({ text: "Hi" });
    assert.deepEqual([chat.error, chat.lastMessage.parts.at(-1).text], [undefined, "Hello"]);
  });
}

test("AG-UI's client takes every kind of part, and has no provider's metadata", async () => {
  for (let seed = 0; seed < SEEDS / 2; seed++) {
    const [settings] = settingsFor(stepsOf(seed));
    const text = await SERVERS.guarded({ ...settings, prompt: "Hi" }, "ag-ui").text();
    const fetch = async () =>
      new Response(text, { headers: { "content-type": "text/event-stream" } });
    let last;
    const onRunFinishedEvent = ({ event }) => {
      last = event;
    };
    await new HttpAgent({ url: "http://127.0.0.1", fetch }).runAgent({}, { onRunFinishedEvent });
    assert.equal(last.usage[0].totalTokens % 5, 0);
    assert.doesNotMatch(text, /signature/);
  }
});

test("AG-UI: a call whose id repeats leaves the earlier turn as it was", async () => {
  const fetch = async (_, { body }) => {
    const { messages } = JSON.parse(body);
    const knownCalls = messages.flatMap(({ toolCalls = [] }) => toolCalls.map(({ id }) => id));
    const work = (run) => {
      for (const round of [1, 2]) {
        run.message().toolCall("call_0", "look", [messages.at(-1).content, round]);
        run.toolResult("call_0", { output: round });
      }
    };
    return respond(work, "ag-ui", { knownCalls });
  };
  const agent = new HttpAgent({ url: "http://127.0.0.1", fetch });
  for (const content of ["a", "b"]) {
    agent.addMessage({ id: content, role: "user", content });
    await agent.runAgent();
  }
  const calls = agent.messages.flatMap(({ toolCalls = [] }) => toolCalls);
  const inputs = calls.map((call) => call.function.arguments);
  assert.deepEqual(inputs, ['["a",1]', '["a",2]', '["b",1]', '["b",2]']);
});

test("a picture of 3 MB is an answer, and a data part keeps its id or is transient", async () => {
  const data = { type: "data", data: new Uint8Array(3_000_000) };
  const [settings] = settingsFor([
    [{ type: "file", mediaType: "image/png", data }, finish("stop")],
  ]);
  const work = async (run) => {
    for (const data of [1, 2]) run.show({ type: "data-progress", id: "p", data });
    run.show({ type: "data-toast", data: "Drawing", transient: true });
    await follow(run, (guard) => ai.streamText(guard({ ...settings, prompt: "Draw" })));
  };
  const chat = chatOf(ai, () => respond(work, "ai-sdk"));
  await chat.sendMessage({ text: "Draw" });
  const parts = chat.lastMessage.parts.map(({ type, data, url }) => [type, data ?? url?.length]);
  assert.deepEqual(parts, [
    ["data-progress", 2],
    ["step-start", undefined],
    ["file", 4_000_022],
  ]);
});

test("what a transform takes out is not shown", async () => {
  const source = (id) => ({ type: "source", sourceType: "url", id, url: `https://${id}.example/` });
  const [settings] = settingsFor([
    [source("inner"), source("outer"), ...answer("Hi"), finish("stop")],
  ]);
  const experimental_transform = () =>
    new TransformStream({
      transform: (part, sink) => void (part.id === "inner" || sink.enqueue(part)),
    });
  const text = await SERVERS.guarded(
    { ...settings, prompt: "Hi", experimental_transform },
    "ai-sdk",
  ).text();
  assert.deepEqual([text.includes("inner"), text.includes("outer")], [false, true]);
});

test("an app's own `onFinish` saves the message under the id that the client has", async () => {
  const saved = [];
  const [settings] = settingsFor([]);
  const work = async (run) => {
    const result = await follow(run, (guard) =>
      ai.streamText(guard({ ...settings, prompt: "Hi" })),
    );
    const onFinish = ({ responseMessage }) => void saved.push(responseMessage.id);
    await Array.fromAsync(result.toUIMessageStream({ onFinish }));
    const own = { originalMessages: [], generateMessageId: ai.generateId, onFinish };
    await result.toUIMessageStreamResponse(own).text();
  };
  const chat = chatOf(ai, () => respond(work, "ai-sdk"));
  await chat.sendMessage({ text: "Hi" });
  assert.deepEqual(saved, [chat.lastMessage.id, chat.lastMessage.id]);
});
