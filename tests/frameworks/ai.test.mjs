// The AI SDK and Mastra, where the table of situations has no word for it.

import assert from "node:assert/strict";
import test from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { Agent } from "@mastra/core/agent";
import * as ai from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { Supervisor } from "run-terminal";
import { follow } from "run-terminal/frameworks/ai";
import { ManualClock } from "run-terminal/testing";
import { z } from "zod";
import { impatient } from "./integrations/ai_sdk.mjs";
import * as mastra from "./integrations/mastra.mjs";

const model = createOpenAI().chat("m");
const outcomeOf = (work) => new Supervisor({ strict: true }).run(work);
const endingOf = ({ reason, code }) => code ?? reason;
const toolOf = (execute) => ai.tool({ inputSchema: z.object({}), execute });

const usage = { inputTokens: { total: 3 }, outputTokens: { total: 2 } };
const finish = (unified, raw) => ({ type: "finish", finishReason: { unified, raw }, usage });
const toolCall = (toolName) => ({ type: "tool-call", toolCallId: "1", toolName, input: "{}" });
const text = (delta, more = {}) => [
  { type: "text-start", id: delta, ...more },
  { type: "text-delta", id: delta, delta },
  { type: "text-end", id: delta },
];
const saying = (...replies) =>
  new MockLanguageModelV4({
    doStream: async () => ({ stream: ReadableStream.from(replies.shift()) }),
  });

const FORMS = {
  guard: (run, settings, options) =>
    follow(run, (guard) => ai.streamText(guard(settings)), options),
  agent(run, { prompt, experimental_transform, ...settings }, options) {
    const agent = new ai.ToolLoopAgent({ ...settings, experimental_transform });
    const call = { prompt, experimental_transform, abortSignal: run.signal };
    return follow(
      run,
      (guard) => new ai.ToolLoopAgent(guard(agent.settings)).stream(call),
      options,
    );
  },
};

function play(form, settings, options) {
  const all = Object.freeze({ model, prompt: "Hi", maxRetries: 0, onError() {}, ...settings });
  return outcomeOf(async (run) => void (await FORMS[form](run, all, options)));
}

for (const form of Object.keys(FORMS)) {
  const ending = async (...given) => endingOf(await play(form, ...given));

  test(`${form}: a socket that is reset is the provider's fault`, async () => {
    const { code, retryable } = await play(form, { prompt: "reset" });
    assert.deepEqual([code, retryable], ["provider_error", true]);
  });

  test(`${form}: a stop at a final tool is an answer, and one at a limit is not`, async () => {
    const [prompt, final] = ["call finalAnswer", ai.hasToolCall("finalAnswer")];
    const given = (stopWhen, execute) => ({
      prompt,
      stopWhen,
      tools: { finalAnswer: toolOf(execute) },
    });
    const [done, fail, one] = [() => "done", () => Promise.reject("no"), ai.isStepCount(1)];
    const spent = ({ steps }) => steps[0].usage.inputTokens !== 0;
    assert.equal(await ending(given(final, done)), "completed");
    assert.equal(await ending(given([one, final], done)), "completed");
    assert.equal(await ending(given(final)), "completed");
    assert.equal(await ending(given(final, fail)), "step_limit");
    assert.equal(await ending(given([one, ai.hasToolCall("other")], done)), "step_limit");
    assert.equal(await ending(given(spent, done)), "step_limit");
    assert.equal(await ending(given(one, done), { accept: ["step_limit"] }), "completed");
    assert.equal(await ending(given(one)), "input_required");
  });

  test(`${form}: approvals and tools without \`execute\` are requests, and no others`, async () => {
    const tools = {
      look: toolOf(() => "ok"),
      locate: toolOf(),
      pay: { ...toolOf(() => "ok"), needsApproval: true },
    };
    const calls = Object.keys(tools).map((name) => ({ ...toolCall(name), toolCallId: name }));
    const settings = { prompt: "Hi", tools, model: saying([...calls, finish("tool-calls")]) };
    const { requests } = await outcomeOf(async (run) => void (await FORMS[form](run, settings)));
    assert.deepEqual(requests, [
      { id: requests[0].id, tool_call_id: "pay", tool: "pay", input: {} },
      { id: "locate", tool_call_id: "locate", tool: "locate", input: {}, kind: "client_tool" },
    ]);
  });

  test(`${form}: an output must fit its schema`, async () => {
    const output = ai.Output.object({ schema: z.object({ cents: z.number() }) });
    const given = (json) => ({ output, model: saying([...text(json), finish("stop")]) });
    assert.equal(await ending(given('{"cents": 1}')), "completed");
    assert.equal(await ending(given('{"cents": "one"}')), "AI_NoObjectGeneratedError");
    const list = { output: ai.Output.array({ element: z.number() }) };
    assert.equal(await ending({ ...given('{"elements": [1]}'), ...list }), "completed");
    assert.equal(await ending({ ...given("[]"), ...list }), "AI_NoObjectGeneratedError");
  });

  test(`${form}: a refusal, and a reason that only the provider knows`, async () => {
    assert.equal(await ending({ prompt: "refusal" }), "content_filtered");
    const model = saying([finish("error", "MALFORMED_FUNCTION_CALL")]);
    assert.match((await play(form, { model })).error, /MALFORMED_FUNCTION_CALL/);
  });

  test(`${form}: a tool call is not accepted with the flaw that kept it from running`, async () => {
    const model = saying([toolCall("refund"), finish("length")]);
    const settings = { model, tools: { refund: toolOf(() => "done") } };
    assert.equal(await ending(settings, { accept: ["length_truncated"] }), "length_truncated");
  });

  test(`${form}: the summary of a compaction is not the answer`, async () => {
    const summary = text("So far", { providerMetadata: { anthropic: { type: "compaction" } } });
    const model = saying([...summary, ...text("Hello"), finish("stop")]);
    assert.equal((await play(form, { model })).output, "Hello");
  });

  test(`${form}: text is shown as a transform leaves it`, async () => {
    const transform = (part, sink) =>
      sink.enqueue(part.type === "text-delta" ? { ...part, text: "*" } : part);
    const outcome = await play(form, {
      experimental_transform: () => new TransformStream({ transform }),
    });
    assert.deepEqual([outcome.reason, outcome.output], ["completed", "**"]);
  });

  test(`${form}: a model of version 2 is understood`, async () => {
    const last = {
      type: "finish",
      finishReason: "length",
      usage: { inputTokens: 3, outputTokens: 2 },
    };
    const model = Object.assign(saying([...text("Hel"), last]), { specificationVersion: "v2" });
    const { code, usage } = await play(form, { model, onWarning() {} });
    assert.deepEqual([code, usage.inputTokens, usage.outputTokens], ["length_truncated", 3, 2]);
  });
}

const V2_COUNTS = { inputTokens: 10, outputTokens: 5, totalTokens: 15, cachedInputTokens: 80 };
for (const [provider, counts, providerMetadata, expected] of [
  [
    "anthropic.messages",
    V2_COUNTS,
    { anthropic: { cacheCreationInputTokens: 7 } },
    [97, 5, 80, 7, 0],
  ],
  [
    "amazon-bedrock",
    V2_COUNTS,
    { bedrock: { usage: { cacheWriteInputTokens: 7 } } },
    [97, 5, 80, 7, 0],
  ],
  ["amazon-bedrock", { ...V2_COUNTS, cachedInputTokens: 4 }, undefined, [14, 5, 4, 0, 0]],
  ["openai.chat", { ...V2_COUNTS, cachedInputTokens: 4 }, undefined, [10, 5, 4, 0, 0]],
  [
    "google",
    { inputTokens: 10, outputTokens: 5, totalTokens: 45, reasoningTokens: 30 },
    undefined,
    [10, 35, 0, 0, 30],
  ],
]) {
  test(`the totals of a version 2 model of ${provider} have the cache and the reasoning`, async () => {
    const last = { type: "finish", finishReason: "stop", usage: counts, providerMetadata };
    const model = Object.assign(saying([...text("Hi"), last]), {
      specificationVersion: "v2",
      provider,
    });
    const { usage } = await play("guard", { model, onWarning() {} });
    const kinds = ["input", "output", "cacheRead", "cacheWrite", "reasoning"];
    assert.deepEqual(
      kinds.map((kind) => usage[`${kind}Tokens`]),
      expected,
    );
  });
}

test("a result that has begun is refused, and the error shows the guarded form", async () => {
  const begun = ai.streamText({ model: saying([...text("Hi"), finish("stop")]), prompt: "Hi" });
  const { code, error } = await outcomeOf((run) => follow(run, begun));
  assert.equal(code, "TypeError");
  assert.match(error, /follow\(run, \(guard\) => streamText\(guard\(/);
});

test("generateText with no follow is rate_limited by a 429, with retries or without", async () => {
  for (const maxRetries of [0, 1]) {
    const outcome = await outcomeOf(() => ai.generateText({ model, prompt: "429", maxRetries }));
    assert.deepEqual([outcome.code, outcome.retryable], ["rate_limited", true]);
  }
});

test("guard keeps a tool from running after an error that the provider went on from", async () => {
  const parts = [{ type: "error", error: "lost" }, toolCall("refund"), finish("tool-calls")];
  const execute = test.mock.fn();
  const outcome = await play("guard", { model: saying(parts), tools: { refund: toolOf(execute) } });
  assert.deepEqual([outcome.code, execute.mock.callCount()], ["provider_error", 0]);
});

test("guard runs whole tool calls that have no finish reason, if that is accepted", async () => {
  const model = saying(
    [toolCall("refund"), finish("interrupted")],
    [...text("Hi"), finish("stop")],
  );
  const settings = { model, tools: { refund: toolOf(() => "done") }, stopWhen: ai.isStepCount(2) };
  assert.equal((await play("guard", settings, { accept: ["no_finish_reason"] })).output, "Hi");
});

test("guard lets the SDK retry a reset socket and a refused request, and counts each", async () => {
  const reset = { model: impatient(model), prompt: "reset", streamRetries: 1 };
  assert.equal((await play("guard", reset)).usage.unmeasured, 2);
  const { code, usage } = await play("guard", { prompt: "429", maxRetries: 2 });
  assert.deepEqual([code, usage.failedCalls, usage.unmeasured], ["rate_limited", 3, 0]);
});

test("guard keeps the caller's prepareStep and signal", async () => {
  const prepareStep = () => ({ model: saying([...text("Other"), finish("stop")]) });
  assert.equal((await play("guard", { prepareStep })).output, "Other");
  const { error } = await play("guard", { abortSignal: AbortSignal.abort("mine") });
  assert.match(error, /aborted: mine/);
});

test("guard holds the idle clock for an approved tool, which runs before any call", async () => {
  const clock = new ManualClock();
  const request = { type: "tool-approval-request", approvalId: "a", toolCallId: "1" };
  const response = { type: "tool-approval-response", approvalId: "a", approved: true };
  const settings = {
    model: saying([...text("Paid"), finish("stop")]),
    tools: { pay: { ...toolOf(() => clock.advance(10_000)), needsApproval: true } },
    messages: [
      { role: "assistant", content: [{ ...toolCall("pay"), input: {} }, request] },
      { role: "tool", content: [response] },
    ],
  };
  const work = async (run) => void (await FORMS.guard(run, settings));
  const outcome = await new Supervisor({ clock }).run(work, { idleTimeoutMs: 1000 });
  assert.deepEqual([outcome.reason, outcome.output, clock.now()], ["completed", "Paid", 10_000]);
});

test("a function that forgets guard is told so, and a mistaken prompt is not the provider's", async () => {
  const forgetful = (run) => follow(run, () => ai.streamText({ model, prompt: "Hi" }));
  assert.match((await outcomeOf(forgetful)).error, /expected it to call streamText\(guard/);
  const onlyAModel = (run) => follow(run, (guard) => ai.streamText({ model: guard(model) }));
  assert.match((await outcomeOf(onlyAModel)).error, /settings: expected an object with a model/);
  const mistaken = await play("guard", { prompt: undefined, messages: [] });
  assert.equal(mistaken.code, "AI_InvalidPromptError");
});

test("the manual's follow for Mastra is under 40 lines", () => {
  assert.ok(mastra.block.trimEnd().split("\n").length < 40);
});

test("Mastra: its own model router is guarded, and a tripwire is a guardrail", async () => {
  const routed = { id: "loopback/m", url: process.env.OPENAI_BASE_URL, apiKey: "none" };
  const ending = async (prompt, more) => {
    const agent = new Agent({ id: "a", name: "A", instructions: "Help.", model: routed, ...more });
    const outcome = await outcomeOf(async (run) => void (await mastra.follow(run, agent, prompt)));
    return [endingOf(outcome), outcome.output];
  };
  assert.deepEqual(await ending("Hi"), ["completed", "Hello"]);
  assert.deepEqual(await ending("length"), ["length_truncated", "Hello"]);
  assert.deepEqual(await ending("cut"), ["provider_error", "Hel"]);
  const inputProcessors = [{ id: "blocker", processInput: ({ abort }) => abort("No.") }];
  assert.equal((await ending("Hi", { inputProcessors }))[0], "guardrail");
});

test("Mastra: no event has text that an output processor would have masked", async () => {
  const mask = (part) => (part.type === "text" ? { ...part, text: "***" } : part);
  const processors = {
    processOutputStream: async ({ part }) =>
      part.type === "text-delta" ? { ...part, payload: { ...part.payload, text: "***" } } : part,
    processOutputResult: ({ messages }) =>
      messages.map((m) => ({ ...m, content: { format: 2, parts: m.content.parts.map(mask) } })),
  };
  for (const [hook, process] of Object.entries(processors)) {
    const model = saying([...text("private"), finish("stop", "stop")]);
    const outputProcessors = [{ id: "masker", [hook]: process }];
    const agent = new Agent({ id: "a", name: "A", instructions: "Help.", model, outputProcessors });
    const work = async (run) => void (await mastra.follow(run, agent, "Hi"));
    const events = await Array.fromAsync(new Supervisor().start(work).events());
    assert.deepEqual(
      events.map((each) => each.text ?? each.outcome.reason),
      ["***", "completed"],
    );
  }
});
