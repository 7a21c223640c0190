/** The AI SDK's stream of UI message chunks, which `useChat` reads (SSE-9, SSE-10). */

import type { RunOutcome } from "../contract/outcome.js";
import { explain, project, toldEnding } from "../contract/project.js";
import type { InputRequest } from "../contract/request.js";
import { ChatEncoder, isForClient, type Kind, partId, type Result, withoutNulls } from "./chat.js";
import { type Chunk, isShort, joinLatest } from "./encoder.js";

export class AiSdkEncoder extends ChatEncoder {
  /** A client can only take back a whole step, so what else was in it is sent again. */
  #step: [string | undefined, Chunk][] | undefined;
  readonly #inPastSteps = new Set<string | undefined>();
  #endsWithCall = false;

  #send(type: string, fields: Chunk, message?: string): void {
    const chunk = { type, ...fields };
    this.chunks.push(chunk);
    this.#step?.push([message, chunk]);
  }

  override joinPieces(): void {
    super.joinPieces();
    joinLatest(
      this.#step ?? [],
      ([, chunk]) => isShort(chunk.delta) && Object.keys(chunk).length === 3 && chunk.id,
      (group): [string | undefined, Chunk] => {
        const [[message, first]] = group;
        return [message, { ...first, delta: group.map(([, { delta }]) => delta).join("") }];
      },
    );
  }

  protected opening(firstRunId: string): Chunk {
    // With another id, a client would show the message that it continues twice.
    const named = this.options.continues ? {} : { messageId: firstRunId };
    return { type: "start", ...named, messageMetadata: { run_id: this.runId, ending: null } };
  }

  protected override writeNewMessage(): void {
    if (this.#step?.length !== 0) {
      this.#finishStep();
      this.chunks.push({ type: "start-step" });
      this.#step = [];
    }
    this.#endsWithCall = false;
  }

  #finishStep(): void {
    if (!this.#step) return;
    for (const [message] of this.#step) this.#inPastSteps.add(message);
    this.chunks.push({ type: "finish-step" });
    this.#step = undefined;
  }

  protected writeStart(message: string, kind: Kind): void {
    this.#send(`${kind}-start`, { id: partId(message, kind) }, message);
  }

  protected writeDelta(message: string, kind: Kind, delta: string): void {
    this.#send(`${kind}-delta`, { id: partId(message, kind), delta }, message);
  }

  protected writeEnd(message: string, kind: Kind): void {
    this.#send(`${kind}-end`, { id: partId(message, kind) }, message);
  }

  protected writeCall(message: string, toolCallId: string, toolName: string, input: unknown): void {
    this.#endsWithCall = true;
    this.#send("tool-input-available", { toolCallId, toolName, input }, message);
  }

  protected writeResult(message: string | undefined, toolCallId: string, result: Result): void {
    const { output = null, error } = result;
    if (error === undefined) this.#send("tool-output-available", { toolCallId, output }, message);
    else this.#send("tool-output-error", { toolCallId, errorText: error }, message);
  }

  protected override writeAnswer(request: InputRequest, approved: boolean): void {
    this.#send("tool-approval-response", { approvalId: request.id, approved });
  }

  protected writeDenial(toolCallId: string): void {
    this.#send("tool-output-denied", { toolCallId });
  }

  protected writeRetraction(message: string): void {
    const others = this.#step?.filter(([owner]) => owner !== message) ?? [];
    if (this.#step && others.length < this.#step.length) {
      this.#step = others;
      this.chunks.push({ type: "reset-step" });
      for (const [, chunk] of others) this.chunks.push(chunk);
    }
    if (this.#inPastSteps.has(message)) this.writeData("retract", { message });
  }

  protected writeData(name: string, data: unknown): void {
    this.#send(`data-${name}`, { data });
  }

  protected override writeRequests(): void {
    for (const [request, toolCallId] of this.asked) {
      const { id, message, value } = request;
      if (!toolCallId) this.writeData("request", withoutNulls({ id, message, value }));
      else if (!isForClient(request)) {
        const fields = withoutNulls({ approvalId: id, toolCallId, reason: message });
        this.#send("tool-approval-request", fields);
      }
    }
    // Or `sendAutomaticallyWhen` would start another run.
    if (this.#endsWithCall && this.asked.length === 0) this.writeNewMessage();
    this.#finishStep();
  }

  protected writeEnding(outcome: RunOutcome): void {
    const [ending, usage] = [toldEnding(outcome, this.options.errors), this.usage(outcome)];
    if (ending === "completed" && outcome.outputJson) this.writeData("result", outcome.output);
    this.#send("message-metadata", { messageMetadata: withoutNulls({ ending, usage }) });
    if (outcome.reason === "completed" || outcome.reason === "cancelled") {
      this.chunks.push(project(outcome, "ai-sdk"));
    } else {
      // Also where `project` has a `finish`, which a client takes for success.
      this.#send("error", { errorText: explain(outcome, this.options.errors) });
    }
  }

  protected writeFailure(code: string, sentence: string): void {
    this.#send("message-metadata", { messageMetadata: { ending: code } });
    this.#send("error", { errorText: sentence });
  }
}
