/** All that a supervisor has because it has a ledger, set up together and wound down together. */

import { checkCount, checkOptions } from "../contract/checks.js";
import type { Ledger } from "../ledger/ledger.js";
import { LINE } from "../ledger/signals.js";
import { onAbort } from "./caller.js";
import { Clerk } from "./clerk.js";
import { type Clock, within } from "./clock.js";
import { Courier, type Send } from "./courier.js";
import type { Warn } from "./log.js";
import { Lookout } from "./lookout.js";
import { Reaper } from "./reaper.js";
import { type LedgerTiming, longestSilence } from "./state.js";
import { Writer } from "./writer.js";

export interface DeliverOptions {
  /** How many deliveries may be in hand at once. */
  concurrency?: number;
  /** How long `send` has for one of them. */
  claimMs?: number;
  maxAttempts?: number;
  /** Ends the call, which then resolves. */
  signal?: AbortSignal | undefined;
}

export class Office {
  readonly lookout: Lookout;
  readonly writer: Writer;
  readonly #clerk: Clerk;
  readonly #couriers = new Set<Courier>();
  #reaper: Reaper | undefined;
  #hasWoundDown = false;

  constructor(ledger: Ledger, clock: Clock, timing: LedgerTiming, warn: Warn) {
    this.#clerk = new Clerk(ledger[LINE](longestSilence(timing)), clock, timing, warn);
    this.lookout = new Lookout(this.#clerk);
    this.writer = new Writer(this.#clerk, this.lookout, () => {
      for (const courier of this.#couriers) courier.hurry();
    });
  }

  recoverEvery(intervalMs: number): void {
    this.#reaper = new Reaper(this.#clerk, intervalMs);
  }

  async deliver(send: Send, options: DeliverOptions): Promise<void> {
    checkOptions(options, ["concurrency", "claimMs", "maxAttempts", "signal"]);
    const concurrency = checkCount("concurrency", options.concurrency ?? 64);
    const [terms, { signal }] = [this.#clerk.line.checkTerms(options), options];
    if (signal?.aborted) return;
    const courier = new Courier(this.#clerk, send, concurrency, terms);
    const stopListening = signal && onAbort(signal, (reason) => courier.cancel(reason));
    this.#couriers.add(courier);
    if (this.#hasWoundDown) courier.windDown(1);
    const error = await courier.ended;
    this.#couriers.delete(courier);
    stopListening?.();
    if (error) throw error;
  }

  async windDown(): Promise<void> {
    const { clock, timing, warn } = this.#clerk;
    this.#reaper?.stop();
    if (!(await within(clock, timing.timeout, this.writer.idle()))) {
      warn("a drain gave up waiting for writes that the ledger is still owed");
    }
    this.#hasWoundDown = true;
    // For the runs that a drain has just ended.
    for (const courier of this.#couriers) courier.windDown(1);
    const ends = Array.from(this.#couriers, (courier) => courier.ended);
    await within(clock, timing.timeout, Promise.all(ends));
  }
}
