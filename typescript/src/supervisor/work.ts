/** Calls the user's work, and reports how it ended. */

import type { Run } from "./run.js";

// biome-ignore lint/suspicious/noConfusingVoidType: work that only emits need not return anything.
export type WorkResult = string | null | undefined | void;
export type WorkFunction = (run: Run) => WorkResult | PromiseLike<WorkResult>;

export class Work {
  value: string | undefined;
  /** Boxed, since `undefined` can be thrown too. */
  error: { thrown: unknown } | undefined;
  hasEnded = false;

  async begin(work: WorkFunction, run: Run, onEnd: () => void): Promise<void> {
    try {
      this.#keep(await work(run));
    } catch (thrown) {
      this.error = { thrown };
    }
    this.hasEnded = true;
    onEnd();
  }

  #keep(result: WorkResult): void {
    if (typeof result === "object" && Object(result)[Symbol.toStringTag]?.endsWith("Generator")) {
      throw new TypeError("the work is a generator, which never ran: call run.emit, do not yield");
    }
    this.value = result ?? undefined;
  }
}
