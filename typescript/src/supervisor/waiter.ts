/** How a run waits: for a condition that is tested again each time that it is woken. */

import type { Clock } from "./clock.js";

export class Waiter {
  #test: (() => void) | undefined;

  constructor(private readonly clock: Clock) {}

  until(condition: () => boolean, timeoutMs = Infinity): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        this.#test = undefined;
        cancel?.();
        resolve();
      };
      const cancel = timeoutMs < Infinity ? this.clock.after(timeoutMs, end) : undefined;
      this.#test = () => condition() && end();
      this.wake();
    });
  }

  wake(): void {
    this.#test?.();
  }
}
