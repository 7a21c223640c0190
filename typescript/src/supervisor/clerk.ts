/**
 * Makes a supervisor's ledger calls, one at a time.
 * A duty is a function that makes one short call. Duties take turns, so none can starve another.
 */

import type { Line } from "../ledger/line.js";
import type { Clock } from "./clock.js";
import type { Warn } from "./log.js";
import type { LedgerTiming } from "./state.js";

type Duty = () => Promise<void>;

export class Clerk {
  #due = new Set<Duty>();
  #isServing = false;

  constructor(
    readonly line: Line,
    readonly clock: Clock,
    readonly timing: LedgerTiming,
    readonly warn: Warn,
  ) {
    line.keepTime(() => clock.now(), timing.lease);
  }

  /** A duty that is already due keeps its place. */
  soon(duty: Duty, { first = false } = {}): void {
    this.#due = first ? new Set([duty, ...this.#due]) : this.#due.add(duty);
    if (!this.#isServing) void this.#serve();
  }

  async #serve(): Promise<void> {
    this.#isServing = true;
    while (this.#due.size > 0) {
      await this.line.gather();
      const [duty] = this.#due as unknown as [Duty];
      this.#due.delete(duty);
      await duty().catch((error) => this.warn("a background job failed", { error }));
    }
    this.#isServing = false;
  }
}
