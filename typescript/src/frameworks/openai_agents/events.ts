/** Reads what one of the Agents SDK's models gives into a `Call`. */

import { namesOf } from "../../contract/thrown.js";
import type { Call } from "../../reply/call.js";
import { type Json, readChatCompletions, readResponses } from "../../reply/chunks.js";

export class EventReader {
  /** The SDK's own events lack the finish reason there, and add nothing to the raw chunks. */
  #isChatCompletions = false;

  constructor(readonly call: Call) {}

  /** It throws at the last event of a broken call. */
  read(event: Json): void {
    const { call } = this;
    if (call.hasEnded) return;
    if (event.type === "model") this.#readRaw(event.event, event.providerData?.rawModelEventSource);
    else if (event.type === "response_started") call.progress();
    else if (event.type === "output_text_delta") {
      if (!this.#isChatCompletions) call.text(event.delta);
    } else if (event.type === "response_done") {
      if (!this.#isChatCompletions) readResponse(call, event.response);
      call.end();
    }
  }

  fail(error: unknown): void {
    const { call } = this;
    if (call.hasEnded) return;
    const isAComplaint = namesOf(error).includes("ModelBehaviorError");
    if (isAComplaint) call.progress(); // The provider did answer.
    // The SDK refuses a truncated reply in words of its own, and the finish reason says it better.
    if (!(isAComplaint && call.finishReason)) call.fail(error);
    call.end({ throwing: false });
  }

  #readRaw(raw: Json, source: string | undefined): void {
    if (source === "openai-chat-completions") {
      this.#isChatCompletions = true;
      readChatCompletions(this.call, raw);
    } else if (source !== "openai-responses") readOtherRaw(this.call, raw);
    // A callback may grant it, so only the run's interruptions tell whether a person is needed.
    else if (raw.item?.type === "mcp_approval_request") this.call.content();
    else if (raw.type !== "response.output_text.delta") readResponses(this.call, raw);
  }
}

/** The SDK's adapter for the AI SDK's models passes their parts on, and one has the reason. */
function readOtherRaw(call: Call, part: Json): void {
  const reason = part?.type === "finish" ? part.finishReason : undefined;
  call.progress();
  call.finish(reason?.raw ?? reason?.unified ?? reason, reason?.unified);
}

/** A finished response, in the form that the SDK has for every provider. */
function readResponse(call: Call, { output, usage, providerData }: Json): void {
  const hasStreamedText = call.wholeText !== "";
  for (const item of output) {
    if (item.type === "function_call") call.toolCall(item.callId, item.name, item.arguments);
    else if (item.type === "message") {
      for (const part of item.content) {
        if (part.type === "refusal") call.refusal(part.refusal);
        else if (part.type !== "output_text") call.content();
        else if (!hasStreamedText) call.text(part.text);
      }
    } else if (item.type !== "reasoning") call.content();
  }
  const [input, written] = [usage?.inputTokensDetails, usage?.outputTokensDetails].map(
    (details) => [details].flat()[0],
  );
  call.model = providerData?.model ?? call.model;
  call.usage({
    inputTokens: usage?.inputTokens,
    outputTokens: usage?.outputTokens,
    cacheReadTokens: input?.cached_tokens,
    cacheWriteTokens: input?.cache_write_tokens,
    reasoningTokens: written?.reasoning_tokens,
  });
  call.finish("completed");
}
