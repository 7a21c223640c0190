/**
 * Takes neutral events, passes them on to the run, and demands proof of success (REPLY rules).
 * A `Reply` is all that one agent run says. Each call of a model within it is a `Turn`.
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
  readonly #turns = new Map<Turn, unknown>();
  readonly #tools = new Map<unknown, () => void>();

  constructor(readonly listener: Listener) {}

  /** It replaces the speaker's turns that have ended: it is their retry, or their sequel. */
  beginTurn(speaker?: unknown): Turn {
    for (const [turn, itsSpeaker] of this.#turns) {
      if (turn.hasEnded && itsSpeaker === speaker) this.#turns.delete(turn);
    }
    const turn = new Turn(this);
    this.#turns.set(turn, speaker);
    return turn;
  }

  beginTool(callId: unknown): void {
    if (this.#tools.has(callId)) return;
    this.listener.paused(() => new Promise((resolve) => this.#tools.set(callId, resolve)));
  }

  endTool(callId: unknown): void {
    this.#tools.get(callId)?.();
    this.#tools.delete(callId);
  }

  endTools(): void {
    for (const callId of this.#tools.keys()) this.endTool(callId);
  }

  /** What was wrong with the first of the ended turns that has a fault. */
  fault(): ProviderError | undefined {
    return [...this.#turns.keys()].map((turn) => turn.hasEnded && turn.fault()).find(isFault);
  }
}

export class Turn {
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
