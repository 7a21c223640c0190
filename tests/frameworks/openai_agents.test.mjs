import assert from "node:assert/strict";
import test from "node:test";
import {
  Agent,
  hostedMcpTool,
  MemorySession,
  OpenAIChatCompletionsModel,
  OpenAIResponsesModel,
  Runner,
  RunState,
  run as runAlone,
  tool,
} from "@openai/agents";
import { assistantMessage, functionCall, modelStream, ScriptedModel } from "@openai/agents/testing";
import OpenAI from "openai";
import { follow } from "run-terminal/frameworks/openai-agents";
import { z } from "zod";
import { call, finish, play, refusal, says, scripted, text } from "./scripted.mjs";

const REFUNDS = [call("refund"), finish("tool_calls")];

const modelOf = (...replies) =>
  new OpenAIChatCompletionsModel(new OpenAI(scripted(...replies)), "m");
const agentOf = (model, more) => new Agent({ name: "main", model, ...more });
const refund = (execute, more) =>
  tool({ name: "refund", description: "", parameters: z.object({}), execute, ...more });
const guardrail = (trips, more) => ({
  name: "check",
  execute: async () => ({ tripwireTriggered: (await trips()) === true }),
  ...more,
});
const outputsOf = ({ results }) => results.map(({ output }) => output);

async function assertEnds(agent, ending, output, options, input = "Hi") {
  const got = await play((run) => follow(run, agent, input, options));
  assert.deepEqual([got.ending, got.output], [ending, output], got.error);
  return got;
}

test("a model that the agent holds is guarded, even after a burst of chunks", async () => {
  const [ran, session] = [[], new MemorySession()];
  const model = modelOf([...Array(2000).fill(text("a")), call("refund")], says("Done"));
  const agent = agentOf(model, { tools: [refund(() => ran.push("refund"))] });
  await assertEnds(agent, "provider_error", "a".repeat(2000), { session });
  assert.deepEqual([ran, (await session.getItems()).map(({ role }) => role)], [[], ["user"]]);
});

test("a fake model works, even if it never waits", async () => {
  const output = [functionCall("refund", {}, { callId: "1" })];
  const usage = { inputTokens: 2, outputTokens: 1, totalTokens: 3 };
  const burst = modelStream([
    ...Array(2000).fill({ type: "output_text_delta", delta: "a" }),
    { type: "response_done", response: { id: "1", usage, output } },
  ]);
  const model = new ScriptedModel([burst, [assistantMessage("Done")]]);
  const agent = agentOf(model, { tools: [refund(() => "ok")] });
  const got = await assertEnds(agent, "completed", `${"a".repeat(2000)}\n\nDone`);
  assert.deepEqual([outputsOf(got), got.usage.inputTokens], [["ok"], 2]);
});

test("the finish reason of an AI SDK model counts", async () => {
  const usage = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
  for (const finishReason of ["length", { unified: "length", raw: "its own word" }]) {
    const stream = modelStream([
      { type: "model", event: { type: "finish", finishReason } },
      { type: "response_done", response: { id: "1", usage, output: [assistantMessage("Hel")] } },
    ]);
    await assertEnds(agentOf(new ScriptedModel([stream])), "length_truncated", "Hel");
  }
});

test("a handoff is guarded, and the result has the caller's own agent", async () => {
  const handingTo = (billing) =>
    agentOf(modelOf([call("transfer_to_billing"), finish("tool_calls")]), { handoffs: [billing] });
  const billing = agentOf(modelOf(says("Hello"), [text("Hel")]), { name: "billing" });
  const got = await assertEnds(handingTo(billing), "completed", "Hello");
  assert.equal(got.result.lastAgent, billing);
  assert.deepEqual(outputsOf(got), ['{"assistant":"billing"}']);
  await assertEnds(handingTo(billing), "provider_error", "Hel");
});

test("the framework's own retry makes up for an error", async () => {
  const retry = { maxRetries: 1, policy: () => ({ retry: true, delayMs: 0 }) };
  const agent = agentOf(modelOf(500, says("Hello")), { modelSettings: { retry } });
  await assertEnds(agent, "completed", "Hello");
});

test("every kind of guardrail is named", async () => {
  const trips = () => true;
  const tripping = [{ name: "check", run: async () => ({ behavior: { type: "throwException" } }) }];
  for (const more of [
    { inputGuardrails: [guardrail(trips)] },
    { inputGuardrails: [guardrail(trips, { runInParallel: false })] },
    { outputGuardrails: [guardrail(trips)] },
    { tools: [refund(() => "ok", { inputGuardrails: tripping })] },
    { tools: [refund(() => "ok", { outputGuardrails: tripping })] },
  ]) {
    const agent = agentOf(modelOf(more.tools ? REFUNDS : says("Hello")), more);
    const { ending, error } = await play((run) => follow(run, agent, "Hi"));
    assert.equal(ending, "guardrail", error);
  }
});

test("a slow guardrail is no stall", async () => {
  const { ending } = await play((run, { takeLong }) => {
    const slow = [guardrail(takeLong, { runInParallel: false })];
    const more = { inputGuardrails: slow, outputGuardrails: slow };
    return follow(run, agentOf(modelOf(says("Hello")), more), "Hi");
  });
  assert.equal(ending, "completed");
});

test("a session holds what it would without `follow`", async () => {
  const blocking = [guardrail(() => true, { runInParallel: false })];
  for (const more of [{ tools: [refund(() => "ok")] }, { inputGuardrails: blocking }]) {
    const [ours, theirs] = [new MemorySession(), new MemorySession()];
    const agent = () => agentOf(modelOf(REFUNDS, says("Hello")), more);
    await play((run) => follow(run, agent(), "Hi", { session: ours }));
    const alone = await runAlone(agent(), "Hi", { session: theirs, stream: true });
    await alone.completed.catch(() => {});
    const kindsIn = async (session) => (await session.getItems()).map(({ type }) => type);
    assert.deepEqual(await kindsIn(ours), await kindsIn(theirs));
  }
});

test("an error handler's answer completes the run", async () => {
  const refusing = () => agentOf(modelOf([refusal("No."), finish("stop")]));
  await assertEnds(refusing(), "refused", null);
  await assertEnds(refusing(), "refused", null, { errorHandlers: { modelRefusal() {} } });
  const errorHandlers = { default: () => ({ finalOutput: "Sorry" }) };
  await assertEnds(refusing(), "completed", "Sorry", { errorHandlers });
  const typed = agentOf(modelOf(says("No JSON")), { outputType: z.object({}) });
  await assertEnds(typed, "completed", null, {
    errorHandlers: { default: () => ({ finalOutput: {} }) },
  });
  const looping = agentOf(modelOf(REFUNDS), { tools: [refund(() => "ok")] });
  await assertEnds(looping, "completed", "Sorry", { errorHandlers, maxTurns: 1 });
});

test("a saved state is resumed after its approval", async () => {
  const tools = [refund(() => "ok", { needsApproval: true })];
  const agent = agentOf(modelOf(REFUNDS, says("Done")), { tools });
  const { result } = await assertEnds(agent, "input_required", null);
  const state = await RunState.fromString(agent, result.state.toString());
  state.approve(state.getInterruptions()[0]);
  assert.deepEqual(outputsOf(await assertEnds(agent, "completed", "Done", {}, state)), ["ok"]);
});

test("an approval that a callback grants needs no input", async () => {
  const item = {
    type: "mcp_approval_request",
    id: "1",
    server_label: "s",
    name: "pay",
    arguments: "{}",
  };
  const content = [{ type: "output_text", text: "Done" }];
  const message = { type: "message", id: "2", role: "assistant", status: "completed", content };
  const replies = [item, message].map((item) => [
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: item.id, status: "completed", output: [item] } },
  ]);
  const agentWith = (onApproval) => {
    const server = { serverLabel: "s", serverUrl: "http://127.0.0.1", requireApproval: "always" };
    const model = new OpenAIResponsesModel(new OpenAI(scripted(...replies)), "m");
    return agentOf(model, { tools: [hostedMcpTool({ ...server, onApproval })] });
  };
  const { requests } = await assertEnds(agentWith(), "input_required", null);
  assert.deepEqual(requests, [{ id: "1", tool: "pay", input: {} }]);
  await assertEnds(
    agentWith(async () => ({ approve: true })),
    "completed",
    "Done",
  );
});

test("a sub-agent's model need not stream", async () => {
  const fake = new ScriptedModel([[assistantMessage("Hidden")]]);
  const model = { getResponse: (request) => fake.getResponse(request) };
  const runner = new Runner({ modelProvider: { getModel: () => model } });
  const delegates = [call("sub", '{"input": "Hi"}'), finish("tool_calls")];
  const tools = [agentOf("m", { name: "sub" }).asTool({})];
  const agent = agentOf(modelOf(delegates, says("Done")), { tools });
  const got = await assertEnds(agent, "completed", "Done", { runner });
  assert.deepEqual([outputsOf(got), got.usage.unmeasured], [["Hidden"], 3]);
});

test("the caller's runner keeps its listeners and its filter, and is left as it was", async () => {
  const seen = [];
  const callModelInputFilter = ({ modelData }) => seen.push("filter") && modelData;
  const runner = new Runner({ callModelInputFilter });
  const before = { ...runner.config };
  runner.on("agent_end", (...[, , output]) => seen.push(output));
  await assertEnds(agentOf(modelOf(says("Hello"))), "completed", "Hello", { runner });
  assert.deepEqual(seen, ["filter", "Hello"]);
  assert.equal(runner.config.modelProvider, before.modelProvider);
});

test("the caller's own abort does not pass for an answer", async () => {
  const abort = new AbortController();
  const agent = agentOf(modelOf(REFUNDS, says("Done")), { tools: [refund(() => abort.abort())] });
  const { ending } = await play((run) => follow(run, agent, "Hi", { signal: abort.signal }));
  assert.equal(ending, "AbortError");
});

test("a wrong argument says what was expected", async () => {
  const { error } = await assertEnds({}, "TypeError", null);
  assert.match(error, /expected an Agent.*got Object/);
});
