// The AI SDK's tools are written down, and its chats remembered, where no worker meets a fault.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import test from "node:test";
import * as ai from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { Supervisor } from "run-terminal";
import { follow } from "run-terminal/frameworks/ai";
import { openLedger } from "run-terminal/ledger";
import { z } from "zod";
import { modelsAt, provider } from "./ai_chats/provider.mjs";

const home = mkdtempSync(`${tmpdir()}/ai-remember-`);
const supervisor = new Supervisor({
  ledger: await openLedger(`${home}/runs.db`),
  keepEventsMs: 1e6,
});

/** "call a b" has it call those tools, with the same ids in every round. */
const server = await provider((chat) => {
  const [verb, ...names] = chat.at(-1).user?.split(" ") ?? [];
  const calls = names.map((name, at) => ({ id: `call_${at}`, name, input: { cents: "5" } }));
  if (verb === "call") return { text: "One secret moment.", calls };
  if (verb === "long") return { text: "Half", calls, reason: "length" };
  return { text: "All secret done.", midway: () => verb };
});
const models = modelsAt(server.url);
test.after(async () => {
  await supervisor.drain();
  server.close();
  rmSync(home, { recursive: true });
});

const inputSchema = z.object({ cents: z.string().transform(Number) });
const toolOf = (execute, more) => ai.tool({ inputSchema, execute, ...more });
const toModelOutput = async ({ output }) => ({ type: "text", value: `at ${output.city}` });
const tools = {
  look: toolOf(
    async () => new Promise((done) => setImmediate(done, { huge: 1e30, at: new Date(0) })),
  ),
  count: toolOf(async function* () {
    yield "one";
    yield "two";
  }),
  fail: toolOf(() => Promise.reject(new RangeError("too far"))),
  where: toolOf(() => ({ city: "Oslo" }), { toModelOutput }),
  refund: toolOf(({ cents }) => cents + 1, { needsApproval: true }),
  close: toolOf(() => "closed", { needsApproval: true }),
  burn: toolOf(() => "burnt"),
  locate: toolOf(undefined, { toModelOutput }),
};
const basics = {
  model: models.anthropic,
  tools,
  toolApproval: { burn: { type: "denied", reason: "Never." } },
  experimental_toolApprovalSecret: "a secret of this test, and of no other",
  stopWhen: ai.isStepCount(5),
  maxOutputTokens: 99,
  maxRetries: 0,
  onError() {},
  onWarning() {},
};
const file = (data) => ({
  type: "file",
  url: `data:image/png;base64,${data}`,
  media_type: "image/png",
});
const text = (text) => ({ type: "text", text });

const FORMS = {
  streamText: (settings) => (guard) => ai.streamText(guard(settings)),
  agent: (given) => (guard) => {
    const settings = guard(new ai.ToolLoopAgent(given).settings);
    return new ai.ToolLoopAgent(settings).stream({ messages: settings.messages });
  },
};
const remembering = (start) => async (run) => void (await follow(run, start, { remember: true }));
const reply = remembering(FORMS.streamText(basics));
const eventsOf = async (key) => (await supervisor.history(key)).flatMap((turn) => turn.events);

/** An object has the answers to the requests, by their tools. */
const TURNS = [
  "Hi",
  "call look count fail where unknown burn",
  "call refund look close locate count",
  { refund: true, close: false, locate: { city: "Rome" } },
  [file("aGk="), text("call close")],
  { close: false },
  "call locate",
  { locate: { city: "Lima" } },
  "Thanks",
];

async function withItsOwnHistory(settings) {
  const messages = [];
  let last;
  for (const turn of TURNS) {
    if (typeof turn === "string") messages.push({ role: "user", content: turn });
    else if (Array.isArray(turn)) {
      const content = turn.map((e) =>
        e.url ? { type: "file", data: e.url, mediaType: e.media_type } : e,
      );
      messages.push({ role: "user", content });
    } else {
      const content = [];
      for (const { type, approvalId, toolCall, toolCallId, toolName } of last.content) {
        if (type === "tool-approval-request") {
          const approved = turn[toolCall.toolName];
          content.push({ type: "tool-approval-response", approvalId, approved });
        } else if (toolName === "locate") {
          const output = await toModelOutput({ output: turn.locate });
          content.push({ type: "tool-result", toolCallId, toolName, output });
        }
      }
      messages.push({ role: "tool", content });
    }
    const result = ai.streamText({ ...settings, messages: [...messages] });
    last = await result.finalStep;
    messages.push(...(await result.responseMessages));
  }
}

const mask = (part, sink) => {
  const changes = part.type === "text-delta" ? { text: part.text.replace("secret", "*") } : {};
  sink.enqueue({ ...part, ...changes, ...(part.output === "two" && { output: "*" }) });
};
const experimental_transform = [
  () => new TransformStream({ transform: mask }),
  ai.smoothStream({ delayInMs: 1 }),
];

for (const [key, form, more] of [
  ["Anthropic", "streamText", {}],
  ["OpenAI", "streamText", { model: models.openai }],
  ["an agent", "agent", {}],
  ["a transform", "streamText", { experimental_transform, model: models.openai }],
]) {
  test(`${key}: the provider gets the requests that the SDK's own history gives`, async () => {
    const settings = { ...basics, ...more };
    server.requests.length = 0;
    await withItsOwnHistory(settings);
    const expected = server.requests.splice(0).map(({ body }) => body);
    let last;
    for (const turn of TURNS) {
      const answers = last?.requests.map(({ id, tool }) => [id, turn[tool]]) ?? [];
      const resuming = answers.length > 0 && {
        input: Object.fromEntries(answers),
        resumes: last.runId,
      };
      last = await supervisor.run(remembering(FORMS[form](settings)), {
        key,
        input: turn,
        ...resuming,
      });
      assert.deepEqual([last.reason, last.error ?? null], ["completed", null]);
      assert.deepEqual(last.unfinishedTools ?? [], []);
    }
    assert.deepEqual([expected.length, server.refusals], [10, []]);
    assert.deepEqual(
      server.requests.map(({ body }) => body),
      expected,
    );
    const types = (await eventsOf(key)).map(({ type }) => type);
    const count = (type) => types.filter((each) => each === type).length;
    assert.deepEqual([count("tool_call"), count("tool_result")], [13, 13]);
    const stored = JSON.stringify(await supervisor.history(key));
    assert.equal(/secret|"two"/.test(stored), !more.experimental_transform);
  });
}

test("bad input gets a clear error, and the chat goes on after it", async () => {
  const key = "bad input";
  const error = async (work, options) => (await supervisor.run(work, { key, ...options })).error;
  const given = (more) => remembering(FORMS.streamText({ ...basics, ...more }));
  const prompted = (guard) => new ai.ToolLoopAgent(guard(basics)).stream({ prompt: "Mine" });
  const twice = (guard) => ai.streamText(guard(guard(basics) && basics));
  assert.match(await error(given({ prompt: "Mine" }), { input: "a" }), /prompt: expected nothing/);
  assert.match(await error(given({ messages: [] }), { input: "b" }), /messages: expected nothing/);
  assert.match(await error(remembering(prompted), { input: "c" }), /prompt: expected nothing/);
  assert.match(
    await error(remembering({}), { input: "d" }),
    /start: expected a function.*\(guard\) =>/,
  );
  assert.match(await error(remembering(twice), { input: "e" }), /`remember` has one agent/);
  assert.match(await error(reply, { key: undefined, input: "Hi" }), /key: expected the key/);
  assert.match((await new Supervisor().run(reply, { key, input: "Hi" })).error, /ledger/);
  for (const input of [undefined, " ", 5, [], { text: "Hi" }, [text(" ")]]) {
    assert.match(await error(reply, { input }), /input: expected text, or a list/);
  }
  for (const url of ["nowhere", "data:image/png;base64,", "http://["]) {
    assert.match(await error(reply, { input: [{ ...file(""), url }] }), /input\[0\].url: expected/);
  }
  assert.match(await error(reply, { input: [text("f"), file("YmFk")] }), /a file cannot be read/);
  server.refusals.length = 0;
  for (const [answers, expected] of [
    [() => ({ other: true }), /one answer for each of the requests/],
    [(id) => ({ [id]: true, other: true }), /one answer for each of the requests/],
    [(id) => ({ [id]: "yes" }), /expected true or false/],
  ]) {
    const { runId, requests } = await supervisor.run(reply, { key, input: "call refund" });
    assert.match(await error(reply, { resumes: runId, input: answers(requests[0].id) }), expected);
  }
  assert.equal((await supervisor.run(reply, { key, input: "Hi" })).output, "All secret done.");
  const { chat } = server.requests.at(-1);
  assert.equal(
    chat
      .slice(0, 6)
      .map(({ user }) => user)
      .join(""),
    "abcdef",
  );
  const told = chat.flatMap(({ value }) => value ?? []);
  assert.deepEqual(told, Array(3).fill("This call was not approved, so the tool did not run."));
});

test("a chat that other work has remembered is refused", async () => {
  const key = "another's";
  await supervisor.run((run) => run.remember({ by: "pydantic-ai" }), { key, input: "Hi" });
  const { error } = await supervisor.run(reply, { key, input: "Hi" });
  assert.match(error, /a chat that ai-sdk has remembered, but pydantic-ai remembered run/);
});

test("a broken call is never remembered", async () => {
  const key = "broken";
  for (const input of ["long look", "long", "cut"]) {
    assert.equal((await supervisor.run(reply, { key, input })).reason, "failed");
  }
  assert.deepEqual(
    (await supervisor.history(key)).flatMap((turn) => turn.remembered),
    [],
  );
});

test("a provider's own call is approved through it, and one with no result is closed", async () => {
  const key = "hosted";
  const usage = { inputTokens: {}, outputTokens: {} };
  const finish = (unified) => ({ type: "finish", finishReason: { unified }, usage });
  const call = (toolCallId) => {
    const own = { providerExecuted: true, dynamic: true };
    return { type: "tool-call", toolCallId, toolName: "mcp", input: "{}", ...own };
  };
  const said = ["start", "delta", "end"].map((e) => ({
    type: `text-${e}`,
    id: "t",
    delta: "Done",
  }));
  const request = { type: "tool-approval-request", approvalId: "a", toolCallId: "1" };
  const result = { type: "tool-result", toolCallId: "1", toolName: "mcp", result: "found" };
  const replies = [
    [call("1"), request, finish("tool-calls")],
    [result, call("2"), ...said, finish("stop")],
    [...said, finish("stop")],
  ];
  const doStream = async () => ({ stream: ReadableStream.from(replies.shift()) });
  const model = new MockLanguageModelV4({ doStream });
  const work = remembering(FORMS.streamText({ model }));
  const { runId } = await supervisor.run(work, { key, input: "Hi" });
  await supervisor.run(work, { key, input: { a: true }, resumes: runId });
  assert.equal((await supervisor.run(work, { key, input: "Thanks" })).output, "Done");
  const parts = model.doStreamCalls[2].prompt.flatMap(({ content }) => content);
  assert.deepEqual(
    parts.map(({ text, approved, type }) => text ?? approved ?? type),
    [
      "Hi",
      "tool-call",
      true,
      "tool-result",
      "[mcp: The tool was interrupted, and may have taken effect.]",
      "Done",
      "Thanks",
    ],
  );
});

test("a regenerate tells the model of the tools that ran", async () => {
  const key = "regenerate";
  const { runId } = await supervisor.run(reply, { key, input: "call where" });
  await supervisor.run(reply, { key, input: "Again", replaces: runId });
  const [note, ...rest] = server.requests.at(-1).chat;
  assert.match(note.user, /already run:\n- .*"where".*at Oslo/);
  assert.deepEqual(rest, [{ user: "Again" }]);
});

test("without remember, tools are written down: a generator's, an agent's and a sub-agent's", async () => {
  const seen = [];
  const work = async (run) => {
    const start = (guard) => {
      const ask = () =>
        ai.streamText(guard({ ...basics, prompt: "call look" }, { shown: false })).text;
      const settings = guard({ ...basics, tools: { ...tools, ask: toolOf(ask) } });
      return new ai.ToolLoopAgent(settings).stream({ prompt: "call count ask" });
    };
    for await (const part of (await follow(run, start)).fullStream) {
      if (part.preliminary) seen.push(part.output);
    }
  };
  const { toolsBegun, unfinishedTools } = await supervisor.run(work, { key: "plain" });
  assert.deepEqual([toolsBegun, unfinishedTools, seen], [3, [], ["one", "two"]]);
  const results = (await eventsOf("plain")).filter(({ type }) => type === "tool_result");
  assert.deepEqual(
    results.map(({ output }) => output),
    ["two", "All secret done."],
  );
});

test("without remember, a tool does not begin after a stop that only the ledger knows of", async () => {
  const other = new Supervisor({ ledger: await openLedger(`${home}/runs.db`), tickMs: 9000 });
  const execute = test.mock.fn();
  const start = FORMS.streamText({
    ...basics,
    prompt: "call pay",
    tools: { pay: toolOf(execute) },
    onToolExecutionStart: () => supervisor.stop({ key: "stopped" }),
  });
  const handle = other.start((run) => follow(run, start), { key: "stopped" });
  const types = (await Array.fromAsync(handle.events())).map(({ type }) => type);
  await other.drain();
  assert.deepEqual([execute.mock.callCount(), types.slice(-2)], [0, ["tool_call", "end"]]);
});
