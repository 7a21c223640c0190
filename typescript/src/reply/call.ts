/** `Call`: one request to a model. It passes on what the model says, and judges how that ended. */

import { cameFromTheNetwork } from "../contract/complaint.js";
import { classifyFinishReason } from "../contract/finish_reason.js";
import { MAX_VALUE } from "../contract/json_value.js";
import type { Part } from "../contract/part.js";
import { messageOf } from "../contract/thrown.js";
import { addUsage, NO_USAGE, Tokens, Usage } from "../contract/usage.js";
import { Counts, type GivenCounts, usageOf, validCounts } from "./counts.js";
import { type Codes, ProviderError, translate } from "./errors.js";
import type { IdleHold } from "./idle_hold.js";
import type { Listener, Message } from "./listener.js";
import { type Asked, addRequests, asRequest } from "./requests.js";
import { asId, asJson, asPart, ToolCall } from "./tools.js";
import type { Attempt, Place, Verdict } from "./verdict.js";

const LIMITS: unknown[] = ["rate_limited", "quota_exhausted"];
const CAUSES: Record<string, string> = {
  no_finish_reason: "the stream ended with no finish reason",
  step_limit: "the provider paused the turn before its answer",
  empty_reply: "the model gave no text and no tool call",
};

export type ToolResult = { output?: unknown; error?: unknown };

/** What the calls of one reply have in common. */
export class Shared {
  readonly openCalls = new Set<Call>();
  readonly hiddenTools = new Set<string>();
  readonly shownTools = new Map<string, ToolCall>();
  /** Each may repeat all the earlier ones, so together they could pass the run's output limit. */
  readonly #sizeOfPreliminaries = new Map<unknown, number>();

  constructor(
    readonly listener: Listener,
    readonly verdict: Verdict,
    readonly hold: IdleHold,
    readonly accepted: Set<string>,
    readonly codes: Codes,
  ) {}

  giveResult(id: string, { output, error }: ToolResult): void {
    if (this.hiddenTools.has(asId(id))) return;
    this.#sizeOfPreliminaries.delete(asId(id));
    const result =
      error == null
        ? { output: asJson(output) }
        : { error: error === "" ? error : messageOf(error) };
    this.listener.toolResult(asId(id), result);
  }

  show(given: Part): void {
    const part = asPart(given);
    if (this.hiddenTools.has(part.toolCallId as string)) return;
    if (part.preliminary) {
      const earlier = this.#sizeOfPreliminaries.get(part.toolCallId) ?? 0;
      const size = earlier + JSON.stringify(part).length;
      this.#sizeOfPreliminaries.set(part.toolCallId, size);
      if (size > MAX_VALUE) return;
    }
    this.listener.show(part);
  }

  requestInput(requests: readonly Asked[]): void {
    const fit = requests.map((asked) => {
      const callId = asked.tool_call_id ? asId(asked.tool_call_id) : "";
      // A client cannot point at a call that it never saw.
      const told = this.hiddenTools.has(callId) ? { ...asked, tool_call_id: null } : asked;
      return asRequest(told, this.shownTools.get(callId));
    });
    addRequests(this.listener, fit);
  }
}

export class Call {
  finishReason: string | undefined;
  wholeText = "";
  askedModel: string | undefined;
  /** As OpenTelemetry names it. */
  provider: string | undefined;
  #model: string | undefined;
  readonly #shared: Shared;
  readonly #listener: Listener;
  readonly #message: Message | undefined;
  readonly #attempt: Attempt;
  readonly #tools = new Map<unknown, ToolCall>();
  readonly #sources = new Set<string>();
  #isCached = false;
  #reported = NO_USAGE;
  readonly #counts = new Counts();
  #hasSpoken = false;
  #hasBegun = false;
  #hasContent = false;
  /** It has ended, and was not broken. */
  #isSound = false;
  #refusal = "";
  #error: unknown;

  constructor(shared: Shared, model: string | undefined, place: Place, isShown: boolean) {
    this.askedModel = this.#model = model;
    this.#shared = shared;
    this.#listener = shared.listener;
    this.#message = isShown ? shared.listener.message() : undefined;
    this.#attempt = shared.verdict.begin(place, this.#message);
    shared.openCalls.add(this);
    shared.hold.beginCall(this);
    this.#recount(); // Now, since a run can end at any moment.
  }

  get hasEnded(): boolean {
    return !this.#shared.openCalls.has(this);
  }

  /** Set it to the provider's own name for the model, which may be fuller than the asked. */
  get model(): string | undefined {
    return this.#model;
  }

  set model(name: string | undefined) {
    if (!name || name === this.#model) return;
    this.#model = name;
    this.#recount();
  }

  text(text: string | null | undefined): void {
    if (!text) return;
    this.#attempt.hasText ||= /[!-\uffff]/.test(text);
    this.wholeText += text;
    this.#beginToSpeak();
    if (this.#message) this.#message.emit(text);
    else this.#listener.touch();
  }

  reasoning(text: string | null | undefined): void {
    this.progress();
    if (!(text && this.#message)) return;
    this.#beginToSpeak();
    this.#message.reason(text);
  }

  /** Like a message's, but any values will do. */
  show(part: Part): void {
    this.progress();
    if (!this.#message) return;
    this.#beginToSpeak();
    this.#message.show(asPart(part));
  }

  /** A page that the model cites. It is shown once, however often it is cited. */
  source(url: string, title?: string): void {
    if (!url || this.#sources.has(url)) return;
    this.#sources.add(url);
    this.show({ type: "source-url", sourceId: url, url, title: title || undefined });
  }

  /** A file that the model has made. A `data:` URL has its own media type. */
  file(url: string, mediaType?: string): void {
    this.content();
    const type = mediaType || /^data:([^;,]+)/.exec(url)?.[1] || "application/octet-stream";
    if (url) this.show({ type: "file", url, mediaType: type });
  }

  /** The model is at work, with nothing to show. A keep-alive is no progress. */
  progress(): void {
    this.#hasBegun = true;
    this.#listener.touch();
  }

  /** An answer that is neither text nor a tool call, such as a picture. */
  content(): void {
    this.#hasContent = true;
    this.progress();
  }

  refusal(text: string | null | undefined): void {
    if (!text) return;
    this.#refusal += text;
    this.progress();
  }

  /** Give the model's own JSON text if you have it, since that shows whether it is whole. */
  toolCall(id: string, name: string, given: unknown): void {
    const input = this.#tool(id).unrounded(given);
    this.#tool(id).text = "";
    this.toolPiece(id, typeof input === "string" ? input : JSON.stringify(asJson(input)), {
      id,
      name,
    });
  }

  /** More of the arguments of the tool call that the stream knows by this key. */
  toolPiece(key: unknown, text = "", { id = "", name = "" } = {}): void {
    const tool = this.#tool(key);
    tool.id ||= id;
    tool.name ||= name;
    tool.text += text;
    this.content();
  }

  /** The call's event waits for `releaseTool`, even when this call has ended. */
  holdTool(id: string): void {
    this.#tool(id).isUnchecked = true;
  }

  /** The framework has checked its input. The `note` is shown just ahead of the call. */
  releaseTool(id: string, note: Part | undefined): void {
    const tool = Object.assign(this.#tool(id), { isUnchecked: false, note });
    if (this.#isSound) this.#announce(tool);
  }

  /** No more pieces will come. */
  endToolCall(key: unknown): void {
    const tool = this.#tools.get(key);
    if (tool) tool.text ||= "{}";
    if (tool?.isRunning) this.#announce(tool);
  }

  /** A tool runs while this call is open, as the provider's own do. Its silence is no stall. */
  beginTool(id: unknown): void {
    this.#shared.hold.beginTool(id, this);
    for (const tool of this.#tools.values()) {
      if (tool.id !== id) continue;
      tool.isRunning = true;
      if (tool.isWhole()) this.#announce(tool);
    }
  }

  endTool(id: string, result: ToolResult = {}): void {
    this.#shared.hold.endTool(id, this);
    const tool = [...this.#tools.values()].find((each) => each.id === id);
    if (!tool) return;
    tool.isRunning = true;
    this.#announce(tool);
    this.#shared.giveResult(id, result);
  }

  /** The provider is at silent work that is no tool call, such as a compaction. */
  working(isWorking: boolean): void {
    if (isWorking) this.#shared.hold.beginTool(this, this);
    else this.#shared.hold.endTool(this, this);
  }

  requestInput(requests: readonly Asked[] = []): void {
    this.#shared.requestInput(requests);
  }

  /** The counts of `run.addUsage`, each in place of an earlier one. */
  usage(counts: GivenCounts): void {
    Object.assign(this.#counts.totals, validCounts(counts));
    this.#recount();
  }

  /** Each has the counts of `usage` and may have a `model`. The one that answered is last. */
  iterations(
    iterations: readonly (GivenCounts & { model?: string | undefined })[],
    { besideUsage = false } = {},
  ): void {
    this.#counts.iterations = iterations.map(({ model, ...each }) => [model, validCounts(each)]);
    this.#counts.areBesideTotals = besideUsage;
    this.#recount();
  }

  /** The answer came from the framework's cache, so it took no tokens, whatever it says. */
  cached(): void {
    this.#isCached = true;
    this.#recount();
  }

  /** A framework's `normalized` word counts only where the provider's own is unknown here. */
  finish(reason: string | null | undefined, normalized?: string | null): void {
    if (!reason || classifyFinishReason(this.finishReason)) return;
    const isKnown = (word?: string | null) =>
      word && classifyFinishReason(word) !== "provider_error";
    this.finishReason = [reason, normalized].find(isKnown) ?? reason;
    this.#recount();
  }

  /** The first error counts. It is the provider's unless the request never left (ERROR-5). */
  fail(thrown: unknown): void {
    const isProviders = this.#hasBegun || cameFromTheNetwork(thrown);
    this.#error ||= translate(thrown || new Error(String(thrown)), this.#shared.codes, isProviders);
  }

  /** Throws if the call is broken, so that the framework runs and saves nothing of it. */
  end({ throwing = true } = {}): void {
    if (this.hasEnded) return;
    const [attempt, [flaw, isFatal]] = [this.#attempt, this.#flaw()];
    const isBroken = isFatal || Boolean(this.#error);
    attempt.fault = this.#error ?? (flaw && this.#fault(flaw));
    attempt.isEmpty = flaw === "empty_reply" && !this.#error;
    this.#isSound = !isBroken;
    this.#close({ counts: true }, this.#hasFailed(flaw));
    if (isBroken) this.reject();
    else {
      if (!attempt.fault) this.#shared.verdict.makeWayFor(attempt);
      for (const tool of this.#tools.values()) this.#announce(tool);
    }
    if (throwing) this.#listener.refuseIfSignalled();
    if (throwing && isBroken) throw attempt.fault;
  }

  /** The framework has lost interest in it, which is no fault. */
  abandon(): void {
    if (this.hasEnded) return;
    this.#close({ counts: false });
    this.reject();
  }

  /** Its message is retracted when a replacement begins, as when a validator asks again. */
  reject(): void {
    this.#shared.verdict.doom(this.#attempt);
  }

  /** The first that is not accepted, and whether it breaks the call. */
  #flaw(): [string | undefined, boolean] {
    const [reason, { accepted }] = [this.finishReason, this.#shared];
    const waiting = [...this.#tools.values()].filter((tool) => !tool.isRunning);
    const flaw = classifyFinishReason(reason, this.#refusal);
    if (flaw) {
      const isBroken = flaw === "provider_error" || waiting.length > 0;
      return [isBroken || !accepted.has(flaw) ? flaw : undefined, isBroken];
    }
    if (
      !(reason || (accepted.has("no_finish_reason") && waiting.every((tool) => tool.isWhole())))
    ) {
      return ["no_finish_reason", true];
    }
    const isEmpty = !(this.#hasContent || this.#attempt.hasText || reason === "compaction");
    const last = reason === "pause_turn" ? "step_limit" : isEmpty ? "empty_reply" : undefined;
    return [last && !accepted.has(last) ? last : undefined, false];
  }

  #fault(flaw: string): ProviderError {
    const code = flaw === "no_finish_reason" ? "provider_error" : flaw;
    const said = this.#refusal || `the finish reason was ${this.finishReason}`;
    return new ProviderError(`${code}: ${CAUSES[flaw] ?? said}`, undefined, { code });
  }

  /** The provider has, which is not so for a call that the run's own signal has cut. */
  #hasFailed(flaw: string | undefined): boolean {
    try {
      this.#listener.refuseIfSignalled();
    } catch {
      return false;
    }
    if (this.#error) return this.#error instanceof ProviderError;
    return flaw === "no_finish_reason" || flaw === "provider_error";
  }

  #close(how: { counts: boolean }, hasFailed = false): void {
    this.#shared.openCalls.delete(this);
    this.#shared.verdict.end(this.#attempt, how);
    this.#shared.hold.endCall(this);
    this.#report(this.#usage(hasFailed));
  }

  #recount(): void {
    if (this.hasEnded) return;
    const usage = this.#usage(false);
    if (JSON.stringify(usage) !== JSON.stringify(this.#reported)) this.#report(usage);
  }

  #usage(hasFailed: boolean): Usage {
    if (this.#isCached) return NO_USAGE;
    let usage = this.#counts.usage(this.#model);
    if (hasFailed) {
      const failure = usageOf(this.askedModel || this.#model, new Tokens({ failedCalls: 1 }));
      usage = addUsage(usage, failure);
    } else if (this.#model && Object.keys(usage.byModel).length === 0) {
      usage = usageOf(this.#model, new Tokens());
    }
    // A running total is short until the model has finished.
    const isMeasured = this.#counts.hasOutput && (this.finishReason || this.#isSound);
    const isLimited = this.#error instanceof ProviderError && LIMITS.includes(this.#error.code);
    const hasBegun = this.#hasBegun || usage.inputTokens || usage.outputTokens;
    const wasTurnedAway = isLimited && !hasBegun;
    return new Usage({ byModel: usage.byModel, unmeasured: isMeasured || wasTurnedAway ? 0 : 1 });
  }

  /** All that this call has used, in place of what it reported before. */
  #report(usage: Usage): void {
    const [replaces, { askedModel, provider }] = [this.#reported, this];
    this.#reported = usage;
    this.#listener.count({ usage, replaces, isFinal: this.hasEnded, askedModel, provider });
  }

  #tool(key: unknown): ToolCall {
    const tool = this.#tools.get(key) ?? new ToolCall();
    this.#tools.set(key, tool);
    return tool;
  }

  #beginToSpeak(): void {
    if (this.#hasSpoken) return;
    this.#hasSpoken = this.#hasBegun = true;
    if (this.#message) this.#shared.verdict.makeWayFor(this.#attempt);
  }

  #announce(tool: ToolCall): void {
    if (tool.isAnnounced || tool.isUnchecked) return;
    tool.isAnnounced = true;
    if (this.#message) {
      this.#beginToSpeak();
      this.#shared.hiddenTools.delete(asId(tool.id));
      this.#shared.shownTools.set(asId(tool.id), tool);
      if (tool.note) this.#message.show(asPart(tool.note));
      this.#message.toolCall(asId(tool.id), asId(tool.name), tool.input());
    } else this.#shared.hiddenTools.add(asId(tool.id));
  }
}
