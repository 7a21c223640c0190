/** AG-UI's events, which `HttpAgent` reads (SSE-11, SSE-12). */

import type { RunOutcome } from "../contract/outcome.js";
import { nameEnding, project } from "../contract/project.js";
import type { InputRequest } from "../contract/request.js";
import { ChatEncoder, isForClient, type Kind, partId, type Result, withoutNulls } from "./chat.js";
import type { Chunk, Options } from "./encoder.js";

export class AgUiEncoder extends ChatEncoder {
  readonly #ids: { threadId: string; runId: string };

  constructor(runId: string, options: Options) {
    super(runId, { ...options, continues: true }); // Its client keeps the thread.
    const shownId = options.runId || runId;
    this.#ids = { threadId: options.threadId || shownId, runId: shownId };
  }

  #send(type: string, fields: Chunk): void {
    this.chunks.push({ type, ...fields });
  }

  protected opening(): Chunk {
    return { type: "RUN_STARTED", ...this.#ids };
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

  protected writeCall(message: string, toolCallId: string, name: string, input: unknown): void {
    this.#send("TOOL_CALL_START", { toolCallId, toolCallName: name, parentMessageId: message });
    this.#send("TOOL_CALL_ARGS", { toolCallId, delta: JSON.stringify(input ?? {}) });
    this.#send("TOOL_CALL_END", { toolCallId });
  }

  protected writeResult(_: string | undefined, toolCallId: string, result: Result): void {
    const value = result.error === undefined ? (result.output ?? null) : { error: result.error };
    const content = typeof value === "string" ? value : JSON.stringify(value);
    this.#send("TOOL_CALL_RESULT", { messageId: `${toolCallId}-result`, toolCallId, content });
  }

  protected writeDenial(call: string): void {
    this.writeResult(undefined, call, { error: "The call was denied." });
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
    const usage = this.usage(outcome);
    this.chunks.push(usage ? { ...last, metadata: { usage } } : last);
  }

  /** An interrupt blocks plain input, and so the result of a tool that the client runs. */
  #pause(): Chunk {
    const questions = this.asked.filter(([request, call]) => !(call && isForClient(request)));
    if (questions.length > 0) return { type: "interrupt", interrupts: questions.map(interrupt) };
    return { type: "success", pendingToolCallIds: this.asked.map(([, call]) => call) };
  }

  protected writeFailure(code: string, message: string): void {
    this.#send("RUN_ERROR", { message, code });
  }
}

function interrupt([{ id, message, value }, toolCallId]: [InputRequest, string | undefined]) {
  const reason = toolCallId ? "tool_call" : "input_required";
  const metadata = value == null ? null : { value };
  return withoutNulls({ id, reason, message, toolCallId, metadata });
}
