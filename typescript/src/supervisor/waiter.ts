/** How a run waits: for a condition that is tested again each time that it is woken. */

import type { Clock } from "./clock.js";

export class Waiter {
  #wakeup: (() => void) | undefined;

  constructor(private readonly clock: Clock) {}

  async until(condition: () => boolean, timeoutMs = Infinity): Promise<void> {
    let hasExpired = false;
    const expire = () => {
      hasExpired = true;
      this.wake();
    };
    const cancel = timeoutMs < Infinity ? this.clock.after(timeoutMs, expire) : undefined;
    while (!(condition() || hasExpired)) {
      await new Promise<void>((resolve) => {
        this.#wakeup = resolve;
      });
    }
    cancel?.();
  }

  wake(): void {
    this.#wakeup?.();
  }
}
