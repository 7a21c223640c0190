/** Two readers of `streamText`'s parts: for calls that can only be watched, and for guarded ones. */

import { checkOptions } from "../../contract/checks.js";
import { cameFromTheNetwork } from "../../contract/complaint.js";
import { isFromAProvider } from "../../contract/thrown.js";
import type { Call, ToolResult } from "../../reply/call.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import type { Run } from "../../supervisor/run.js";
import { wrongArgument } from "../guard.js";
import { guardModel } from "./model.js";
import { onlyLacksAReason, Parts } from "./parts.js";

export interface Steps {
  read(part: Json): void;
  /** The stream threw. */
  fail?(thrown: unknown): void;
  end(): void;
  /** The model has answered. */
  settle?(result: Json): Promise<void>;
}

/** A step's end shows only after its tools', so they count as running within its call. */
export class WatchedSteps implements Steps {
  #parts: Parts;
  readonly #awaited = new Set<string>();
  /** The SDK's answers to calls that it could not parse, which may be halves of a broken one. */
  readonly #complaints = new Map<string, ToolResult>();

  constructor(
    private readonly run: Run,
    private readonly reply: Reply,
  ) {
    this.#parts = new Parts(reply, reply.beginCall());
  }

  read(part: Json): void {
    const [id, result] = [part.toolCallId, resultIn(part)];
    if (part.type === "start-step") this.#openCall().progress();
    else if (part.type === "finish-step") this.#finish(part);
    else if (part.type === "error") {
      if (!onlyLacksAReason(part)) this.#openCall().fail(part.error);
    } else if (result && this.#complaints.has(id)) this.#complaints.set(id, result);
    else if (result) {
      this.#awaited.delete(id);
      this.#parts.endTool(id, result);
    } else this.#parts.read(part);
    if (part.type !== "tool-call" || part.providerExecuted) return;
    if (part.invalid) this.#complaints.set(id, {});
    else {
      this.#awaited.add(id);
      this.#parts.beginTool(id);
    }
  }

  fail(thrown: unknown): void {
    if (!(isFromAProvider(thrown) || cameFromTheNetwork(thrown))) return;
    this.#openCall().fail(thrown);
    this.end();
  }

  end(): void {
    this.#parts.call.end({ throwing: false });
  }

  /** `streamRetries` leaves no mark in the stream, so the text may begin with failed attempts. */
  async settle(result: Json): Promise<void> {
    const { call, texts } = this.#parts;
    const text = texts > 1 && (await result.text);
    if (!(text && text !== call.wholeText && call.wholeText.endsWith(text))) return;
    call.reject();
    this.reply.forgive();
    this.run.message().emit(text);
  }

  #openCall(): Call {
    if (this.#parts.call.hasEnded) this.#parts = new Parts(this.reply, this.reply.beginCall());
    return this.#parts.call;
  }

  #finish({ finishReason, rawFinishReason, usage, response }: Json): void {
    const { call } = this.#parts;
    call.model = response?.modelId;
    call.usage({
      inputTokens: usage?.inputTokens,
      outputTokens: usage?.outputTokens,
      cacheReadTokens: usage?.inputTokenDetails?.cacheReadTokens,
      cacheWriteTokens: usage?.inputTokenDetails?.cacheWriteTokens,
      reasoningTokens: usage?.outputTokenDetails?.reasoningTokens,
    });
    this.#parts.finish(finishReason, rawFinishReason);
    // The SDK has run no tool in this case, so no flaw can be accepted.
    const ranTools = finishReason === "stop" || finishReason === "tool-calls";
    if (!ranTools && this.#awaited.size > 0) call.toolPiece(this.#awaited);
    this.end();
    if (ranTools) for (const [id, result] of this.#complaints) this.reply.toolResult(id, result);
    this.#awaited.clear();
    this.#complaints.clear();
  }
}

/** Each call is read at the model, which leaves the tools' results to be read here. */
export class GuardedSteps implements Steps {
  /** Those of the agent that is shown. */
  settings: Json;
  #latest: Call | undefined;
  #speaking: Parts | undefined;
  #error: { thrown: unknown } | undefined;

  constructor(
    private readonly run: Run,
    private readonly reply: Reply,
  ) {
    reply.beginTool(this); // Only a call of a model can stall, and each of those is watched.
  }

  guard(settings: Json, how: { shown?: boolean } = {}): Json {
    const { shown = true } = checkOptions(how, ["shown"]);
    if (!settings?.model) throw wrongArgument("settings", settings, "an object with a model");
    if (shown) this.settings = settings;
    const onCall = (call: Call) => {
      if (shown) this.#latest = call;
    };
    // A transform may mask the text, so only what comes out of it is shown.
    const readsText = !(shown && settings.experimental_transform);
    const options = { shown, onCall, readsText, throwing: false };
    const prepareStep = async (step: Json) => {
      const changes = await settings.prepareStep?.(step);
      const model = changes?.model ?? step.model;
      if (typeof model === "string") {
        throw new TypeError(
          `prepareStep: expected a model, such as gateway("${model}"), got its id`,
        );
      }
      return { ...changes, model: guardModel(this.reply, model, options) };
    };
    const signals = [this.run.signal, settings.abortSignal].filter(Boolean);
    return { ...settings, prepareStep, abortSignal: (AbortSignal as Json).any(signals) };
  }

  read(part: Json): void {
    const result = resultIn(part);
    if (result && !part.providerExecuted) this.reply.toolResult(part.toolCallId, result);
    else if (part.type === "error") this.#error ??= { thrown: part.error };
    else if (part.type === "start-step" && !this.settings) {
      throw new TypeError("start: expected it to call streamText(guard({ ... }))");
    } else if (this.settings?.experimental_transform) this.#speak(part);
  }

  end(): void {
    if (this.#error) throw this.#error.thrown;
  }

  #speak(part: Json): void {
    const [kind, stage] = part.type.split("-");
    if (!(this.#latest && (kind === "text" || kind === "reasoning"))) return;
    if (stage === "start" && this.#speaking?.call !== this.#latest) {
      this.#speaking = new Parts(this.reply, this.#latest);
    }
    this.#speaking?.read(part);
  }
}

function resultIn(part: Json): ToolResult | undefined {
  if (part.type === "tool-result") return part.preliminary ? undefined : { output: part.output };
  if (part.type === "tool-error") return { error: part.error ?? "the tool failed" };
  return part.type === "tool-output-denied" ? { error: "the call was denied" } : undefined;
}
