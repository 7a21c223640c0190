/** `recoverEveryMs`: seals the runs of dead owners. */

import type { Scheduler } from "./scheduler.js";

export class Recovery {
  #pages: string[][] = [];

  constructor(private readonly scheduler: Scheduler) {}

  readonly doAPage = async (): Promise<boolean> => {
    const { connection, warn } = this.scheduler;
    const [page, ...rest] = this.#pages.splice(0); // After a failure, it begins afresh.
    for (const each of page ? await connection.recover(page) : []) {
      if (each instanceof Error)
        warn("a run whose lease ran out cannot be recovered", { error: each });
      else warn("it was sealed, since its owner's lease had run out", { runId: each.runId });
    }
    this.#pages = page ? rest : await connection.expiredPages();
    return this.#pages.length > 0;
  };
}
