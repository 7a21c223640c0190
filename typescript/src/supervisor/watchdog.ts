/**
 * A run's three deadlines, on one timer: its budget, its idle limit and its lease.
 *
 * Activity only notes the time. The timer wakes at the earliest deadline that it knew of, and goes
 * back to sleep if that has moved.
 */

import { RunTerminal } from "../contract/terminal.js";
import type { Cancel, Clock } from "./clock.js";

export const BUDGET_SPENT = new RunTerminal({ kind: "timeout", source: "run_budget" });
const idle = (detail: string) => new RunTerminal({ kind: "timeout", source: "idle", detail });
const IDLE = idle("no activity within the idle timeout");
const LEASE_LOST = idle("lease lost");

export class Watchdog {
  #cancelTimer: Cancel | undefined;
  #activeAt: number;
  #budgetAt: number;
  #idleTimeout = Infinity;
  #leaseAt = Infinity;
  #pauses = 0;

  constructor(
    private readonly clock: Clock,
    private readonly fire: (terminal: RunTerminal) => void,
    timeout: number,
  ) {
    this.#activeAt = clock.now();
    this.#budgetAt = this.#activeAt + timeout;
  }

  /** Start the timer, or start it anew with another idle limit. */
  watch(idleTimeout = Infinity): void {
    this.#idleTimeout = idleTimeout;
    this.touch();
    this.#arm(this.#activeAt);
  }

  touch(): void {
    this.#activeAt = this.clock.now();
  }

  countPause(change: number): void {
    this.touch();
    this.#pauses += change;
  }

  renewLease(until: number): void {
    if (this.clock.now() < this.#leaseAt) this.#leaseAt = until;
  }

  /** Also called as the work ends, since a busy event loop may have kept the timer waiting. */
  checkBudget(): void {
    if (this.clock.now() >= this.#budgetAt) {
      this.#budgetAt = Infinity;
      this.fire(BUDGET_SPENT);
    }
  }

  cancel(): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
  }

  #idleAt(): number {
    return (this.#pauses > 0 ? this.clock.now() : this.#activeAt) + this.#idleTimeout;
  }

  #arm(now: number): void {
    this.cancel();
    const due = Math.min(this.#budgetAt, this.#idleAt(), this.#leaseAt);
    if (due < Infinity) {
      this.#cancelTimer = this.clock.after(due - now, () => this.#check());
    }
  }

  #check(): void {
    this.checkBudget();
    if (this.clock.now() >= this.#idleAt()) {
      this.#idleTimeout = Infinity;
      this.fire(IDLE);
    }
    if (this.clock.now() >= this.#leaseAt) {
      this.#leaseAt = Infinity;
      this.fire(LEASE_LOST);
    }
    this.#arm(this.clock.now());
  }
}
