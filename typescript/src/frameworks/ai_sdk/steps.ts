/** Each call of `streamText` is read at the model, and each tool where it runs. Its stream has the rest. */

import { checkOptions } from "../../contract/checks.js";
import type { Call } from "../../reply/call.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import type { Run } from "../../supervisor/run.js";
import { wrongArgument } from "../guard.js";
import { guardAgentsModel } from "./model.js";
import { Parts } from "./parts.js";
import type { Recorder } from "./recorder.js";
import { Tools } from "./tools.js";

export class Steps {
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
