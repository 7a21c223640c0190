/** Guards each call of a model that has the AI SDK's interface, in its versions 2 to 4. */

import type { Call } from "../../reply/call.js";
import { type Json, readAnthropicMessages, readIterations } from "../../reply/chunks.js";
import type { CallOptions, Reply } from "../../reply/reader.js";
import { askingForUsage } from "../clients.js";
import { failureIn } from "../hosted_tools.js";
import { onlyLacksAReason, Parts, type PartsOptions } from "./parts.js";

export interface GuardModelOptions extends Omit<CallOptions, "model"> {
  /** Is given each call as it begins. */
  onCall?: ((call: Call) => void) | undefined;
  /** `false` leaves it to you to give each call its text, as when something masks it later. */
  readsText?: boolean | undefined;
  /** `false` ends a broken stream with an `error` part, for a framework that retries only those. */
  throwing?: boolean | undefined;
}

const SPEECH = ["text", "text-delta", "reasoning", "reasoning-delta"];

/** Gives a model whose broken calls fail, with no tool call. The given one is not changed. */
export function guardModel<Model extends { readonly modelId: string }>(
  reply: Reply,
  model: Model,
  options: GuardModelOptions = {},
): Model {
  return guardAgentsModel(reply, model, options);
}

/** For `follow`, which knows the agent's tools and learns what it makes of their inputs. */
export function guardAgentsModel<Model extends { readonly modelId: string }>(
  reply: Reply,
  model: Model,
  { onCall, readsText = true, throwing = true, ...options }: GuardModelOptions,
  agent: PartsOptions & { onParts?: (parts: Parts) => void } = {},
): Model {
  const shows = readsText && options.shown !== false;
  const guarded = (method: "doStream" | "doGenerate") => async (request: Json) => {
    const call = reply.beginCall({ ...options, model: model.modelId });
    call.provider = (model as Json).provider?.split?.(".")[0];
    onCall?.(call);
    const parts = new Parts(reply, call, { ...agent, shows });
    agent.onParts?.(parts);
    const response = new ModelResponse(parts, request.abortSignal, readsText);
    let result: Json;
    try {
      result = await (method === "doStream"
        ? stream(model, request)
        : (model as Json).doGenerate(request));
    } catch (thrown) {
      response.fail(thrown);
      throw thrown; // The framework decides by its own errors what to retry.
    }
    call.progress();
    if (method === "doStream")
      return { ...result, stream: response.relay(result.stream, throwing) };
    response.readWhole(result);
    return result;
  };
  return new Proxy(model, {
    get(_, name) {
      if (name === "doStream" || name === "doGenerate") return guarded(name);
      const value = Reflect.get(model, name);
      return typeof value === "function" && name !== "constructor" ? value.bind(model) : value;
    },
  });
}

/** A model of `createOpenAICompatible` asks for usage only if its config, which is private, says so. */
function stream(model: Json, request: Json): Promise<Json> {
  const { config } = model;
  const isUndecided = "includeUsage" in Object(config) && config.includeUsage === undefined;
  if (!isUndecided) return model.doStream(request);
  return askingForUsage(({ stream_options }: Json) => {
    const value = { ...config, includeUsage: Boolean(stream_options) };
    return model.doStream.call(Object.create(model, { config: { value } }), request);
  }, {});
}

class ModelResponse {
  /** The tool calls wait for the verdict. So does what follows them, to keep its place. */
  readonly #held: Json[] = [];
  readonly #providersTools = new Set<string>();
  readonly #call: Call;

  constructor(
    private readonly parts: Parts,
    private readonly signal: AbortSignal | undefined,
    private readonly readsText: boolean,
  ) {
    this.#call = parts.call;
  }

  fail(thrown: unknown): void {
    this.#call.fail(thrown);
    if (this.signal?.aborted) this.#call.abandon();
    else this.#call.end({ throwing: false });
  }

  readWhole(result: Json): void {
    this.#read({ type: "response-metadata", modelId: result.response?.modelId });
    for (const part of result.content) this.#read(part);
    this.#read({ ...result, type: "finish" });
    this.#call.end();
  }

  relay(stream: ReadableStream, throwing: boolean): ReadableStream {
    const source = stream.getReader();
    const pull = async (sink: ReadableStreamDefaultController) => {
      const last = await this.#passOn(source, sink);
      if (!last) return;
      const failure = last.find((part) => part.type === "error");
      // A connection that is read to its end can be used again.
      const closing = failure ? source.cancel() : source.read();
      closing.catch(() => {});
      if (failure && (throwing || this.signal?.aborted)) throw failure.error;
      for (const part of last) sink.enqueue(part);
      sink.close();
    };
    const cancel = (reason: unknown) => {
      this.#call.abandon();
      return source.cancel(reason);
    };
    return new ReadableStream({ pull, cancel });
  }

  /** Passes on one part, or gives the last ones. */
  async #passOn(
    source: ReadableStreamDefaultReader,
    sink: ReadableStreamDefaultController,
  ): Promise<Json[] | undefined> {
    try {
      for (;;) {
        const { done, value: part } = await source.read();
        if (done) return this.#end();
        if (part.type === "error" && onlyLacksAReason(part)) continue;
        if (part.type === "error") throw part.error;
        this.#read(part);
        if (part.type === "finish") return this.#end(part);
        if (!this.#mustWait(part)) return void sink.enqueue(part);
        this.#held.push(part);
      }
    } catch (error) {
      this.fail(error);
      return [{ type: "error", error }];
    }
  }

  #mustWait({ type, id, providerExecuted }: Json): boolean {
    if (type === "tool-input-start" && providerExecuted) this.#providersTools.add(id);
    if (type === "tool-input-start" || type === "tool-input-delta") return false;
    if (this.#held.length > 0) return true;
    if (type === "tool-input-end") return !this.#providersTools.has(id);
    return type === "tool-call" && !providerExecuted;
  }

  #end(finish?: Json): Json[] {
    const isVersion2 = typeof finish?.finishReason === "string";
    const endingIn = (unified: string) => {
      const finishReason = isVersion2 ? unified : { ...finish.finishReason, unified };
      return { ...finish, finishReason };
    };
    try {
      this.#call.end();
    } catch (error) {
      return [{ type: "error", error }, ...(finish ? [endingIn("error")] : [])];
    }
    if (!finish) return this.#held;
    if (this.#call.finishReason) return [...this.#held, finish];
    // The caller accepts that it has no reason, but the framework would run no tool without one.
    return [...this.#held, endingIn(this.#held.length > 0 ? "tool-calls" : "stop")];
  }

  #read(part: Json): void {
    const [parts, call] = [this.parts, this.#call];
    if (part.kind === "anthropic.message_start") {
      readAnthropicMessages(call, {
        type: "message_start",
        message: part.providerMetadata?.anthropic,
      });
    }
    if (part.type === "response-metadata") call.model = part.modelId;
    else if (part.type === "finish") this.#finish(part);
    else if (part.type === "tool-result") {
      const error = part.isError ? JSON.stringify(part.result) : failureIn(part.result);
      const result = error ? { error } : { output: part.result };
      parts.showResult(part);
      if (!part.preliminary) parts.endTool(part.toolCallId, result);
    } else if (this.readsText || !SPEECH.includes(part.type)) parts.read(part);
    else if (part.type.startsWith("text") && (part.delta ?? part.text).trim()) call.content();
    else call.progress();
  }

  /** In version 2 the reason is one word, and the counts are plain numbers. */
  #finish({ finishReason, usage, providerMetadata }: Json): void {
    const { inputTokens: given, outputTokens: output, raw } = usage ?? {};
    const { anthropic, bedrock } = providerMetadata ?? {};
    const [input, cacheRead] = [
      given?.total ?? given,
      given?.cacheRead ?? usage?.cachedInputTokens,
    ];
    const written = anthropic?.cacheCreationInputTokens ?? bedrock?.usage?.cacheWriteInputTokens;
    // In version 2, these providers leave the cache out of the input and of the total.
    const isAnthropicsWay = anthropic || bedrock || /bedrock/.test(this.#call.provider ?? "");
    const lacksCache = given?.noCache === undefined && (isAnthropicsWay || cacheRead > input);
    this.#call.usage({
      inputTokens: input,
      uncachedInputTokens: lacksCache ? input : anthropic && given?.noCache,
      outputTokens: output?.total ?? output,
      totalTokens: usage?.totalTokens ?? raw?.totalTokens ?? raw?.total_tokens,
      cacheReadTokens: cacheRead,
      cacheWriteTokens: given?.cacheWrite ?? written,
      reasoningTokens: output?.reasoning ?? usage?.reasoningTokens,
    });
    readIterations(this.#call, anthropic?.usage?.iterations);
    this.parts.finish(finishReason?.unified ?? finishReason, finishReason?.raw);
  }
}
