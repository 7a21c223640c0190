/** `run-terminal/testing`, for your own tests: a clock that moves only when it is told to. */

import { checkDuration } from "./contract/checks.js";
import { type Cancel, type Clock, systemClock } from "./supervisor/runtime/clock.js";
import { unlessAborted } from "./supervisor/runtime/hooks.js";

/** Give it to a `Supervisor` as its `clock`. */
export class ManualClock implements Clock {
  #time = 0;
  readonly #timers = new Set<{ due: number; callback: () => void }>();

  now(): number {
    return this.#time;
  }

  /** Fire each timer that falls due in this time, in order. */
  async advance(milliseconds: number): Promise<void> {
    const goal = this.#time + checkDuration("milliseconds", milliseconds);
    for (;;) {
      await new Promise<void>((cameToRest) => systemClock.after(0, cameToRest));
      const due = [...this.#timers].filter((each) => each.due <= goal);
      const [timer] = due.sort((one, other) => one.due - other.due);
      this.#time = Math.max(this.#time, timer?.due ?? goal);
      if (!timer) return;
      this.#timers.delete(timer);
      timer.callback();
    }
  }

  /** Wait until the clock has moved this far, as a slow fake model would. */
  sleep(milliseconds: number, options: { signal?: AbortSignal | undefined } = {}): Promise<void> {
    return unlessAborted(options.signal, (wake) => this.after(milliseconds, wake));
  }

  after(delayMs: number, callback: () => void): Cancel {
    if (delayMs <= 0) return systemClock.after(0, callback);
    const timer = { due: this.#time + delayMs, callback };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }
}
