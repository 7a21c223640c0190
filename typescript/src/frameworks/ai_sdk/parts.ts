/** Reads the parts that a model's stream and `streamText`'s have in common into a `Call`. */

import type { Call, ToolResult } from "../../reply/call.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";

// What the SDK's providers say when the server gave no reason.
const NO_REASON = ["interrupted", "unknown", "other", "error"];

export class Parts {
  /** How many blocks of text have begun. */
  texts = 0;
  readonly #summaries = new Set<string>();
  readonly #running = new Set<string>();

  constructor(
    private readonly reply: Reply,
    readonly call: Call,
  ) {}

  read(part: Json): void {
    const { call } = this;
    switch (part.type) {
      case "text-start":
        this.texts++;
        if (isASummary(part)) this.#summaries.add(part.id);
        break;
      case "text":
      case "text-delta":
        if (this.#summaries.has(part.id) || isASummary(part)) call.progress();
        else call.text(part.delta ?? part.text);
        break;
      case "reasoning":
      case "reasoning-delta":
        call.reasoning(part.delta ?? part.text);
        break;
      case "tool-input-start":
        call.toolPiece(part.id, "", { id: part.id, name: part.toolName });
        break;
      case "tool-input-delta":
        call.toolPiece(part.id, part.delta);
        break;
      case "tool-call":
        call.toolCall(part.toolCallId, part.toolName, part.input);
        if (part.providerExecuted) this.beginTool(part.toolCallId);
        break;
      case "file":
        call.content();
        break;
      case "source":
      case "reasoning-file":
      case "custom":
        call.progress();
    }
  }

  beginTool(id: string): void {
    this.#running.add(id);
    this.call.beginTool(id);
  }

  /** A provider may give the result of an earlier call's tool. */
  endTool(id: string, result: ToolResult): void {
    if (this.#running.delete(id)) this.call.endTool(id, result);
    else this.reply.toolResult(id, result);
  }

  finish(unified: string | undefined, raw: string | undefined): void {
    this.call.finish(raw ?? (NO_REASON.includes(unified ?? "") ? undefined : unified), unified);
    if (unified === "content-filter") this.call.finish(unified); // OpenAI refuses with "stop".
  }
}

/** One provider makes an error of this, and `accept` must be able to name it all the same. */
export function onlyLacksAReason({ error }: Json): boolean {
  return (
    error?.name === "AI_InvalidResponseDataError" && /without a finish reason/.test(error.message)
  );
}

function isASummary(part: Json): boolean {
  return part.providerMetadata?.anthropic?.type === "compaction";
}
