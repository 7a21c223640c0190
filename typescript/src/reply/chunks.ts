/**
 * Reads providers' raw chunks into a `Call` (CHUNK rules).
 *
 * Servers that only imitate a provider leave fields out or give them other types, so nothing here
 * relies on a field's presence or type.
 */

import type { Call } from "./call.js";
import { providerError } from "./errors.js";
import { asJson } from "./tools.js";

// biome-ignore lint/suspicious/noExplicitAny: parsed JSON, which is read only through `?.` and `text`.
export type Json = any;

const HOSTED_CALLS = [
  "web_search_call",
  "file_search_call",
  "code_interpreter_call",
  "image_generation_call",
  "mcp_call",
];
// Blocks follow each other, and those who imitate Converse do not number them.
const latestTools = new WeakMap<Call, string>();

export function readChatCompletions(call: Call, chunk: Json): void {
  readError(call, chunk?.error, chunk?.x_groq?.error);
  const usage = saysSomething(chunk?.usage) ? chunk.usage : chunk?.x_groq?.usage;
  if (saysSomething(usage)) readOpenAiUsage(call, chunk, usage, "prompt", "completion");
  for (const choice of items(chunk?.choices)) {
    if ((choice?.index ?? 0) !== 0) continue;
    readChatDelta(call, choice?.delta);
    readError(call, choice?.error);
    call.finish(text(choice?.finish_reason));
  }
}

function readChatDelta(call: Call, delta: Json): void {
  if (typeof delta !== "object" || Array.isArray(delta)) return;
  for (const name in delta) {
    const value = delta[name];
    if (!saysSomething(value)) continue;
    if (name === "content" && typeof value === "string") call.text(value);
    else if (name === "content") {
      for (const part of items(value)) {
        if (part?.type === "text") call.text(text(part.text));
        else call.progress();
      }
    } else if (name === "refusal") call.refusal(text(value));
    else if (name === "tool_calls" || name === "function_call") {
      call.content();
      const tools = name === "tool_calls" ? items(value) : [{ function: value }];
      for (const each of tools) readChatTool(call, each);
    } else if (name === "audio" || name === "images") {
      call.content();
      for (const each of items(value)) call.file(text(each?.image_url?.url));
    } else if (name === "annotations") {
      call.progress();
      for (const each of items(value)) readCitation(call, each?.url_citation);
    } else if (name === "reasoning_content" || name === "reasoning") {
      const isACopy = name === "reasoning" && text(delta.reasoning_content);
      call.reasoning(isACopy ? "" : text(value));
    } else if (name !== "role") call.progress();
  }
}

/** Every provider gives a page that is cited a `url` and a `title`. */
export function readCitation(call: Call, citation: Json): void {
  call.source(text(citation?.url), text(citation?.title));
}

function readChatTool(call: Call, given: Json): void {
  const [id, name] = [text(given?.id), text(given?.function?.name)];
  const key = Number.isInteger(given?.index) ? given.index : id;
  call.toolPiece(key, text(given?.function?.arguments), { id, name });
}

function readOpenAiUsage(call: Call, owner: Json, usage: Json, into: string, out: string): void {
  const cache = usage?.[`${into}_tokens_details`];
  const counts = [into, out, "total"].map((each) => usage?.[`${each}_tokens`]);
  const [input, output, total] = counts;
  call.model = text(owner?.model) || call.model;
  call.usage({
    inputTokens: input,
    // Some servers count reasoning only in the total.
    outputTokens: counts.every(Number.isInteger) ? Math.max(output, total - input) : output,
    cacheReadTokens: cache?.cached_tokens,
    cacheWriteTokens: cache?.cache_write_tokens,
    reasoningTokens: usage?.[`${out}_tokens_details`]?.reasoning_tokens,
  });
}

export function readResponses(call: Call, event: Json): void {
  const kind = text(event?.type);
  switch (kind) {
    case "response.output_text.delta":
      call.text(text(event.delta));
      break;
    case "response.reasoning_summary_text.delta":
    case "response.reasoning_text.delta":
      call.reasoning(text(event.delta));
      break;
    case "response.output_text.annotation.added":
      readCitation(call, event.annotation);
      break;
    case "response.refusal.delta":
      call.refusal(text(event.delta));
      break;
    case "response.output_item.added":
    case "response.output_item.done":
      readItem(call, event.item, { isDone: kind.endsWith("done") });
      break;
    case "response.completed":
    case "response.incomplete":
    case "response.failed":
      readResponse(call, kind.slice("response.".length), event.response);
      break;
    case "error":
      readError(call, event.error, event);
      break;
    default:
      if (kind.endsWith(".delta")) call.progress();
  }
}

function readResponse(call: Call, status: string, response: Json): void {
  readOpenAiUsage(call, response, response?.usage, "input", "output");
  if (status === "failed") readError(call, response?.error, "the response failed");
  else
    call.finish((status === "incomplete" && text(response?.incomplete_details?.reason)) || status);
}

function readItem(call: Call, item: Json, { isDone }: { isDone: boolean }): void {
  const [kind, id] = [text(item?.type), text(item?.call_id) || text(item?.id)];
  const name = text(item?.name) || kind.replace(/_call$/, "");
  if (kind === "message" || kind === "reasoning") call.progress();
  else call.content();
  if (HOSTED_CALLS.includes(kind)) {
    call.toolCall(id, name, [text(item.arguments), item.action].find(saysSomething) ?? {});
    if (isDone) call.endTool(id, { output: item.output, error: text(item.error) || undefined });
    else call.beginTool(id);
    if (isDone && kind === "image_generation_call" && text(item.result)) {
      call.file(`data:image/${text(item.output_format) || "png"};base64,${item.result}`);
    }
  } else if (kind === "mcp_approval_request") {
    // The provider makes the tool call only once it is approved, so there is none to name.
    call.requestInput([{ id: text(item.id), tool: text(item.name), input: text(item.arguments) }]);
  } else if (text(item?.call_id) && kind.endsWith("_call")) {
    const given = [item.arguments, item.input, item.action, item.operation];
    call.toolCall(id, name, given.find(saysSomething) ?? "");
  }
}

export function readAnthropicMessages(call: Call, event: Json): void {
  const index = Number.isInteger(event?.index) ? event.index : 0;
  switch (event?.type) {
    case "content_block_delta":
      readBlockDelta(call, index, event.delta);
      break;
    case "content_block_start":
      readBlock(call, index, event.content_block);
      break;
    case "content_block_stop":
      call.endToolCall(index);
      break;
    case "message_start": // When code calls a tool, this is the whole message.
      call.model = text(event.message?.model) || call.model;
      for (const [at, block] of items(event.message?.content).entries()) {
        readBlock(call, -1 - at, block);
        call.endToolCall(-1 - at);
      }
      readStop(call, text(event.message?.stop_reason), event.message?.usage);
      break;
    case "message_delta":
      readStop(call, text(event.delta?.stop_reason), event.usage);
      break;
    case "error":
      readError(call, event.error, event);
  }
}

function readBlock(call: Call, index: number, block: Json): void {
  const [kind, id] = [text(block?.type), text(block?.id)];
  if (kind === "text") call.text(text(block.text));
  else if (kind.endsWith("tool_use")) {
    const input = saysSomething(block.input) ? JSON.stringify(asJson(block.input)) : "";
    call.toolPiece(index, input, { id, name: text(block.name) });
    if (kind !== "tool_use") call.beginTool(id); // The provider runs it itself.
  } else {
    call.reasoning(text(block?.thinking));
    if (kind.endsWith("_tool_result"))
      call.endTool(text(block.tool_use_id), { output: block.content });
  }
}

function readBlockDelta(call: Call, index: number, delta: Json): void {
  if (delta?.type === "text_delta") call.text(text(delta.text));
  else if (delta?.type === "input_json_delta") call.toolPiece(index, text(delta.partial_json));
  else call.reasoning(text(delta?.thinking));
  if (delta?.type === "citations_delta") readCitation(call, delta.citation);
}

function readStop(call: Call, reason: string, usage: Json): void {
  call.finish(reason);
  // The totals leave out what a compaction took.
  const parts = [usage, ...items(usage?.iterations).filter((each) => each?.type === "compaction")];
  const total = (name: string) => {
    const counts = parts.map((each) => each?.[name]).filter(Number.isInteger);
    return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
  };
  call.usage({
    uncachedInputTokens: total("input_tokens"),
    outputTokens: reason ? total("output_tokens") : undefined,
    cacheReadTokens: total("cache_read_input_tokens"),
    cacheWriteTokens: total("cache_creation_input_tokens"),
    reasoningTokens: usage?.output_tokens_details?.thinking_tokens,
  });
}

/** Amazon Bedrock's format, which Strands uses for every model. */
export function readConverseStream(call: Call, event: Json): void {
  const [tool, delta] = [event?.contentBlockStart?.start?.toolUse, event?.contentBlockDelta?.delta];
  if (hasFields(tool)) {
    const id = text(tool.toolUseId);
    latestTools.set(call, id);
    call.toolPiece(id, "", { id, name: text(tool.name) });
  }
  if (hasFields(delta)) {
    if ("text" in delta) call.text(text(delta.text));
    else if ("toolUse" in delta)
      call.toolPiece(latestTools.get(call) ?? "", text(delta.toolUse?.input));
    else if ("image" in delta) call.content();
    else call.reasoning(text(delta.reasoningContent?.text));
  }
  call.finish(text(event?.messageStop?.stopReason));
  if (call.finishReason) readConverseUsage(call, event?.metadata?.usage);
}

function readConverseUsage(call: Call, usage: Json): void {
  const counts = ["input", "output", "total"].map((each) => usage?.[`${each}Tokens`]);
  const [input, output, total] = counts;
  call.usage({
    // Bedrock counts the cache only in the total.
    inputTokens: counts.every(Number.isInteger) ? Math.max(input, total - output) : input,
    outputTokens: output,
    cacheReadTokens: usage?.cacheReadInputTokens,
    cacheWriteTokens: usage?.cacheWriteInputTokens,
  });
}

function readError(call: Call, ...places: Json[]): void {
  const error = places.find(saysSomething);
  const message = text(error) || text(error?.message) || "the stream reported an error";
  if (error) call.fail(providerError(error, message));
}

function saysSomething(value: unknown): boolean {
  if (typeof value === "string") return value !== "";
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function hasFields(value: unknown): boolean {
  return typeof value === "object" && !Array.isArray(value) && saysSomething(value);
}

function text(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function items(value: unknown): Json[] {
  return Array.isArray(value) ? value : [];
}
