/** Makes a supervisor's ledger calls, one at a time, so that a beat can go before the rest. */

import type { Cancel, Clock } from "./clock.js";

/** A queued job. It never counts as an unhandled rejection. */
export class Call<T> {
  readonly result: Promise<T>;
  isDone = false;
  isCancelled = false;
  readonly perform: () => Promise<void>;

  constructor(job: () => Promise<T>) {
    let settle: (result: Promise<T>) => void;
    this.result = new Promise((resolve) => {
      settle = resolve;
    });
    const finish = () => {
      this.isDone = true;
    };
    const done = this.result.then(finish, finish);
    this.perform = async () => {
      if (this.isCancelled) return;
      settle(job());
      await done;
    };
  }

  onDone(callback: () => void): void {
    this.result.then(callback, callback);
  }
}

export class Worker {
  // A Set is a queue that can drop its head in constant time.
  readonly #calls = new Set<Call<unknown>>();
  #beat: (() => Promise<void>) | undefined;
  #intervalMs = Infinity;
  #isBeatDue = false;
  #cancelTimer: Cancel | undefined;
  #isServing = false;

  constructor(private readonly clock: Clock) {}

  submit<T>(job: () => Promise<T>): Call<T> {
    const call = new Call(job);
    this.#calls.add(call);
    void this.#serve();
    return call;
  }

  /** Start a beat, which goes before waiting jobs. `undefined` ends it. */
  repeat(beat: (() => Promise<void>) | undefined, intervalMs = Infinity): void {
    [this.#beat, this.#intervalMs, this.#isBeatDue] = [beat, intervalMs, false];
    this.#cancelTimer?.();
    this.#cancelTimer =
      beat &&
      this.clock.after(intervalMs, () => {
        this.#isBeatDue = true;
        void this.#serve();
      });
  }

  async #serve(): Promise<void> {
    if (this.#isServing) return;
    this.#isServing = true;
    await this.#beatIfDue();
    for (const call of this.#calls) {
      this.#calls.delete(call);
      await call.perform();
      await this.#beatIfDue();
    }
    this.#isServing = false;
  }

  async #beatIfDue(): Promise<void> {
    if (!this.#isBeatDue) return;
    await this.#beat?.();
    this.repeat(this.#beat, this.#intervalMs);
  }
}
