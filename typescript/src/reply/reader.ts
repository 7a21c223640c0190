/**
 * Passes what a model says on to the run, and demands proof of success (REPLY rules).
 * A `Reply` is all that one agent run says. Each request to a model within it is a `Call`.
 */

import { classifyFinishReason } from "../contract/finish_reason.js";
import { ProviderError } from "./errors.js";

/** The part of a `Run` that a reply speaks to. */
export interface Listener {
  emit(text: string): void;
  touch(): void;
  paused(wait: () => Promise<void>): unknown;
  requestInput(): void;
}

export class Reply {
  readonly #calls = new Map<Call, unknown>();
  readonly #tools = new Map<unknown, () => void>();

  constructor(readonly listener: Listener) {}

  /** It replaces the speaker's calls that have ended: it is their retry, or their sequel. */
  beginCall(speaker?: unknown): Call {
    for (const [call, itsSpeaker] of this.#calls) {
      if (call.hasEnded && itsSpeaker === speaker) this.#calls.delete(call);
    }
    const call = new Call(this);
    this.#calls.set(call, speaker);
    return call;
  }

  beginTool(toolId: unknown): void {
    if (this.#tools.has(toolId)) return;
    this.listener.paused(() => new Promise((resolve) => this.#tools.set(toolId, resolve)));
  }

  endTool(toolId: unknown): void {
    this.#tools.get(toolId)?.();
    this.#tools.delete(toolId);
  }

  endTools(): void {
    for (const toolId of this.#tools.keys()) this.endTool(toolId);
  }

  /** What was wrong with the first of the ended calls that has a fault. */
  fault(): ProviderError | undefined {
    return [...this.#calls.keys()].map((call) => call.hasEnded && call.fault()).find(isFault);
  }
}

export class Call {
  hasEnded = false;
  finishReason: string | undefined;
  wholeText = "";
  #hasContent = false;
  #refusal = "";
  #error: ProviderError | undefined;

  constructor(readonly reply: Reply) {}

  text(text: string): void {
    if (!text) return;
    this.#hasContent ||= /[!-\uffff]/.test(text);
    this.wholeText += text;
    this.reply.listener.emit(text);
  }

  /** Reasoning, for example. A keep-alive is no progress. */
  progress(): void {
    this.reply.listener.touch();
  }

  /** An answer that is not text, such as a tool call or a picture. */
  content(): void {
    this.#hasContent = true;
    this.progress();
  }

  refusal(text: string): void {
    this.#refusal += text;
    if (text) this.progress();
  }

  /** A framework's `normalized` word counts only where the provider's own is unknown here. */
  finish(reason: string | undefined, normalized?: string): void {
    if (!reason || classifyFinishReason(this.finishReason)) return;
    const isKnown = classifyFinishReason(reason) !== "provider_error";
    this.finishReason = isKnown ? reason : normalized || reason;
  }

  fail(error: ProviderError): void {
    this.#error ??= error;
  }

  end(): void {
    this.hasEnded = true;
  }

  fault(): ProviderError | undefined {
    if (this.#error) return this.#error;
    const reason = this.finishReason;
    const problem = classifyFinishReason(reason, this.#refusal);
    if (problem) return fault(problem, this.#refusal || `the finish reason was ${reason}`);
    if (!reason) return fault("provider_error", "the stream ended with no finish reason");
    if (reason === "pause_turn") {
      return fault("step_limit", "the provider paused the turn before its answer");
    }
    if (!this.#hasContent) return fault("empty_reply", "the model gave no text and no tool call");
    return undefined;
  }
}

function fault(code: string, cause: string): ProviderError {
  return new ProviderError(`${code}: ${cause}`, undefined, { code });
}

function isFault(value: unknown): value is ProviderError {
  return value instanceof ProviderError;
}
