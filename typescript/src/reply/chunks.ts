/**
 * Reads providers' raw chunks into a `Call` (CHUNK rules).
 *
 * Servers that only imitate a provider leave fields out or give them other types, so nothing here
 * relies on a field's presence or type.
 */

import { ProviderError } from "./errors.js";
import type { Call } from "./reader.js";

// biome-ignore lint/suspicious/noExplicitAny: parsed JSON, which is read only through `?.` and `text`.
export type Json = any;

const CHAT_CONTENT = ["tool_calls", "function_call", "audio", "images"];
const HOSTED_CALLS = [
  "web_search_call",
  "file_search_call",
  "code_interpreter_call",
  "image_generation_call",
  "mcp_call",
];

export function readChatCompletions(call: Call, chunk: Json): void {
  readError(call, chunk?.error, chunk?.x_groq?.error);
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
    else if (CHAT_CONTENT.includes(name)) call.content();
    else if (name !== "role") call.progress();
  }
}

export function readResponses(call: Call, event: Json): void {
  const kind = text(event?.type);
  switch (kind) {
    case "response.output_text.delta":
      call.text(text(event.delta));
      break;
    case "response.refusal.delta":
      call.refusal(text(event.delta));
      break;
    case "response.output_item.added":
    case "response.output_item.done":
      readItem(call, event.item, { isDone: kind.endsWith("done") });
      break;
    case "response.completed":
      call.finish("completed");
      break;
    case "response.incomplete":
      call.finish(text(event.response?.incomplete_details?.reason) || "incomplete");
      break;
    case "response.failed":
      readError(call, event.response?.error, "the response failed");
      break;
    case "error":
      readError(call, event.error, event);
      break;
    default:
      if (kind.endsWith(".delta")) call.progress();
  }
}

function readItem(call: Call, item: Json, { isDone }: { isDone: boolean }): void {
  const kind = text(item?.type);
  if (kind === "message" || kind === "reasoning") call.progress();
  else call.content();
  if (HOSTED_CALLS.includes(kind)) call.reply[isDone ? "endTool" : "beginTool"](text(item.id));
  else if (kind === "mcp_approval_request") call.reply.listener.requestInput();
}

export function readAnthropicMessages(call: Call, event: Json): void {
  switch (event?.type) {
    case "content_block_delta":
      if (event.delta?.type === "text_delta") call.text(text(event.delta.text));
      else call.progress();
      break;
    case "content_block_start":
      readBlock(call, event.content_block);
      break;
    case "message_delta":
      call.finish(text(event.delta?.stop_reason));
      break;
    case "error":
      readError(call, event.error, event);
  }
}

function readBlock(call: Call, block: Json): void {
  const kind = text(block?.type);
  if (kind === "text") call.text(text(block.text));
  else if (kind.endsWith("tool_use")) call.content();
  else call.progress();
  // The provider runs these itself.
  if (kind.endsWith("_tool_use")) call.reply.beginTool(text(block.id));
  else if (kind.endsWith("_tool_result")) call.reply.endTool(text(block.tool_use_id));
}

function readError(call: Call, ...places: Json[]): void {
  const error = places.find(saysSomething);
  if (!error) return;
  call.fail(
    new ProviderError(text(error) || text(error.message) || "the stream reported an error"),
  );
}

function saysSomething(value: unknown): boolean {
  if (typeof value === "string") return value !== "";
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function text(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function items(value: unknown): Json[] {
  return Array.isArray(value) ? value : [];
}
