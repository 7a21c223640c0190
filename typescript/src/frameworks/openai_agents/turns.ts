/**
 * Tells a `Reply` of the turns of the agents in one run, and ends that run at a broken call.
 *
 * No hook surrounds a model that an agent holds itself, so calls are read from the run's events.
 * The runner looks at its signal after each response, before it runs or saves anything of it.
 */

import { RunFailedError } from "../../contract/thrown.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import { EventReader } from "./events.js";
import { isAFailure, type ToolUses } from "./tool_uses.js";

export class Turns {
  isAnsweredByAHandler = false;
  readonly #reply: Reply;
  readonly #abort = new AbortController();
  readonly #tools = new Set<unknown>();
  #reader: EventReader | undefined;

  constructor(
    reply: Reply,
    readonly uses: ToolUses,
  ) {
    this.#reply = reply;
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  /** What the screen has of a reply that ran into the limit of tokens. */
  get cutText(): string | undefined {
    const isCut = (this.#reply.fault() as Json)?.code === "length_truncated";
    return isCut ? this.#reader?.call.wholeText : undefined;
  }

  get isInATool(): boolean {
    return this.#tools.size > 0;
  }

  listenTo(runner: Json): void {
    // Between its calls, the runner is in the program's own tools, guardrails and session.
    this.#reply.beginTool(runner);
    runner.on("agent_tool_start", (...[, , tool, { toolCall }]: Json[]) => {
      this.#reader?.call.end(); // Should the runner ever be ahead of its events, this throws.
      this.uses.begin(tool, toolCall);
      this.#tools.add(toolCall.callId);
    });
    runner.on("agent_tool_end", (...[, , tool, text, { toolCall }]: Json[]) => {
      this.uses.noteReturn(tool, toolCall, text);
      this.#tools.delete(toolCall.callId);
    });
  }

  /** A `callModelInputFilter`, which is the last hook before each request. */
  after(
    theirs: Json,
    ours: (modelData: Json) => Promise<Json>,
    modelOf: (agent: Json) => string | undefined,
  ): Json {
    const filter = async (details: Json) => {
      const modelData = await ours(details.modelData);
      const input = theirs ? await theirs({ ...details, modelData }) : modelData;
      this.#reader = new EventReader(this.#reply.beginCall({ model: modelOf(details.agent) }));
      return input;
    };
    return Object.assign(filter, { preserveInputIdentity: theirs?.preserveInputIdentity });
  }

  /** What an error handler gives is the answer, in place of the model's. */
  heeding(handlers: Json): Json {
    const heed = (handler: Json) => async (failure: Json) => {
      const answer = await handler(failure);
      if (!answer) return answer;
      if (failure.error.name !== "MaxTurnsExceededError") this.#reader?.call.reject();
      this.#reply.forgive();
      this.isAnsweredByAHandler = true;
      return answer;
    };
    const given = Object.entries(handlers ?? {}).filter(([, handler]) => handler);
    return Object.fromEntries(given.map(([kind, handler]) => [kind, heed(handler)]));
  }

  async read(result: Json): Promise<void> {
    const reading = new AbortController();
    this.uses.giveResultsAtASignal(reading.signal);
    try {
      for await (const event of result) this.#readEvent(event, result.runContext);
      await result.completed; // After an abort, this waits for the runner's clean-up.
    } catch (error) {
      if (!this.signal.aborted) this.#fail(error);
    } finally {
      reading.abort();
    }
    this.signal.throwIfAborted();
  }

  #readEvent({ type, data, name, item }: Json, context: Json): void {
    try {
      if (type === "raw_model_stream_event") this.#reader?.read(data);
      else if (name === "tool_output" || name === "handoff_occurred")
        this.#readResult(item, context);
    } catch (fault) {
      this.#abort.abort(fault);
    }
  }

  #readResult({ rawItem, output = rawItem.output?.text, agent }: Json, context: Json): void {
    const { name: toolName, callId } = rawItem;
    const isDenied = toolName && context.isToolApproved({ toolName, callId, agent }) === false;
    const isError = isDenied || isAFailure(output);
    this.uses.giveResult(callId, isError ? { error: output } : { output });
  }

  #fail(error: Json): never {
    const cause = error?.name === "ToolCallError" ? error.error : error;
    const isTripwire = /TripwireTriggered$/.test(cause?.name);
    // An input guardrail runs beside the first call, and its verdict is no fault of that call.
    if (isTripwire || error?.name === "GuardrailExecutionError") this.#reader?.call.abandon();
    else this.#reader?.fail(error);
    throw isTripwire || cause instanceof RunFailedError ? cause : error;
  }
}
