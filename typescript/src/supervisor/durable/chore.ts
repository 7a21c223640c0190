/** A job that comes round at an interval, and goes a page at a time between other calls. */

import type { Cancel } from "../runtime/clock.js";
import type { Scheduler } from "./scheduler.js";

/** `doAPage` tells whether there is another. The chore ends once it `isWanted` no more. */
export class Chore {
  #isOver = false;
  #cancelTimer: Cancel | undefined;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly what: string,
    private readonly intervalMs: number,
    private readonly doAPage: () => Promise<boolean>,
    private readonly isWanted: () => unknown = () => true,
  ) {
    scheduler.soon(this.#perform);
  }

  stop(): void {
    this.#isOver = true;
    this.#cancelTimer?.();
  }

  readonly #perform = async (): Promise<void> => {
    const { clock, warn } = this.scheduler;
    let hasMore = false;
    this.#isOver ||= !this.isWanted();
    try {
      hasMore = !this.#isOver && (await this.doAPage());
    } catch (error) {
      if (Object(error).code === "closed") return;
      warn(`${this.what} failed, and will be tried again`, { error });
    }
    const again = () => this.scheduler.soon(this.#perform);
    if (hasMore) again();
    else if (!this.#isOver) this.#cancelTimer = clock.after(this.intervalMs, again, { ref: false });
  };
}
