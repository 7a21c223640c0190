/** Keeps track of what is open on a chat's screen. A subclass has each protocol's words. */

import { outputOf, type RunEvent } from "../contract/event.js";
import type { RunOutcome } from "../contract/outcome.js";
import type { Part } from "../contract/part.js";
import { DID_NOT_RUN, LAPSED, MAY_HAVE_RUN, nameEnding, PAUSES } from "../contract/project.js";
import { type InputRequest, isForTheClient, REASONS, reasonFor } from "../contract/request.js";
import { RunTerminal } from "../contract/terminal.js";
import {
  type Chunk,
  Encoder,
  isShort,
  joinLatest,
  type PausedRun,
  STREAM_FAILED,
  UNREADABLE,
  withPlainOutput,
} from "./encoder.js";

export type Kind = "text" | "reasoning";
/** A `note` is a part that says more of the call, result or request that comes after it. */
export type Call = { name: string; input: unknown; note?: Part | undefined };
export type Result = { output?: unknown; error?: string | undefined; note?: Part | undefined };

export const DENIED = "The call was denied.";

const UNFINISHED = "The tool did not finish.";
const NOT_WHOLE = "The reply was completed, but it cannot be shown in full.";
const OWNER_LOST = new RunTerminal({ kind: "timeout", source: "idle", detail: "owner lost" });

/** Here a `message` is a message's id, which is its run's id and its number. */
export abstract class ChatEncoder extends Encoder {
  protected chunks: Chunk[] = [];
  /** Each with its call, if that is shown. */
  protected asked: [InputRequest, string | undefined][] = [];
  readonly #messages = new Set<string>();
  readonly #retracted = new Set<string>();
  readonly #open = new Map<string, Kind>();
  /** The message of each call that the client has. */
  readonly #shown = new Map<string, string>();
  /** Those of them that have no result. */
  readonly #waiting = new Map<string, string>();
  readonly #hidden = new Map<string, Call>();
  readonly #notes = new Map<string, Part>();
  /** The calls of retracted messages. */
  readonly #withdrawn = new Set<string>();
  readonly #denied = new Set<string>();
  /** The work may report their results again. */
  readonly #runByClient = new Set<string>();
  #knowsAllCalls = true;
  protected prefix = this.runId;
  #lastNumber = 0;
  #lacksAnswer = false;
  #said: ["text" | "retract", number, string | undefined][] = [];

  start(earlier: readonly PausedRun[]): Chunk[] {
    this.#knowsAllCalls = earlier.length > 0 || !this.options.continues;
    for (const paused of earlier) this.#replay(paused);
    this.#turnTo(this.runId);
    return [this.opening(earlier[0]?.runId ?? this.runId), ...this.chunks.splice(0)];
  }

  add(event: RunEvent): Chunk[] {
    this.#read(event);
    if (this.#lacksAnswer) this.writeFailure("output_missing", NOT_WHOLE);
    else if (event.type === "end") this.writeEnding(withPlainOutput(event.outcome));
    return this.chunks.splice(0);
  }

  fail(): Chunk[] {
    this.#closeAll();
    this.writeFailure(STREAM_FAILED, UNREADABLE);
    return this.chunks.splice(0);
  }

  override joinPieces(): void {
    joinLatest(
      this.#said,
      ([, message, text]) => isShort(text) && message,
      (group): ["text", number, string] => [
        "text",
        group[0][1],
        group.map(([, , text]) => text).join(""),
      ],
    );
  }

  #turnTo(runId: string): void {
    [this.prefix, this.#lastNumber, this.#said, this.asked] = [runId, 0, [], []];
    this.#lacksAnswer = false;
  }

  #replay(paused: PausedRun): void {
    this.#turnTo(paused.runId);
    for (const event of paused.events) this.#read(event);
    const denied: string[] = [];
    for (const [request, call] of this.asked) {
      const answer = paused.answers.get(request.id);
      const reason = reasonFor(request, paused.answers.get(REASONS));
      if (call && isForTheClient(request)) {
        this.#waiting.delete(call); // Its client has the result, even if we do not.
        if (!paused.answers.has(request.id)) continue;
        this.writeClientsResult(this.#shown.get(call), call, { output: answer, error: reason });
        this.#runByClient.add(call);
      } else if (call && typeof answer === "boolean") {
        this.writeAnswer(request, answer, reason);
        if (!answer) denied.push(call);
      }
    }
    if (this.options.continues) this.chunks = [];
    for (const call of denied) {
      this.#waiting.delete(call);
      this.#denied.add(call);
      this.writeDenial(call);
    }
  }

  #read(event: RunEvent): void {
    const message = "message" in event ? `${this.prefix}-${event.message}` : "";
    if (this.#retracted.has(message)) {
      if (event.type === "tool_call") this.#withdrawn.add(event.id);
    } else if (event.type === "text") {
      this.#said.push(["text", event.message, event.text]);
      this.#say(message, "text", event.text);
    } else if (event.type === "reasoning") {
      if (this.options.reasoning) this.#say(message, "reasoning", event.text);
    } else if (event.type === "tool_call") {
      const call = { name: event.name, input: event.input, note: this.takeNote("input", event.id) };
      if (!this.options.tools) this.#hidden.set(event.id, call);
      else if (!this.#waiting.has(event.id) && !this.#denied.has(event.id)) {
        this.#call(message, event.id, call);
      }
    } else if (event.type === "tool_result") this.#result(event.id, event);
    else if (event.type === "retract") {
      this.#said.push(["retract", event.message, undefined]);
      this.#retract(message);
    } else if (event.type === "data") this.writeData(event.name, event.value);
    else if (event.type === "part") this.#carry(event.message ? message : undefined, event.value);
    else if (event.type === "end") {
      this.#end(withPlainOutput(event.outcome), event.number > this.#lastNumber + 1);
    }
    this.#lastNumber = event.number;
  }

  #carry(message: string | undefined, value: unknown): void {
    const part = this.partIn(value);
    if (part?.type.startsWith("tool-")) this.#carryOfACall(message, part);
    else if (part) this.#show(message, part);
  }

  #carryOfACall(message: string | undefined, part: Part): void {
    const [call, stage] = [part.toolCallId as string, part.type.split("-")[1]];
    const [owner, isWaiting] = [this.#shown.get(call), this.#waiting.has(call)];
    if (isANote(part)) this.#notes.set(`${stage} ${call}`, part);
    else if (!this.options.tools || this.#denied.has(call)) return;
    else if (stage === "input") {
      if (!(isWaiting || (message && owner === message))) this.#show(message, part);
    } else if (this.#mayHave(call) && !(stage === "output" && owner && !isWaiting)) {
      this.writePart(owner, part);
    }
  }

  #show(message: string | undefined, part: Part): void {
    if (message) this.#enter(message);
    this.writePart(message, part);
  }

  protected takeNote(stage: "input" | "approval" | "output", call: string): Part | undefined {
    const note = this.#notes.get(`${stage} ${call}`);
    this.#notes.delete(`${stage} ${call}`);
    return note;
  }

  #mayHave(call: string): boolean {
    const mayBeEarlier = !this.#knowsAllCalls && !this.#withdrawn.has(call);
    return this.#shown.has(call) || (mayBeEarlier && this.options.tools);
  }

  #enter(message: string): void {
    if (this.#messages.has(message)) return;
    this.#messages.add(message);
    this.#closeParts(true);
    this.writeNewMessage();
  }

  #say(message: string, kind: Kind, text: string): void {
    if (!text) return;
    this.#enter(message);
    if (this.#open.get(message) !== kind) {
      this.#closePart(message);
      this.#open.set(message, kind);
      this.writeStart(message, kind);
    }
    this.writeDelta(message, kind, text);
  }

  #call(message: string, call: string, given: Call): void {
    this.#runByClient.delete(call);
    this.#enter(message);
    this.#closePart(message);
    this.#shown.set(call, message);
    this.#waiting.set(call, message);
    this.writeCall(message, call, { ...given, input: given.input ?? null });
  }

  #result(call: string, { output, error }: Result): void {
    const note = this.takeNote("output", call);
    if (this.#denied.delete(call)) return; // Some providers give a later call the same id.
    if (!this.#mayHave(call) || this.#runByClient.has(call)) return;
    this.#waiting.delete(call);
    if (note?.type === "tool-output-denied") this.writeDenial(call);
    else
      this.writeResult(this.#shown.get(call), call, {
        note: this.options.tools ? note : undefined,
        output: this.options.tools ? output : null,
        error: error === undefined ? undefined : this.explainTool(error),
      });
  }

  #retract(message: string): void {
    this.#retracted.add(message);
    if (!this.#messages.has(message)) return;
    this.#closePart(message);
    this.writeBlockEnds(message, true);
    for (const [call, owner] of this.#shown) {
      if (owner !== message) continue;
      this.#giveUp(call, UNFINISHED);
      this.#shown.delete(call);
      this.#withdrawn.add(call);
    }
    this.writeRetraction(message);
  }

  /** The events may never have been kept, or have expired in the middle of the read. */
  #end(outcome: RunOutcome, hasGap: boolean): void {
    const [ending, said] = [nameEnding(outcome), outputOf(this.#said) ?? ""];
    if (hasGap || !said) {
      this.#sayTheRest(outcome, said);
      this.#lacksAnswer = ending === "completed" && (outcome.outputMissing || outcome.outputCut);
    }
    for (const request of ending === "input_required" ? outcome.requests : []) {
      this.asked.push([request, this.#showCallOf(request)]);
    }
    if (outcome.unfinishedTools && !hasGap) {
      for (const call of outcome.unfinishedTools) {
        if (this.asked.every(([, asked]) => call !== asked)) this.#giveUp(call, MAY_HAVE_RUN);
      }
      this.#closeAll(ending === "input_lapsed" ? LAPSED : DID_NOT_RUN);
    } else if (hasGap || !this.#lastNumber || OWNER_LOST.equals(outcome.terminal)) {
      this.#closeAll(); // A result may be among the events that are missing.
    } else this.#closeAll(ending === "input_lapsed" ? LAPSED : UNFINISHED);
  }

  #sayTheRest(outcome: RunOutcome, said: string): void {
    const { output, outputJson } = outcome;
    if (outputJson || typeof output !== "string") return;
    const rest = output.startsWith(said) ? output.slice(said.length) : output;
    // What a paused run returns is its state to resume from, unless it goes on from its text.
    const isState = PAUSES.includes(nameEnding(outcome)) && rest === output;
    if (!said.startsWith(output) && (this.options.internals || !isState)) {
      this.#say(`${this.prefix}-0`, "text", rest);
    }
  }

  /** A user must see what they are asked about, even if tools are left out. */
  #showCallOf(request: InputRequest): string | undefined {
    const call = request.tool_call_id ?? undefined;
    // A client keeps one approval for each call.
    if (this.asked.some(([, taken]) => call === taken)) return undefined;
    if (!call || this.#shown.has(call)) return call;
    const given = this.#hidden.get(call) ?? { name: request.tool, input: request.input };
    if (!given.name || typeof given.name !== "string") return undefined;
    this.#call(`${this.prefix}-0`, call, given as Call);
    return call;
  }

  #closePart(message: string): void {
    const kind = this.#open.get(message);
    this.#open.delete(message);
    if (kind) this.writeEnd(message, kind);
  }

  #closeParts(isFinal: boolean): void {
    for (const message of this.#open.keys()) this.#closePart(message);
    this.writeBlockEnds(undefined, isFinal);
  }

  #giveUp(call: string, why: string | undefined): void {
    const message = this.#waiting.get(call);
    if (this.#waiting.delete(call) && why) this.writeResult(message, call, { error: why });
  }

  /** `why` is told of each call that has no result, if that is known. */
  #closeAll(why?: string): void {
    this.#closeParts(why !== undefined);
    const asked = new Set(this.asked.map(([, call]) => call));
    for (const call of this.#waiting.keys()) if (!asked.has(call)) this.#giveUp(call, why);
    this.writeRequests();
  }

  protected abstract opening(firstRunId: string): Chunk;
  protected abstract writeStart(message: string, kind: Kind): void;
  protected abstract writeDelta(message: string, kind: Kind, text: string): void;
  protected abstract writeEnd(message: string, kind: Kind): void;
  protected abstract writeCall(message: string, id: string, call: Call): void;
  protected abstract writePart(message: string | undefined, part: Part): void;
  protected abstract writeResult(message: string | undefined, call: string, result: Result): void;
  protected abstract writeDenial(call: string): void;
  protected abstract writeRetraction(message: string): void;
  protected abstract writeData(name: string, value: unknown): void;
  protected abstract writeEnding(outcome: RunOutcome): void;
  protected abstract writeFailure(code: string, sentence: string): void;

  /** For a protocol that has steps. */
  protected writeNewMessage(): void {}

  /** For a protocol in which parts open blocks. If it `isFinal`, half an input stays half. */
  protected writeBlockEnds(_message: string | undefined, _isFinal: boolean): void {}

  /** For a protocol in which they are no part of the ending. */
  protected writeRequests(): void {}

  /** For a protocol that replays a paused run. */
  protected writeAnswer(_request: InputRequest, _approved: boolean, _reason?: string): void {}

  protected writeClientsResult(message: string | undefined, call: string, result: Result): void {
    this.writeResult(message, call, result);
  }
}

function isANote({ type, preliminary, isAutomatic }: Part): boolean {
  const isLive = ["tool-input-start", "tool-input-delta", "tool-approval-response"].includes(type);
  if (type === "tool-approval-request") return !isAutomatic;
  return !(isLive || (type === "tool-output-available" && preliminary));
}

export function partId(message: string, kind: Kind): string {
  return kind === "text" ? message : `${message}-${kind}`;
}

export function withoutNulls(fields: Chunk): Chunk {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null));
}
