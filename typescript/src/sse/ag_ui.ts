/** AG-UI's events, which `HttpAgent` reads (SSE-11, SSE-12). */

import type { RunOutcome } from "../contract/outcome.js";
import { marksABlock, type Part } from "../contract/part.js";
import { nameEnding, project } from "../contract/project.js";
import { type InputRequest, isForTheClient } from "../contract/request.js";
import type { Tokens } from "../contract/usage.js";
import {
  type Call,
  ChatEncoder,
  DENIED,
  type Kind,
  partId,
  type Result,
  withoutNulls,
} from "./chat.js";
import type { Chunk, Options } from "./encoder.js";

type Asked = [InputRequest, string | undefined];

export class AgUiEncoder extends ChatEncoder {
  readonly #ids: { threadId: string; runId: string };
  /** A client takes a call whose id it has seen in the thread for that earlier call. */
  readonly #known: Set<string>;
  /** The id that the client has for the latest call with each id. */
  readonly #aliases = new Map<string, string>();
  #isReplaying = true;
  readonly #reasons = new Map<unknown, string | undefined>();

  constructor(runId: string, options: Options) {
    super(runId, { ...options, continues: true }); // Its client keeps the thread.
    const shownId = options.runId || runId;
    this.#ids = { threadId: options.threadId || shownId, runId: shownId };
    this.#known = new Set(options.knownCalls);
  }

  #send(type: string, fields: Chunk): void {
    this.chunks.push({ type, ...fields });
  }

  protected opening(): Chunk {
    this.#isReplaying = false;
    return { type: "RUN_STARTED", ...this.#ids, protocolVersion: "1.0" };
  }

  protected writeStart(message: string, kind: Kind): void {
    const messageId = partId(message, kind);
    if (kind === "text") this.#send("TEXT_MESSAGE_START", { messageId, role: "assistant" });
    else {
      this.#send("REASONING_START", { messageId });
      this.#send("REASONING_MESSAGE_START", { messageId, role: "reasoning" });
    }
  }

  protected writeDelta(message: string, kind: Kind, delta: string): void {
    const messageId = partId(message, kind);
    this.#send(`${kind.toUpperCase()}_MESSAGE_CONTENT`, { messageId, delta });
  }

  protected writeEnd(message: string, kind: Kind): void {
    const messageId = partId(message, kind);
    this.#send(`${kind.toUpperCase()}_MESSAGE_END`, { messageId });
    if (kind === "reasoning") this.#send("REASONING_END", { messageId });
  }

  protected writeCall(message: string, id: string, { name, input }: Call): void {
    const alias = `${id}-${message}`;
    const isTaken = this.#aliases.has(id) || this.#known.has(this.#isReplaying ? alias : id);
    const toolCallId = isTaken ? alias : id;
    this.#aliases.set(id, toolCallId);
    this.#send("TOOL_CALL_START", { toolCallId, toolCallName: name, parentMessageId: message });
    this.#send("TOOL_CALL_ARGS", { toolCallId, delta: JSON.stringify(input ?? {}) });
    this.#send("TOOL_CALL_END", { toolCallId });
  }

  #aliasOf(call: string): string {
    return this.#aliases.get(call) ?? call;
  }

  /** Arguments cannot be put right once they are sent, so a call's are sent only when checked. */
  protected writePart(_: string | undefined, part: Part): void {
    const { type, ...fields } = this.withoutInternals(part);
    if (marksABlock(part) || /^tool-(input|approval)/.test(type)) return;
    if (type.startsWith("tool-")) fields.toolCallId = this.#aliasOf(part.toolCallId as string);
    if (type.startsWith("data-")) this.writeData(type.slice("data-".length), part.data ?? null);
    else if (type === type.toLowerCase()) this.writeData(type, fields);
    else this.#send(type, fields);
  }

  protected writeResult(_: string | undefined, call: string, result: Result): void {
    const toolCallId = this.#aliasOf(call);
    const value = result.error === undefined ? (result.output ?? null) : { error: result.error };
    const content = typeof value === "string" ? value : JSON.stringify(value);
    this.#send("TOOL_CALL_RESULT", { messageId: `${toolCallId}-result`, toolCallId, content });
  }

  protected override writeAnswer(request: InputRequest, approved: boolean, reason?: string): void {
    this.#reasons.set(request.tool_call_id, approved ? undefined : reason);
  }

  protected writeDenial(call: string): void {
    const output = withoutNulls({ error: DENIED, reason: this.#reasons.get(call) });
    this.#reasons.delete(call);
    this.writeResult(undefined, call, { output });
  }

  protected writeRetraction(message: string): void {
    this.writeData("retract", { message });
  }

  protected writeData(name: string, value: unknown): void {
    this.#send("CUSTOM", { name, value });
  }

  protected writeEnding(outcome: RunOutcome): void {
    const last: Chunk = project(outcome, "ag-ui", { ...this.#ids, errors: this.options.errors });
    if (this.asked.length > 0) last.outcome = this.#pause();
    else if (nameEnding(outcome) === "completed" && outcome.outputJson)
      last.result = outcome.output;
    if (outcome.usage) {
      const byModel = Object.entries(outcome.usage.byModel);
      const named = byModel.map(([model, tokens]) => ({ model, ...tokenUsage(tokens) }));
      if (named.length > 0)
        last.usage = this.options.internals ? named : [tokenUsage(outcome.usage)];
    }
    this.chunks.push(last);
  }

  /** An interrupt blocks plain input, and so the result of a tool that the client runs. */
  #pause(): Chunk {
    const asked = this.asked.map(
      ([request, call]): Asked => [request, call && this.#aliasOf(call)],
    );
    const questions = asked.filter(([request, call]) => !(call && isForTheClient(request)));
    if (questions.length > 0) return { type: "interrupt", interrupts: questions.map(interrupt) };
    return { type: "success", pendingToolCallIds: asked.map(([, call]) => call) };
  }

  protected writeFailure(code: string, message: string): void {
    this.#send("RUN_ERROR", { message, code });
  }
}

function tokenUsage(tokens: Tokens): Chunk {
  const { inputTokens, outputTokens, reasoningTokens } = tokens;
  return {
    inputTokens,
    outputTokens,
    totalTokens: Math.min(inputTokens + outputTokens, Number.MAX_SAFE_INTEGER),
    reasoningTokens,
    cachedInputTokens: tokens.cacheReadTokens,
    cacheWriteInputTokens: tokens.cacheWriteTokens,
  };
}

function interrupt([{ id, message, value }, toolCallId]: Asked) {
  const reason = toolCallId ? "tool_call" : "input_required";
  const metadata = value == null ? null : { value };
  return withoutNulls({ id, reason, message, toolCallId, metadata });
}
