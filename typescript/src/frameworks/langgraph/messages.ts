/** Reads LangChain's messages, in which each provider's package keeps things in its own places. */

import { classifyFinishReason } from "../../contract/finish_reason.js";
import type { Call } from "../../reply/call.js";
import { type Json, readCitation, readIterations, readResponses } from "../../reply/chunks.js";
import { ProviderError } from "../../reply/errors.js";
import { asJson, ToolCall } from "../../reply/tools.js";
import { failureIn } from "../hosted_tools.js";

const FINISH_KEYS = ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"];
const MEDIA = ["image", "image_url", "audio", "video", "file", "inlineData"];
const DEEPEST_OUTPUT = 4; // A list of commands, each with an update that has a list of messages.

/** Reads one model's reply into its `Call`. */
export class MessageReader {
  readonly #call: Call;
  readonly #isFromAProvider: boolean;
  /** The ids of the tools that Anthropic is running itself, by the index of their blocks. */
  readonly #hosted = new Map<unknown, string>();
  #hasChunks = false;

  constructor(call: Call, { isFromAProvider }: { isFromAProvider: boolean }) {
    this.#call = call;
    this.#isFromAProvider = isFromAProvider;
  }

  /** Some packages give only the token, and keep the rest for the end. */
  readPiece(token: unknown, chunk: Json): void {
    if (chunk?.message) {
      this.#hasChunks = true;
      this.#readContent(chunk.message);
      this.#readHosted(chunk);
      this.#readEnding(chunk);
    } else if (token && typeof token === "string") this.#call.text(token);
    else this.#call.progress();
  }

  readWhole(generation: Json): void {
    const call = this.#call;
    const message = generation?.message ?? { content: generation?.text };
    if (!(this.#hasChunks || call.wholeText)) this.#readContent(message);
    // Joining chunks also joins their words, so that two reasons would read `stopstop`.
    if (!call.finishReason) this.#readEnding({ ...generation, message });
    const wasStreamed = !generation || this.#hasChunks || "tool_call_chunks" in message;
    if (!(call.finishReason || (wasStreamed && this.#isFromAProvider))) call.finish("stop");
    this.#readToolCalls(message);
    const usage = message.usage_metadata;
    call.usage({
      inputTokens: usage?.input_tokens,
      outputTokens: usage?.output_tokens,
      totalTokens: usage?.total_tokens,
      cacheReadTokens: usage?.input_token_details?.cache_read,
      cacheWriteTokens: usage?.input_token_details?.cache_creation,
      reasoningTokens: usage?.output_token_details?.reasoning,
    });
  }

  #readContent({ content, additional_kwargs: extras, tool_call_chunks: tools }: Json): void {
    const call = this.#call;
    if (typeof extras?.reasoning_content === "string" && extras.reasoning_content) {
      call.reasoning(extras.reasoning_content);
    }
    if (typeof content === "string") call.text(content);
    else for (const block of content ?? []) this.#readBlock(block);
    call.refusal(extras?.refusal);
    if (extras?.audio) call.content();
    if (tools?.length || extras?.reasoning) call.progress();
  }

  #readBlock(block: Json): void {
    const call = this.#call;
    if (block.type === "text" && !block.thought) {
      call.text(block.text);
      for (const each of [block.annotations, block.citations].flat()) readCitation(call, each);
    } else if (block.type === "refusal") call.refusal(block.refusal);
    else if (MEDIA.includes(block.type)) {
      const kind = block.mimeType ?? "application/octet-stream";
      const inline = typeof block.data === "string" && `data:${kind};base64,${block.data}`;
      const url = [block.url, block.image_url?.url, inline].find(
        (each) => typeof each === "string",
      );
      call.file(url ?? "", block.mimeType);
    } else if (block.type === "server_tool_use") {
      const input = block.input ? JSON.stringify(asJson(block.input)) : "";
      this.#hosted.set(block.index, block.id);
      call.toolPiece(block.id, input, { id: block.id, name: block.name });
      call.beginTool(block.id);
    } else if (block.type === "input_json_delta" && this.#hosted.has(block.index)) {
      const id = this.#hosted.get(block.index);
      call.toolPiece(id, block.input);
      call.beginTool(id); // It is announced once it is whole.
    } else if (block.tool_use_id) {
      const error = failureIn(block.is_error ? block : block.content);
      call.endTool(block.tool_use_id, { output: block.content, error });
    } else call.reasoning(block.reasoning ?? block.thinking ?? block.reasoningText?.text);
  }

  /** Of OpenAI's own tools, LangChain passes on a notice of the start and the finished item. */
  #readHosted({ message, generationInfo }: Json): void {
    const begun = generationInfo?.tool_outputs;
    if (begun?.status === "in_progress") {
      readResponses(this.#call, { type: "response.output_item.added", item: begun });
      // LangChain gives the input only with the result, too late to tell of a long wait.
      if (begun.type !== "mcp_call") {
        this.#call.toolCall(begun.id, "", {});
        this.#call.beginTool(begun.id);
      }
    }
    for (const item of message.additional_kwargs?.tool_outputs ?? []) {
      if (!item.call_id) readResponses(this.#call, { type: "response.output_item.done", item });
    }
  }

  #readEnding({ message, generationInfo }: Json): void {
    const { response_metadata: metadata, additional_kwargs: extras } = message;
    for (const place of [generationInfo, metadata, metadata?.messageStop, extras]) {
      if (!place) continue;
      const model = place.model_name ?? place.model;
      if (model && typeof model === "string") this.#call.model = model;
      readIterations(this.#call, place.usage?.iterations);
      const key = FINISH_KEYS.find((each) => typeof place[each] === "string");
      const reason = place.incomplete_details?.reason ?? (key && place[key]);
      this.#call.finish(reason, place.normalized_finish_reason);
    }
  }

  /** LangChain completes half-written JSON by guessing, so only the model's own text counts. */
  #readToolCalls(message: Json): void {
    const call = this.#call;
    for (const { id, name, args } of message.invalid_tool_calls ?? []) {
      if (name) call.toolCall(id, name, args ?? "");
    }
    for (const [at, { id, name, args }] of (message.tool_calls ?? []).entries()) {
      const text = argumentsAsWritten(message, id);
      const sent = message.additional_kwargs?.tool_calls?.find?.((each: Json) => each?.id === id);
      const whole = Object.assign(new ToolCall(), { text: sent?.function?.arguments });
      call.toolCall(id ?? `${name} ${at}`, name, text ?? whole.unrounded(args));
      const seemsFine = call.finishReason && !classifyFinishReason(call.finishReason);
      if (text?.trim() && seemsFine && !Object.assign(new ToolCall(), { text }).isWhole()) {
        call.fail(new ProviderError(`the arguments for the tool ${name} are not whole JSON`));
      }
    }
  }
}

/** Nothing, if they were not streamed as JSON. */
function argumentsAsWritten(message: Json, id: unknown): string | undefined {
  const all: Json[] = message.tool_call_chunks ?? [];
  const first = all.find((each) => each.id === id);
  if (!first || first.isCustomTool) return undefined;
  const pieces = all.filter((each) => (each.id ? each.id === id : each.index === first.index));
  return pieces.map((each) => each.args ?? "").join("");
}

export function isFromTheAi(message: Json): boolean {
  return message?.type === "ai" || message?.role === "assistant";
}

export function textOf({ content }: Json): string {
  if (!Array.isArray(content)) return String(content ?? "");
  return content
    .map((block) => (block.type === "text" && !block.thought ? block.text : ""))
    .join("");
}

/** By the ids of their calls. */
export function toolMessagesIn(value: Json, found = new Map<string, Json>(), depth = 0) {
  if (typeof value?.tool_call_id === "string") found.set(value.tool_call_id, value);
  else if (typeof value === "object" && value && depth < DEEPEST_OUTPUT) {
    if (ArrayBuffer.isView(value)) return found;
    for (const each of Object.values(value)) toolMessagesIn(each, found, depth + 1);
  }
  return found;
}

/** The tool calls that a node is given, in a state or one by one. */
export function waitingCallsIn(input: Json): Json[] {
  if (input?.lg_tool_call) return [input.lg_tool_call];
  const last = Array.isArray(input?.messages) ? input.messages.at(-1) : undefined;
  return (isFromTheAi(last) && last.tool_calls) || [];
}
