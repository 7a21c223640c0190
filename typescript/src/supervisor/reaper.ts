/** `recoverEveryMs`: seals the runs of dead owners, a page at a time between other calls. */

import type { Found } from "../ledger/columns.js";
import type { Clerk } from "./clerk.js";
import type { Cancel } from "./clock.js";

export class Reaper {
  #pages: string[][] = [];
  #isOver = false;
  #cancelTimer: Cancel | undefined;

  constructor(
    private readonly clerk: Clerk,
    private readonly intervalMs: number,
  ) {
    clerk.soon(this.#reap);
  }

  stop(): void {
    this.#isOver = true;
    this.#cancelTimer?.();
  }

  readonly #reap = async (): Promise<void> => {
    if (this.#isOver) return;
    const { line, clock, warn } = this.clerk;
    try {
      const page = this.#pages.shift();
      if (page) this.#report(await line.recover(page));
      else this.#pages = await line.expiredPages();
    } catch (error) {
      if (Object(error).code === "closed") return;
      this.#pages = [];
      warn("a recovery failed, and will be tried again", { error });
    }
    const again = () => this.clerk.soon(this.#reap);
    if (this.#pages.length > 0) again();
    else if (!this.#isOver) this.#cancelTimer = clock.after(this.intervalMs, again, { ref: false });
  };

  #report(found: Found[]): void {
    const { warn } = this.clerk;
    for (const each of found) {
      if (each instanceof Error)
        warn("a run whose lease ran out cannot be recovered", { error: each });
      else warn("it was sealed, since its owner's lease had run out", { runId: each.runId });
    }
  }
}
