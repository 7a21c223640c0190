/** Writes each call of a guarded agent's tools down before it runs, and tells of its result. */

import type { ToolResult } from "../../reply/call.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import { asId } from "../../reply/tools.js";
import { RunInterruptedError } from "../../supervisor/errors.js";
import type { Driver } from "../../supervisor/local/driver.js";
import { driverOf, type Run } from "../../supervisor/run.js";
import { settle, ToolUse } from "../../supervisor/tool_use.js";
import type { Recorder } from "./recorder.js";
import { partOfResult } from "./screen.js";

/** A transform may mask a result, so only what comes out of it is shown. */
export type Showing = "shown" | "transformed" | "hidden";

export class Tools {
  /** A refusal, or a failure to remember. The SDK would take it for a tool's own error, and go on. */
  failure: { thrown: unknown } | undefined;
  readonly #driver: Driver;
  /** The calls whose parts in the stream are no news. */
  readonly #told = new Set<string>();
  /** Those whose outputs are shown where they run, and so ahead of the stream. */
  readonly #live = new Set<string>();
  /** Those that have ended, but whose results are still in a transform. */
  readonly #untold = new Map<string, ToolUse>();
  /** The SDK gives a result the provider's metadata of its call. */
  readonly #metadata = new Map<string, unknown>();
  #isClosed = false;

  constructor(
    private readonly run: Run,
    private readonly reply: Reply,
    private readonly recorder: Recorder | undefined,
    private readonly onInput: (call: Json) => void,
  ) {
    this.#driver = driverOf("run", run);
  }

  /** Gives copies. */
  guard(tools: Record<string, Json>, showing: Showing): Json {
    const guarded = Object.entries(tools).map(([name, tool]) => {
      if (typeof tool?.execute !== "function") return [name, tool];
      const outputs = (input: unknown, options: Json) =>
        this.#execute(showing, { toolCallId: options?.toolCallId, toolName: name, input }, () =>
          tool.execute(input, options),
        );
      // The SDK must know at once whether outputs will follow, and the tool cannot be asked yet.
      const yields = tool.execute[Symbol.toStringTag] === "AsyncGeneratorFunction";
      const value = yields
        ? outputs
        : (input: unknown, options: Json) => last(outputs(input, options));
      const execute = { value, enumerable: true, writable: true, configurable: true };
      const fields = { ...Object.getOwnPropertyDescriptors(tool), execute };
      return [name, Object.create(Object.getPrototypeOf(tool), fields)];
    });
    return Object.fromEntries(guarded);
  }

  noteCall({ toolCallId, providerMetadata }: Json): void {
    this.#metadata.set(toolCallId, providerMetadata);
  }

  /** Any part of the stream. */
  async read(part: Json): Promise<void> {
    const id = part.toolCallId;
    if (part.type === "finish-step") this.#endUntold();
    else if (part.providerExecuted) return;
    else if (part.type === "tool-approval-response" && !part.approved) {
      (await this.recorder?.prepareResult(part))?.(); // Only this part has the reason.
    } else if (part.preliminary) {
      if (!this.#live.has(id)) this.#show(part);
    } else if (resultIn(part) && !this.#told.delete(id)) {
      await this.#tell(part);
      this.#untold.get(id)?.end();
      this.#untold.delete(id);
    }
  }

  fail(thrown: unknown): void {
    this.failure ??= { thrown };
  }

  close(): void {
    this.#isClosed = true;
    this.#endUntold();
  }

  async *#execute(showing: Showing, call: Json, execute: () => Json): AsyncGenerator<unknown> {
    // A sub-agent's provider may use the ids of its parent's, or of an earlier attempt's.
    const [within = "hidden"] = this.#driver.journal.running;
    const prefix = showing === "hidden" ? `${within}/${this.run.attempt}/` : "";
    const id = asId(prefix + asId(call.toolCallId));
    let use: ToolUse | undefined;
    let ending: Json;
    try {
      if (showing !== "hidden") this.onInput(call);
      if (showing === "shown") this.#live.add(call.toolCallId);
      use = await this.#begin(showing, id);
      const given = execute();
      let output: unknown;
      const preliminary = Boolean(given?.[Symbol.asyncIterator]);
      for await (output of preliminary ? given : [given]) {
        if (preliminary && showing === "shown") this.#show({ ...call, output, preliminary });
        yield output;
      }
      ending = { ...call, type: "tool-result", output };
    } catch (error) {
      if (use && !this.#isAnInterruption(error)) ending = { ...call, type: "tool-error", error };
      else this.fail(error);
      throw error;
    } finally {
      await this.#end(showing, call.toolCallId, id, use, ending);
    }
  }

  async #begin(showing: Showing, id: string): Promise<ToolUse> {
    const recorder = showing === "hidden" ? undefined : this.recorder;
    const isTold = await recorder?.tellsOf(id);
    if (this.failure && showing !== "hidden") throw this.failure.thrown;
    const isNested = showing === "hidden" && this.#driver.journal.running.length > 0;
    const use =
      recorder && isTold
        ? recorder.memory.toolUse(id)
        : new ToolUse(this.#driver, id, { isTold: false, isNested });
    await use.begin();
    return use;
  }

  /** The result comes first, since a superseded run is interrupted when its last tool ends. */
  async #end(showing: Showing, callId: string, id: string, use?: ToolUse, ending?: Json) {
    if (showing === "transformed" && use && ending && !this.#isClosed) {
      this.#untold.set(callId, use);
      return;
    }
    if (showing !== "hidden") this.#told.add(callId);
    if (ending && showing === "shown")
      await this.#tell(ending).catch((thrown) => this.fail(thrown));
    if (ending && showing === "hidden") settle(this.#driver, id);
    use?.end();
  }

  async #tell(part: Json): Promise<void> {
    let remember: (() => void) | undefined;
    try {
      remember = await this.recorder?.prepareResult(part);
    } finally {
      this.#show({ providerMetadata: this.#metadata.get(part.toolCallId), ...part });
      this.reply.toolResult(part.toolCallId, resultIn(part));
    }
    remember?.();
  }

  #show(result: Json): void {
    const part = partOfResult(result);
    if (part) this.reply.show(part);
  }

  /** Then nobody knows how far the tool had come. */
  #isAnInterruption(error: unknown): boolean {
    const isSignalled = this.#driver.state.terminal !== undefined;
    return this.run.stopped || (isSignalled && error instanceof RunInterruptedError);
  }

  #endUntold(): void {
    for (const use of this.#untold.values()) use.end();
    this.#untold.clear();
  }
}

function resultIn(part: Json): ToolResult | undefined {
  if (part.type === "tool-result") return part.preliminary ? undefined : { output: part.output };
  if (part.type === "tool-error") return { error: part.error ?? "the tool failed" };
  return part.type === "tool-output-denied" ? { error: "the call was denied" } : undefined;
}

async function last(outputs: AsyncIterable<unknown>): Promise<unknown> {
  let output: unknown;
  for await (output of outputs);
  return output;
}
