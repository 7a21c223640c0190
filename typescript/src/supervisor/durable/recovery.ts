/** `recoverEveryMs`: seals the runs of dead owners, a page at a time between other calls. */

import type { Found } from "../../ledger/ops/rows.js";
import type { Cancel } from "../runtime/clock.js";
import type { Scheduler } from "./scheduler.js";

export class Recovery {
  #pages: string[][] = [];
  #isOver = false;
  #cancelTimer: Cancel | undefined;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly intervalMs: number,
  ) {
    scheduler.soon(this.#reap);
  }

  stop(): void {
    this.#isOver = true;
    this.#cancelTimer?.();
  }

  readonly #reap = async (): Promise<void> => {
    if (this.#isOver) return;
    const { connection, clock, warn } = this.scheduler;
    try {
      const page = this.#pages.shift();
      if (page) this.#report(await connection.recover(page));
      else this.#pages = await connection.expiredPages();
    } catch (error) {
      if (Object(error).code === "closed") return;
      this.#pages = [];
      warn("a recovery failed, and will be tried again", { error });
    }
    const again = () => this.scheduler.soon(this.#reap);
    if (this.#pages.length > 0) again();
    else if (!this.#isOver) this.#cancelTimer = clock.after(this.intervalMs, again, { ref: false });
  };

  #report(found: Found[]): void {
    const { warn } = this.scheduler;
    for (const each of found) {
      if (each instanceof Error)
        warn("a run whose lease ran out cannot be recovered", { error: each });
      else warn("it was sealed, since its owner's lease had run out", { runId: each.runId });
    }
  }
}
