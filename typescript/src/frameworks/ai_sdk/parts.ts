/** Reads the parts that a model's stream and `streamText`'s have in common into a `Call`. */

import type { Call, ToolResult } from "../../reply/call.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import { partOfResult, Screen } from "./screen.js";

// What the SDK's providers say when the server gave no reason.
const NO_REASON = ["interrupted", "unknown", "other", "error"];

export interface PartsOptions {
  /** Whether more than text, calls and results is shown. */
  shows?: boolean | undefined;
  /** The agent's, if they are known. */
  tools?: Json;
  /** Whether a call waits for `check`, since these parts have the model's input, unchecked. */
  waits?: boolean | undefined;
}

export class Parts {
  readonly #summaries = new Set<string>();
  readonly #running = new Set<string>();
  readonly #unchecked = new Set<string>();
  readonly #screen: Screen;

  constructor(
    private readonly reply: Reply,
    readonly call: Call,
    private readonly options: PartsOptions = { shows: true },
  ) {
    this.#screen = new Screen(call, options.tools);
  }

  read(part: Json): void {
    const { call } = this;
    const isHidden = isASummary(part) || (/^text/.test(part.type) && this.#summaries.has(part.id));
    if (this.options.shows && !isHidden) this.#screen.read(part);
    switch (part.type) {
      case "text-start":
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
        if (this.options.waits && !part.providerExecuted) {
          this.#unchecked.add(part.toolCallId);
          call.holdTool(part.toolCallId);
        } else call.releaseTool(part.toolCallId, this.#screen.noteOn(part));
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

  /** The SDK's own part for a call, with the input as the tool's schema has made or refused it. */
  check(part: Json): void {
    if (!this.#unchecked.delete(part.toolCallId)) return;
    const isText = typeof part.input === "string" && !part.invalid;
    const input = isText ? JSON.stringify(part.input) : part.input;
    this.call.toolCall(part.toolCallId, part.toolName, input);
    this.call.releaseTool(part.toolCallId, this.#screen.noteOn(part));
  }

  showResult(part: Json): void {
    const shown = this.options.shows && partOfResult(part);
    if (shown) this.reply.show(shown);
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
