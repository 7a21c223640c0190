/** The AI SDK's stream of UI message chunks, which `useChat` reads (SSE-9, SSE-10). */

import type { RunOutcome } from "../contract/outcome.js";
import { marksABlock, type Part } from "../contract/part.js";
import { DID_NOT_RUN, explain, project, toldEnding } from "../contract/project.js";
import { type InputRequest, isForTheClient } from "../contract/request.js";
import {
  type Call,
  ChatEncoder,
  DENIED,
  type Kind,
  partId,
  type Result,
  withoutNulls,
} from "./chat.js";
import {
  type Chunk,
  isShort,
  joinLatest,
  type Options,
  type PausedRun,
  TOOL_FAILED,
} from "./encoder.js";

/** The first version of `ai` that has it. An older client fails at a chunk that it does not know. */
const SINCE: Record<string, number> = {
  "tool-approval-request": 6,
  "tool-output-denied": 6,
  "tool-approval-response": 7,
  "reset-step": 7,
  "reasoning-file": 7,
  "steering-message": 7,
  custom: 7,
};

export class AiSdkEncoder extends ChatEncoder {
  /** A client can only take back a whole step, so what else was in it is sent again. */
  #step: [string | undefined, Chunk][] | undefined;
  readonly #inPastSteps = new Set<string | undefined>();
  #endsWithCall = false;
  #earlierUsage: Chunk | undefined; // A client keeps it until it is sent another.

  /** The message and kind of each block of text or reasoning that the client has open. */
  readonly #blocks = new Map<string, [string, string]>();
  /** The block that a part has named for the next pieces of a message and kind. */
  readonly #named = new Map<string, string>();
  /** The message and tool of each call whose input is not whole yet. */
  readonly #streaming = new Map<string, [string, unknown]>();
  readonly #dynamic = new Set<string>();
  /** The client's id for the latest approval with each id. */
  readonly #approvals = new Map<string, string>();

  constructor(
    runId: string,
    options: Options,
    private readonly version?: number,
  ) {
    super(runId, options);
  }

  override start(earlier: readonly PausedRun[]): Chunk[] {
    for (const event of earlier.flatMap(({ events }) => events)) {
      if (event.type === "end")
        this.#earlierUsage = this.usage(event.outcome) ?? this.#earlierUsage;
    }
    return super.start(earlier);
  }

  /** Whether we may add such a chunk. No request tells a client's version. */
  #knows(type: string): boolean {
    const version = this.version ?? 6;
    // Its messages can hold an answer, and lack what was taken back.
    if (version === 6 && this.options.isFoldedHere) return true;
    return (SINCE[type] ?? 0) <= version;
  }

  /** What the work shows is sent as the SDK's own stream would, unless we know better. */
  #carries(type: string): boolean {
    return !this.version || (SINCE[type] ?? 0) <= this.version;
  }

  #send(type: string, fields: Chunk, message?: string): void {
    // Version 5 finds a dynamic tool's part only by this.
    const isDynamic = type.startsWith("tool-output") && this.#dynamic.has(`${fields.toolCallId}`);
    const chunk = Object.assign({ type }, fields, { type }, isDynamic && { dynamic: true });
    this.chunks.push(chunk);
    if (!fields.transient) this.#step?.push([message, chunk]);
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
    if (!this.#named.has(partId(message, kind))) this.#open(message, kind, partId(message, kind));
  }

  protected writeDelta(message: string, kind: Kind, delta: string): void {
    const id = this.#named.get(partId(message, kind)) ?? partId(message, kind);
    this.#open(message, kind, id);
    this.#send(`${kind}-delta`, { id, delta }, message);
  }

  protected writeEnd(message: string, kind: Kind): void {
    this.#close(partId(message, kind));
  }

  #open(message: string, kind: string, id: string, fields: Chunk = {}): void {
    if (this.#blocks.has(id)) return;
    this.#blocks.set(id, [message, kind]);
    this.#send(`${kind}-start`, { ...fields, id }, message);
  }

  #close(id: string, fields: Chunk = {}): void {
    const [message, kind] = this.#blocks.get(id) ?? [];
    if (!(message && this.#blocks.delete(id))) return;
    const own = partId(message, kind as Kind);
    if (this.#named.get(own) === id) this.#named.delete(own);
    this.#send(`${kind}-end`, { ...fields, id }, message);
  }

  protected override writeBlockEnds(only: string | undefined, isFinal: boolean): void {
    for (const [id, [message]] of this.#blocks) if (!only || message === only) this.#close(id);
    for (const [call, [message, toolName]] of this.#streaming) {
      if (only && message !== only) continue;
      this.#streaming.delete(call);
      if (!isFinal) continue;
      // This drops what the client has guessed from half an input.
      const dynamic = this.#dynamic.has(call) && { dynamic: true };
      const fields = { toolCallId: call, toolName, input: {}, ...dynamic };
      this.#send("tool-input-error", { ...fields, errorText: DID_NOT_RUN }, message);
    }
  }

  protected writePart(message: string | undefined, part: Part): void {
    const { type, ...fields } = part;
    if (marksABlock(part)) {
      if (message) this.#mark(message, part);
    } else if (type.startsWith("tool-input")) {
      if (message) this.#stream(message, part);
    } else if (type.startsWith("tool-approval")) this.#approve(message, part);
    else if (type.startsWith("data-")) this.#send(type, { data: null, ...fields }, message);
    else if (type.startsWith("tool-")) this.#send(type, { output: null, ...fields }, message);
    else if (type === "message-metadata" && "run_id" in Object(fields.messageMetadata)) {
      // It must not replace ours, by which a client's answer finds its paused run.
      const messageMetadata = { ...Object(fields.messageMetadata), run_id: this.runId };
      this.#send(type, { messageMetadata }, message);
    } else if (!this.#carries(type)) this.#send(`data-${type}`, { data: fields }, message);
    else if (type === type.toLowerCase()) this.#send(type, fields, message); // The rest is AG-UI's.
  }

  #mark(message: string, part: Part): void {
    const [kind, stage] = part.type.split("-") as [Kind, string];
    const id = `${partId(message, kind)}:${part.id}`;
    if (stage === "end") {
      this.#close(id, part);
      return;
    }
    this.#open(message, kind, id, stage === "start" ? part : {});
    this.#named.set(partId(message, kind), id);
    if (stage === "delta" && part.providerMetadata) {
      this.#send(part.type, { ...part, id, delta: "" }, message);
    }
  }

  #stream(message: string, part: Part): void {
    const [call, isStart] = [part.toolCallId as string, part.type === "tool-input-start"];
    if (this.#streaming.has(call) === isStart) return;
    if (isStart) this.#noteKind(call, part);
    if (isStart) this.#streaming.set(call, [message, part.toolName]);
    this.#send(part.type, part, message);
  }

  #noteKind(call: string, part: Part | undefined): void {
    if (part?.dynamic) this.#dynamic.add(call);
    else this.#dynamic.delete(call);
  }

  /** An approval that needed nobody. It may come after the result, which a client then drops. */
  #approve(message: string | undefined, part: Part): void {
    if (!this.#carries("tool-approval-response")) return;
    const chunks = (this.#step ?? []).map(([, chunk]) => chunk);
    const about = chunks.filter(({ toolCallId }) => toolCallId === part.toolCallId);
    const isAsked = about.some(({ approvalId }) => approvalId === part.approvalId);
    if (part.type === "tool-approval-request" ? about.length === 0 : !isAsked) return;
    const result = about.filter(({ type }) => `${type}`.startsWith("tool-output")).at(-1);
    this.#send(part.type, part, message);
    if (result) this.#send(result.type as string, result, message);
  }

  protected writeCall(message: string, toolCallId: string, { name, input, note }: Call): void {
    this.#endsWithCall ||= !note?.providerExecuted;
    if (!this.#streaming.delete(toolCallId)) this.#noteKind(toolCallId, note);
    const { dynamic: _, ...more } = note ?? ({} as Chunk);
    const dynamic = this.#dynamic.has(toolCallId) && { dynamic: true };
    const fields = { ...more, toolCallId, toolName: name, input, ...dynamic };
    // A client runs what is available. Why the input was refused comes with the result.
    if (note?.type !== "tool-input-error") this.#send("tool-input-available", fields, message);
    else this.#send(note.type, { ...fields, errorText: TOOL_FAILED }, message);
  }

  protected writeResult(message: string | undefined, toolCallId: string, result: Result): void {
    const [{ output = null, error }, fields] = [result, { ...result.note, toolCallId }];
    if (error === undefined) this.#send("tool-output-available", { ...fields, output }, message);
    else this.#send("tool-output-error", { ...fields, errorText: error }, message);
  }

  /** A client runs each call that it reads, unless that is the provider's. */
  protected override writeClientsResult(
    message: string | undefined,
    call: string,
    result: Result,
  ): void {
    const isIt = (each: Chunk) => each.type === "tool-input-available" && each.toolCallId === call;
    Object.assign(this.chunks.filter(isIt).at(-1) ?? {}, { providerExecuted: true });
    const note = { type: "tool-output-available", providerExecuted: false };
    this.writeResult(message, call, { ...result, note });
  }

  protected override writeAnswer(request: InputRequest, approved: boolean, reason?: string): void {
    const approvalId = this.#approvals.get(request.id) as string;
    if (this.#knows("tool-approval-response")) {
      this.#send("tool-approval-response", withoutNulls({ approvalId, approved, reason }));
    } else if (approved) {
      // Or the client would ask again while the tool runs.
      this.chunks = this.chunks.filter((each) => each.approvalId !== approvalId);
    }
  }

  protected writeDenial(toolCallId: string): void {
    if (this.#knows("tool-output-denied")) this.#send("tool-output-denied", { toolCallId });
    else this.writeResult(undefined, toolCallId, { error: DENIED });
  }

  protected writeRetraction(message: string): void {
    if (!this.#knows("reset-step")) {
      this.writeData("retract", { message });
      return;
    }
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
      else if (!isForTheClient(request)) {
        // A client takes an answer for the first approval that has its id.
        const approvalId = this.#approvals.has(id) ? `${id}-${this.prefix}` : id;
        this.#approvals.set(id, approvalId);
        const fields = withoutNulls({ approvalId, toolCallId, reason: message });
        const [type, note] = ["tool-approval-request", this.takeNote("approval", toolCallId)];
        if (this.#knows(type)) this.#send(type, { ...note, ...fields });
        else this.writeData("request", withoutNulls({ id, message, toolCallId }));
      }
    }
    // Or `sendAutomaticallyWhen` would start another run.
    if (this.#endsWithCall && this.asked.length === 0) this.writeNewMessage();
    this.#finishStep();
  }

  protected writeEnding(outcome: RunOutcome): void {
    const ending = toldEnding(outcome, this.options.errors);
    const usage = this.usage(outcome) ?? this.#earlierUsage;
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
