/** Two readers of `streamText`'s parts: for calls that can only be watched, and for guarded ones. */

import { checkOptions } from "../../contract/checks.js";
import { cameFromTheNetwork } from "../../contract/complaint.js";
import { isFromAProvider } from "../../contract/thrown.js";
import type { Call, ToolResult } from "../../reply/call.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import type { Run } from "../../supervisor/run.js";
import { wrongArgument } from "../guard.js";
import { guardAgentsModel } from "./model.js";
import { onlyLacksAReason, Parts } from "./parts.js";
import type { Recorder } from "./recorder.js";
import { resultIn, Tools } from "./tools.js";

export interface Steps {
  read(part: Json): void | Promise<void>;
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
    if (result || part.preliminary) this.#parts.showResult(part);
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

/** Each call is read at the model, and each tool where it runs. The stream has the rest. */
export class GuardedSteps implements Steps {
  /** Those of the agent that is shown. */
  settings: Json;
  #latest: Call | undefined;
  #speaking: Parts | undefined;
  /** The latest call that is shown, with its step. The stream may still be in an earlier one. */
  #checking: { parts: Parts; stepNumber: number } | undefined;
  #stepsRead = 0;
  #error: { thrown: unknown } | undefined;
  readonly #tools: Tools;

  constructor(
    private readonly run: Run,
    private readonly reply: Reply,
    private readonly recorder: Recorder | undefined,
  ) {
    this.#tools = new Tools(run, reply, recorder, (call) => this.#checking?.parts.check(call));
    reply.beginTool(this); // Only a call of a model can stall, and each of those is watched.
  }

  guard(settings: Json, how: { shown?: boolean } = {}): Json {
    const { shown = true } = checkOptions(how, ["shown"]);
    if (!settings?.model) throw wrongArgument("settings", settings, "an object with a model");
    const recorder = shown ? this.recorder : undefined;
    const remembering = recorder && { messages: recorder.begin(settings) };
    if (shown) this.settings = settings;
    const onCall = (call: Call) => {
      if (shown) this.#latest = call;
      recorder?.beginCall();
    };
    // A transform may mask the text, so only what comes out of it is shown.
    const readsText = !(shown && settings.experimental_transform);
    const options = { shown, onCall, readsText, throwing: false };
    const prepareStep = async (step: Json) => {
      if (shown && this.#tools.failure) throw this.#tools.failure.thrown;
      const repeater = await recorder?.prepare(step);
      if (repeater) return { model: repeater };
      const changes = await settings.prepareStep?.(step);
      const model = changes?.model ?? step.model;
      if (typeof model === "string") {
        throw new TypeError(
          `prepareStep: expected a model, such as gateway("${model}"), got its id`,
        );
      }
      const onParts = (parts: Parts) => {
        this.#checking = { parts, stepNumber: step.stepNumber };
      };
      const agent = shown ? { tools: settings.tools ?? {}, waits: true, onParts } : {};
      return { ...changes, model: guardAgentsModel(this.reply, model, options, agent) };
    };
    const signals = [this.run.signal, settings.abortSignal].filter(Boolean);
    const showing = shown ? (readsText ? "shown" : "transformed") : "hidden";
    return {
      ...settings,
      ...remembering,
      ...(shown && { onLanguageModelCallEnd: this.#atTheEndOfACall(settings) }),
      ...(settings.tools && { tools: this.#tools.guard(settings.tools, showing) }),
      prepareStep,
      abortSignal: (AbortSignal as Json).any(signals),
    };
  }

  async read(part: Json): Promise<void> {
    if (part.type === "start-step") this.#stepsRead++;
    if (part.type === "tool-call" && this.#checking?.stepNumber === this.#stepsRead - 1) {
      this.#checking.parts.check(part);
    }
    if (part.type === "error") this.#error ??= { thrown: part.error };
    else if (part.type === "start-step" && !this.settings) {
      throw new TypeError("start: expected it to call streamText(guard({ ... }))");
    } else if (this.settings?.experimental_transform) {
      this.#speak(part);
      this.recorder?.readTransformed(part);
    }
    await this.#tools.read(part);
  }

  end(): void {
    const error = this.#tools.failure ?? this.#error;
    if (error) throw error.thrown;
  }

  close(): void {
    this.#tools.close();
  }

  #atTheEndOfACall(settings: Json): Json {
    const { recorder } = this;
    const theirs = settings.onLanguageModelCallEnd ?? settings.experimental_onLanguageModelCallEnd;
    // The SDK waits for this before it runs a tool, but drops its errors.
    return async (event: Json) => {
      for (const part of event.content.filter(({ type }: Json) => type === "tool-call")) {
        this.#checking?.parts.check(part);
        this.#tools.noteCall(part);
      }
      if (recorder && this.#latest && event.finishReason !== "error" && !this.reply.fault()) {
        await recorder.endCall(event.content).catch((thrown) => this.#tools.fail(thrown));
      }
      return theirs?.(event);
    };
  }

  #speak(part: Json): void {
    if (!(this.#latest && /^(text|reasoning|source|file|custom)/.test(part.type))) return;
    if (!/-(delta|end)$/.test(part.type) && this.#speaking?.call !== this.#latest) {
      this.#speaking = new Parts(this.reply, this.#latest);
    }
    this.#speaking?.read(part);
  }
}
