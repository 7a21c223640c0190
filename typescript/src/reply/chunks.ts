/**
 * Reads providers' raw chunks into a `Call` (CHUNK rules).
 *
 * Servers that only imitate a provider leave fields out or give them other types, so nothing here
 * relies on a field's presence or type.
 */

import type { Call, ToolResult } from "./call.js";
import type { GivenCounts } from "./counts.js";
import { providerError } from "./errors.js";
import { asJson } from "./tools.js";

// biome-ignore lint/suspicious/noExplicitAny: parsed JSON, which is read only through `?.` and `text`.
export type Json = any;

// The items of Responses that are calls of tools. One of any other type may be of either side.
const CLIENTS_CALLS = [
  ...["function_call", "custom_tool_call", "computer_call"],
  ...["local_shell_call", "shell_call", "apply_patch_call"],
];
const HOSTED_CALLS = ["clock_call", "program"];
const SPEECH = ["message", "reasoning", "mcp_approval_request", ""];
const ACCOUNTS_OF_A_FAILURE = ["message", "error_message", "text", "content", "error_code", "code"];
const SIDE_ITERATIONS = ["compaction", "advisor_message"];
// Blocks follow each other, and neither those who imitate Converse nor a tool search number them.
const latestTools = new WeakMap<Call, string>();

export function readChatCompletions(call: Call, chunk: Json): void {
  readError(call, chunk?.error, chunk?.x_groq?.error);
  call.model = text(chunk?.model);
  const usage = saysSomething(chunk?.usage) ? chunk.usage : chunk?.x_groq?.usage;
  if (saysSomething(usage)) readOpenAiUsage(call, usage, "prompt", "completion");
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
      for (const part of items(value)) readChatPart(call, part);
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

function readChatPart(call: Call, part: Json): void {
  const kind = text(part?.type);
  if (kind === "text") call.text(text(part.text));
  else if (kind === "thinking" || kind === "reasoning") {
    const pieces = [...items(part.thinking), ...items(part.summary)]; // Mistral's, and Databricks'.
    const said = text(part[kind]) || text(part.text);
    call.reasoning(said || pieces.map((each) => text(each?.text)).join(""));
  } else {
    call.progress();
    call.refusal(text(part?.refusal));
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

function readOpenAiUsage(call: Call, usage: Json, into: string, out: string): void {
  const cache = usage?.[`${into}_tokens_details`];
  call.usage({
    inputTokens: usage?.[`${into}_tokens`],
    outputTokens: usage?.[`${out}_tokens`],
    totalTokens: usage?.total_tokens,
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
    case "response.mcp_call_arguments.done":
      beginHostedTool(call, text(event.item_id), "", text(event.arguments));
      break;
    case "response.code_interpreter_call_code.done":
      beginHostedTool(call, text(event.item_id), "", inputOf(event));
      break;
    case "response.compaction.compacting":
      call.progress();
      call.working(true);
      break;
    case "response.created":
      call.model = text(event.response?.model);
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
  call.model = text(response?.model);
  readOpenAiUsage(call, response?.usage, "input", "output");
  if (status === "failed") readError(call, response?.error, "the response failed");
  else
    call.finish((status === "incomplete" && text(response?.incomplete_details?.reason)) || status);
}

function readItem(call: Call, item: Json, { isDone }: { isDone: boolean }): void {
  const kind = text(item?.type);
  if (kind === "message" || kind === "reasoning") call.progress();
  else call.content();
  call.working(!(isDone || SPEECH.includes(kind) || isTheClients(item)));
  if (kind === "mcp_approval_request") {
    // The provider makes the tool call only once it is approved, so there is none to name.
    call.requestInput([{ id: text(item.id), tool: text(item.name), input: text(item.arguments) }]);
  } else if (kind.endsWith("_call") || HOSTED_CALLS.includes(kind)) {
    readToolItem(call, item, { isDone });
  } else if (kind.endsWith("_output") && isDone) {
    call.endTool(text(item.call_id) || (latestTools.get(call) ?? ""), resultOf(item));
  }
}

function readToolItem(call: Call, item: Json, { isDone }: { isDone: boolean }): void {
  const [id, input] = [text(item.call_id) || text(item.id), inputOf(item)];
  const name = text(item.name) || item.type.replace(/_call$/, "");
  const isAPicture = item.type === "image_generation_call";
  const hasItsOwnResult = !(text(item.call_id) || text(item.execution));
  if (isTheClients(item)) call.toolCall(id, name, input);
  else if (hasItsOwnResult && isDone) {
    call.toolCall(id, name, input);
    call.endTool(id, resultOf(item));
    if (isAPicture && text(item.result)) {
      call.file(`data:image/${text(item.output_format) || "png"};base64,${item.result}`);
    }
  } else if (hasItsOwnResult) {
    beginHostedTool(call, id, name, isAPicture ? {} : input); // Only its input is not still to come.
  } else if (isDone && isHosted(item)) {
    latestTools.set(call, id);
    beginHostedTool(call, id, name, input || {});
  } else {
    call.toolCall(id, name, input);
    call.working(true);
  }
}

function beginHostedTool(call: Call, id: string, name: string, input: unknown): void {
  if (!(id || name)) return;
  call.toolCall(id, name, input);
  call.beginTool(id);
}

function isHosted(item: Json): boolean {
  const environment = text(item.environment?.type);
  const isRemote = item.execution === "server" || !["", "local"].includes(environment);
  return isRemote || HOSTED_CALLS.includes(item.type);
}

function isTheClients(item: Json): boolean {
  return (item.execution === "client" || CLIENTS_CALLS.includes(item.type)) && !isHosted(item);
}

/** Empty text, if it is still to come. */
function inputOf(item: Json): unknown {
  if (item.type === "mcp_call" && item.arguments === "{}") return "";
  const given = [item.arguments, item.input, item.action, item.operation].find(saysSomething);
  const name = ["code", "queries"].find((each) => saysSomething(item[each]));
  return given ?? (name ? { [name]: item[name] } : "");
}

/** A picture is no output, but a file. */
function resultOf(item: Json): ToolResult {
  if (saysSomething(item.error) || ["failed", "incomplete"].includes(item.status)) {
    return { error: accountOf(item.error) || "the tool failed" };
  }
  if (item.type === "image_generation_call") return {};
  return { output: item.output ?? item.outputs ?? item.results ?? item.result ?? item.tools };
}

/** The words in a tool's failure, which MCP nests in lists and objects. */
export function accountOf(failure: Json, depth = 5): string {
  if (typeof failure === "string") return failure;
  if (depth === 0) return "";
  if (Array.isArray(failure)) {
    const accounts = failure.map((each) => accountOf(each, depth - 1));
    return accounts.filter(Boolean).join("\n");
  }
  const inner = ACCOUNTS_OF_A_FAILURE.map((name) => failure?.[name]).find(saysSomething);
  return accountOf(inner ?? "", depth - 1);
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
      endBlock(call, index);
      break;
    case "message_start": // When code calls a tool, this is the whole message.
      call.model = text(event.message?.model);
      for (const [at, block] of items(event.message?.content).entries()) {
        readBlock(call, -1 - at, block);
        endBlock(call, -1 - at);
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
    if (kind.endsWith("_tool_result")) {
      const output = block.content;
      const isError = block.is_error === true || text(output?.type).endsWith("_error");
      const error = isError ? accountOf(output) || "the tool failed" : undefined;
      call.endTool(text(block.tool_use_id), { output, error });
    } else if (kind && !kind.endsWith("thinking")) call.working(true);
  }
}

function endBlock(call: Call, index: number): void {
  call.working(false);
  call.endToolCall(index);
}

function readBlockDelta(call: Call, index: number, delta: Json): void {
  if (delta?.type === "text_delta") call.text(text(delta.text));
  else if (delta?.type === "input_json_delta") call.toolPiece(index, text(delta.partial_json));
  else call.reasoning(text(delta?.thinking));
  if (delta?.type === "citations_delta") readCitation(call, delta.citation);
}

function readStop(call: Call, reason: string, usage: Json): void {
  call.usage({ ...anthropicsCounts(usage), ...(!reason && { outputTokens: undefined }) });
  readIterations(call, usage?.iterations);
  call.finish(reason);
}

/** Anthropic's. Its totals leave out a compaction, an advisor and a model that has declined. */
export function readIterations(call: Call, iterations: Json): void {
  const counted = items(iterations).filter((each) => text(each?.type));
  const side = counted.filter((each) => SIDE_ITERATIONS.includes(each.type));
  const own = counted.filter((each) => !SIDE_ITERATIONS.includes(each.type));
  if (counted.length === 0) return;
  call.iterations(
    [...side, ...own].map((each) => ({ ...anthropicsCounts(each), model: text(each.model) })),
    { besideUsage: own.length === 0 },
  );
}

function anthropicsCounts(usage: Json): GivenCounts {
  return {
    uncachedInputTokens: usage?.input_tokens,
    outputTokens: usage?.output_tokens,
    cacheReadTokens: usage?.cache_read_input_tokens,
    cacheWriteTokens: usage?.cache_creation_input_tokens,
    reasoningTokens: usage?.output_tokens_details?.thinking_tokens,
  };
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
