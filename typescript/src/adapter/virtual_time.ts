/** A clock that moves only when told. */

import { setImmediate as yieldToLoop } from "node:timers/promises";
import type { Clock } from "../index.js";

interface Timer {
  due: number;
  callback: () => void;
}

export class VirtualClock implements Clock {
  time = 0;
  readonly #pending = new Set<Promise<unknown>>();
  readonly #timers = new Set<Timer>();

  now(): number {
    return this.time;
  }

  after(delayMs: number, callback: () => void): () => void {
    const timer = { due: this.time + delayMs, callback };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** Time stands still until this real call is answered. */
  waitFor<T>(call: Promise<T>): Promise<T> {
    this.#pending.add(call);
    return call.finally(() => this.#pending.delete(call));
  }

  /** Time stands still during each call of this object's methods. */
  waitingFor<Real extends object>(real: Real): Real {
    const method = (name: string | symbol, ...given: unknown[]) =>
      this.waitFor(Object(real)[name](...given));
    return new Proxy(real, { get: (_, name) => method.bind(null, name) });
  }

  /** Wait until nothing more can happen at this instant. */
  async settle(): Promise<void> {
    do {
      await Promise.allSettled(this.#pending);
      await yieldToLoop();
    } while (this.#pending.size > 0);
  }

  /** Fire each timer that is due by then, one at a time. */
  async advance(to: number): Promise<void> {
    for (;;) {
      await this.settle();
      const [timer] = [...this.#timers].sort((a, b) => a.due - b.due);
      if (!timer || timer.due > to) break;
      this.#timers.delete(timer);
      this.time = Math.max(this.time, timer.due);
      timer.callback();
    }
    this.time = Math.max(this.time, to);
  }
}
