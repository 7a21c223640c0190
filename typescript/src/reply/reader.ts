/** `Reply`: all that one agent run says. Each request to a model within it is a `Call`. */

import { checkOptions, checkWord } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import type { Part } from "../contract/part.js";
import { Call, Shared, type ToolResult } from "./call.js";
import type { Codes } from "./errors.js";
import { IdleHold } from "./idle_hold.js";
import type { Listener } from "./listener.js";
import type { Asked } from "./requests.js";
import { type Place, Verdict } from "./verdict.js";

const FLAWS = [
  "no_finish_reason",
  "length_truncated",
  "content_filtered",
  "refused",
  "empty_reply",
  "step_limit",
] as const;

export type Flaw = (typeof FLAWS)[number];

export interface CallOptions {
  model?: string | undefined;
  /** Numbers are steps that follow each other, and texts name branches. */
  place?: Place | undefined;
  shown?: boolean | undefined;
}

/** Once the run has had a signal, no call and no tool can begin: trying throws. */
export class Reply {
  readonly #shared: Shared;

  constructor(listener: Listener, accept: readonly Flaw[], codes: Codes) {
    if (!Array.isArray(accept)) throw new ContractError("not_a_list", "accept", accept);
    const [verdict, hold] = [new Verdict(listener), new IdleHold(listener)];
    this.#shared = new Shared(listener, verdict, hold, new Set(), codes);
    for (const flaw of accept) this.accept(flaw);
  }

  beginCall(options: CallOptions = {}): Call {
    const { model, place = [], shown = true } = checkOptions(options, ["model", "place", "shown"]);
    this.#shared.listener.refuseIfSignalled();
    return new Call(this.#shared, model, place, shown);
  }

  /** Holds the idle clock, but not for a call that the tool makes. */
  beginTool(id: unknown): void {
    this.#shared.listener.refuseIfSignalled();
    this.#shared.hold.beginTool(id);
  }

  endTool(id: unknown): void {
    this.#shared.hold.endTool(id);
  }

  /** Ends the tool too. Any value will do, and a hidden call's tool gives no event. */
  toolResult(id: string, result: ToolResult = {}): void {
    this.endTool(id);
    this.#shared.giveResult(id, result);
  }

  /** Like the run's, but any values will do, and nothing is shown of a hidden call's tool. */
  show(part: Part): void {
    this.#shared.show(part);
  }

  /** Like the run's, but any values will do. A shown call's tool and input are filled in. */
  requestInput(requests: readonly Asked[] = []): void {
    this.#shared.requestInput(requests);
  }

  /** For the calls that end from now on. */
  accept(flaw: Flaw): void {
    this.#shared.accepted.add(checkWord("accept", flaw, FLAWS));
  }

  /** The framework has an answer of its own for the calls that have failed so far. */
  forgive(): void {
    this.#shared.verdict.forgive();
  }

  /** That of an ended call which no later one has made good. */
  fault(): unknown {
    return this.#shared.verdict.fault();
  }

  close(): void {
    for (const call of this.#shared.openCalls) call.abandon();
    this.#shared.hold.close();
    this.#shared.verdict.close();
  }
}
