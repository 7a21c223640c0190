/**
 * Makes a supervisor's ledger calls, one at a time.
 * A duty is a function that makes one short call. Duties go in order, so none can starve another.
 */

import type { SupervisorConnection } from "../../ledger/supervisor_connection.js";
import { noAnswer } from "../core/machine.js";
import type { LedgerTiming } from "../core/state.js";
import type { Clock } from "../runtime/clock.js";
import type { Warn } from "../runtime/log.js";

type Duty = () => Promise<void>;

export class Scheduler {
  #due = new Set<Duty>();
  #isServing = false;

  constructor(
    readonly connection: SupervisorConnection,
    readonly clock: Clock,
    readonly timing: LedgerTiming,
    readonly warn: Warn,
  ) {
    connection.keepTime(() => clock.now(), timing.lease);
  }

  /** A duty that is already due keeps its place. */
  soon(duty: Duty, { first = false } = {}): void {
    this.#due = first ? new Set([duty, ...this.#due]) : this.#due.add(duty);
    if (!this.#isServing) void this.#serve();
  }

  /** For a caller who waits for the answer, but no longer than the ledger timeout. */
  call<T>(question: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const ask = () => question().then(resolve, reject).then(cancelTimer);
      const cancelTimer = this.clock.after(this.timing.timeout, () => {
        this.#due.delete(ask);
        reject(noAnswer());
      });
      this.soon(ask);
    });
  }

  async #serve(): Promise<void> {
    this.#isServing = true;
    while (this.#due.size > 0) {
      await this.connection.gather();
      const [duty] = this.#due;
      if (!duty) break;
      this.#due.delete(duty);
      await duty().catch((error) => this.warn("a background job failed", { error }));
    }
    this.#isServing = false;
  }
}
