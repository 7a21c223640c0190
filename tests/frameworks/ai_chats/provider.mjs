// A loopback provider in two dialects, which refuses a history as OpenAI and Anthropic do.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";

export function modelsAt(url) {
  const settings = { baseURL: `${url}/v1`, apiKey: "none" };
  return { anthropic: createAnthropic(settings)("m"), openai: createOpenAI(settings).chat("m") };
}

/**
 * `answer(chat, request)` gives `{ text, calls, reason, midway }`. A chat is a list of
 * `{ user }`, `{ text }`, `{ call, name }` and `{ result, value }`.
 */
export async function provider(answer) {
  const [requests, refusals] = [[], []];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return response.writeHead(404).end();
    const dialect = request.url.endsWith("/messages") ? anthropic : openai;
    let chat;
    try {
      chat = checked(body.messages.flatMap(dialect.read));
    } catch ({ message }) {
      refusals.push(message);
      const error = { type: "invalid_request_error", message };
      return response.writeHead(400).end(JSON.stringify({ type: "error", error }));
    }
    requests.push({ body, chat });
    const reply = { text: "", calls: [], ...(await answer(chat)) };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const each of dialect.write(reply)) {
      if (each !== MIDWAY) response.write(`data: ${JSON.stringify(each)}\n\n`);
      else if ((await reply.midway?.()) === "cut") break;
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, refusals, close };
}

const MIDWAY = Symbol("after the text, and before the calls");
const signatureOf = (thinking) => `signed:${thinking}`;

function checked(chat) {
  const open = new Set();
  for (const [at, each] of chat.entries()) {
    if (each.result) assert.ok(open.delete(each.result), `${each.result} is a result of no call`);
    else if (!(each.call && chat[at - 1].call)) assert.equal(open.size, 0, "a call has no result");
    if (each.call) open.add(each.call);
    assert.notEqual(each.text ?? each.user, "", "a text is empty");
    assert.doesNotMatch(each.file ?? "", /YmFk/, "a file cannot be read");
  }
  assert.equal(open.size, 0, "a call has no result");
  assert.equal(chat.at(-1).text, undefined, "the chat ends with the assistant");
  return chat;
}

const anthropic = {
  read({ role, content }) {
    const has = (type) => content.some((part) => part.type === type);
    assert.ok(has("thinking") || !has("tool_use"), "a call has lost its thinking");
    return content.flatMap((part) => {
      if (part.type === "text") return { [role === "user" ? "user" : "text"]: part.text };
      if (part.type === "tool_use") return { call: part.id, name: part.name };
      if (part.type === "tool_result") return { result: part.tool_use_id, value: part.content };
      if (part.type !== "thinking") return { file: JSON.stringify(part) };
      assert.equal(part.signature, signatureOf(part.thinking), "thinking has lost its signature");
      return [];
    });
  },
  *write({ text, calls, reason }) {
    let index = 0;
    function* block(content_block, ...deltas) {
      yield { type: "content_block_start", index, content_block };
      for (const delta of deltas) yield { type: "content_block_delta", index, delta };
      yield { type: "content_block_stop", index: index++ };
    }
    const [usage, thinking] = [{ input_tokens: 3, output_tokens: 2 }, `I will say ${text}`];
    yield { type: "message_start", message: { id: "m", model: "m", role: "assistant", usage } };
    yield* block(
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature: signatureOf(thinking) },
    );
    yield* block({ type: "text", text: "" }, { type: "text_delta", text });
    yield MIDWAY;
    for (const { id, name, input = {} } of calls) {
      const delta = { type: "input_json_delta", partial_json: JSON.stringify(input) };
      yield* block({ type: "tool_use", id, name, input: {} }, delta);
    }
    const stop_reason = reason ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
    yield { type: "message_delta", delta: { stop_reason }, usage };
    yield { type: "message_stop" };
  },
};

const openai = {
  read({ role, content, tool_calls = [], tool_call_id }) {
    if (role === "tool") return { result: tool_call_id, value: content };
    const calls = tool_calls.map((each) => ({ call: each.id, name: each.function.name }));
    if (role === "assistant") return [...(content ? [{ text: content }] : []), ...calls];
    if (typeof content === "string") return { user: content };
    return content.map((part) =>
      part.text ? { user: part.text } : { file: JSON.stringify(part) },
    );
  },
  *write({ text, calls, reason }) {
    const chunk = (delta, finish_reason) => ({ choices: [{ index: 0, delta, finish_reason }] });
    yield chunk({ role: "assistant", content: text });
    yield MIDWAY;
    for (const [index, { id, name, input = {} }] of calls.entries()) {
      const call = { name, arguments: JSON.stringify(input) };
      yield chunk({ tool_calls: [{ index, id, type: "function", function: call }] });
    }
    yield chunk({}, reason ?? (calls.length > 0 ? "tool_calls" : "stop"));
  },
};
