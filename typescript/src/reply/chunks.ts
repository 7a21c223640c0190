/**
 * Turns providers' raw chunks into a turn's events (CHUNK rules).
 *
 * Servers that only imitate a provider leave fields out or give them other types, so nothing here
 * relies on a field's presence or type.
 */

import { ProviderError } from "./errors.js";
import type { Turn } from "./reader.js";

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

export function readChatCompletions(turn: Turn, chunk: Json): void {
  readError(turn, chunk?.error, chunk?.x_groq?.error);
  for (const choice of items(chunk?.choices)) {
    if ((choice?.index ?? 0) !== 0) continue;
    readChatDelta(turn, choice?.delta);
    readError(turn, choice?.error);
    turn.finish(text(choice?.finish_reason));
  }
}

function readChatDelta(turn: Turn, delta: Json): void {
  if (typeof delta !== "object" || Array.isArray(delta)) return;
  for (const name in delta) {
    const value = delta[name];
    if (!saysSomething(value)) continue;
    if (name === "content" && typeof value === "string") turn.text(value);
    else if (name === "content") {
      for (const part of items(value)) {
        if (part?.type === "text") turn.text(text(part.text));
        else turn.progress();
      }
    } else if (name === "refusal") turn.refusal(text(value));
    else if (CHAT_CONTENT.includes(name)) turn.content();
    else if (name !== "role") turn.progress();
  }
}

export function readResponses(turn: Turn, event: Json): void {
  const kind = text(event?.type);
  switch (kind) {
    case "response.output_text.delta":
      turn.text(text(event.delta));
      break;
    case "response.refusal.delta":
      turn.refusal(text(event.delta));
      break;
    case "response.output_item.added":
    case "response.output_item.done":
      readItem(turn, event.item, { isDone: kind.endsWith("done") });
      break;
    case "response.completed":
      turn.finish("completed");
      break;
    case "response.incomplete":
      turn.finish(text(event.response?.incomplete_details?.reason) || "incomplete");
      break;
    case "response.failed":
      readError(turn, event.response?.error, "the response failed");
      break;
    case "error":
      readError(turn, event.error, event);
      break;
    default:
      if (kind.endsWith(".delta")) turn.progress();
  }
}

function readItem(turn: Turn, item: Json, { isDone }: { isDone: boolean }): void {
  const kind = text(item?.type);
  if (kind === "message" || kind === "reasoning") turn.progress();
  else turn.content();
  if (HOSTED_CALLS.includes(kind)) turn.reply[isDone ? "endTool" : "beginTool"](text(item.id));
  else if (kind === "mcp_approval_request") turn.reply.listener.requestInput();
}

export function readAnthropicMessages(turn: Turn, event: Json): void {
  switch (event?.type) {
    case "content_block_delta":
      if (event.delta?.type === "text_delta") turn.text(text(event.delta.text));
      else turn.progress();
      break;
    case "content_block_start":
      readBlock(turn, event.content_block);
      break;
    case "message_delta":
      turn.finish(text(event.delta?.stop_reason));
      break;
    case "error":
      readError(turn, event.error, event);
  }
}

function readBlock(turn: Turn, block: Json): void {
  const kind = text(block?.type);
  if (kind === "text") turn.text(text(block.text));
  else if (kind.endsWith("tool_use")) turn.content();
  else turn.progress();
  // The provider runs these itself.
  if (kind.endsWith("_tool_use")) turn.reply.beginTool(text(block.id));
  else if (kind.endsWith("_tool_result")) turn.reply.endTool(text(block.tool_use_id));
}

function readError(turn: Turn, ...places: Json[]): void {
  const error = places.find(saysSomething);
  if (!error) return;
  turn.fail(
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
