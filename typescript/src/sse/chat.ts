/** Keeps track of what is open on a chat's screen. A subclass has each protocol's words. */

import { outputOf, type RunEvent } from "../contract/event.js";
import type { RunOutcome } from "../contract/outcome.js";
import { DID_NOT_RUN, LAPSED, MAY_HAVE_RUN, nameEnding, PAUSES } from "../contract/project.js";
import type { InputRequest } from "../contract/request.js";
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
export type Result = { output?: unknown; error?: string | undefined };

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
  readonly #hidden = new Map<string, { name: string; input: unknown }>();
  /** The calls of retracted messages. */
  readonly #withdrawn = new Set<string>();
  readonly #denied = new Set<string>();
  #knowsAllCalls = true;
  #prefix = this.runId;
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
    [this.#prefix, this.#lastNumber, this.#said, this.asked] = [runId, 0, [], []];
    this.#lacksAnswer = false;
  }

  #replay(paused: PausedRun): void {
    this.#turnTo(paused.runId);
    for (const event of paused.events) this.#read(event);
    const denied: string[] = [];
    for (const [request, call] of this.asked) {
      const answer = paused.answers.get(request.id);
      if (call && isForClient(request)) {
        this.#waiting.delete(call); // Its client has the result, even if we do not.
        if (answer != null) this.writeResult(this.#shown.get(call), call, { output: answer });
      } else if (call && typeof answer === "boolean") {
        this.writeAnswer(request, answer);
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
    const message = "message" in event ? `${this.#prefix}-${event.message}` : "";
    if (this.#retracted.has(message)) {
      if (event.type === "tool_call") this.#withdrawn.add(event.id);
    } else if (event.type === "text") {
      this.#said.push(["text", event.message, event.text]);
      this.#say(message, "text", event.text);
    } else if (event.type === "reasoning") {
      if (this.options.reasoning) this.#say(message, "reasoning", event.text);
    } else if (event.type === "tool_call") {
      if (!this.options.tools) this.#hidden.set(event.id, event);
      else if (!this.#waiting.has(event.id) && !this.#denied.has(event.id)) {
        this.#call(message, event.id, event.name, event.input);
      }
    } else if (event.type === "tool_result") this.#result(event.id, event);
    else if (event.type === "retract") {
      this.#said.push(["retract", event.message, undefined]);
      this.#retract(message);
    } else if (event.type === "data") this.writeData(event.name, event.value);
    else if (event.type === "end") {
      this.#end(withPlainOutput(event.outcome), event.number > this.#lastNumber + 1);
    }
    this.#lastNumber = event.number;
  }

  #enter(message: string): void {
    if (this.#messages.has(message)) return;
    this.#messages.add(message);
    this.#closeParts();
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

  #call(message: string, call: string, name: string, input: unknown): void {
    this.#enter(message);
    this.#closePart(message);
    this.#shown.set(call, message);
    this.#waiting.set(call, message);
    this.writeCall(message, call, name, input ?? null);
  }

  #result(call: string, { output, error }: Result): void {
    if (this.#denied.delete(call)) return; // Some providers give a later call the same id.
    const mayBeEarlier = !this.#knowsAllCalls && !this.#withdrawn.has(call);
    if (!this.#shown.has(call) && !(mayBeEarlier && this.options.tools)) return;
    this.#waiting.delete(call);
    this.writeResult(this.#shown.get(call), call, {
      output: this.options.tools ? output : null,
      error: error === undefined ? undefined : this.explainTool(error),
    });
  }

  #retract(message: string): void {
    this.#retracted.add(message);
    if (!this.#messages.has(message)) return;
    this.#closePart(message);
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
      this.#say(`${this.#prefix}-0`, "text", rest);
    }
  }

  /** A user must see what they are asked about, even if tools are left out. */
  #showCallOf(request: InputRequest): string | undefined {
    const call = request.tool_call_id ?? undefined;
    // A client keeps one approval for each call.
    if (this.asked.some(([, taken]) => call === taken)) return undefined;
    if (!call || this.#shown.has(call)) return call;
    const { name, input } = this.#hidden.get(call) ?? { name: request.tool, input: request.input };
    if (!name || typeof name !== "string") return undefined;
    this.#call(`${this.#prefix}-0`, call, name, input);
    return call;
  }

  #closePart(message: string): void {
    const kind = this.#open.get(message);
    this.#open.delete(message);
    if (kind) this.writeEnd(message, kind);
  }

  #closeParts(): void {
    for (const message of this.#open.keys()) this.#closePart(message);
  }

  #giveUp(call: string, why: string | undefined): void {
    const message = this.#waiting.get(call);
    if (this.#waiting.delete(call) && why) this.writeResult(message, call, { error: why });
  }

  /** `why` is told of each call that has no result, if that is known. */
  #closeAll(why?: string): void {
    this.#closeParts();
    const asked = new Set(this.asked.map(([, call]) => call));
    for (const call of this.#waiting.keys()) if (!asked.has(call)) this.#giveUp(call, why);
    this.writeRequests();
  }

  protected abstract opening(firstRunId: string): Chunk;
  protected abstract writeStart(message: string, kind: Kind): void;
  protected abstract writeDelta(message: string, kind: Kind, text: string): void;
  protected abstract writeEnd(message: string, kind: Kind): void;
  protected abstract writeCall(message: string, call: string, name: string, input: unknown): void;
  protected abstract writeResult(message: string | undefined, call: string, result: Result): void;
  protected abstract writeDenial(call: string): void;
  protected abstract writeRetraction(message: string): void;
  protected abstract writeData(name: string, value: unknown): void;
  protected abstract writeEnding(outcome: RunOutcome): void;
  protected abstract writeFailure(code: string, sentence: string): void;

  /** For a protocol that has steps. */
  protected writeNewMessage(): void {}

  /** For a protocol in which they are no part of the ending. */
  protected writeRequests(): void {}

  /** For a protocol that replays a paused run. */
  protected writeAnswer(_request: InputRequest, _approved: boolean): void {}
}

export function isForClient(request: InputRequest): boolean {
  return request.kind === "client_tool";
}

export function partId(message: string, kind: Kind): string {
  return kind === "text" ? message : `${message}-${kind}`;
}

export function withoutNulls(fields: Chunk): Chunk {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null));
}
