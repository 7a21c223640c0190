/** Seals the runs of dead owners. */

import type { Leases } from "./leases.js";
import type { Scheduler } from "./scheduler.js";

export class Recovery {
  #pages: string[][] = [];

  constructor(
    private readonly scheduler: Scheduler,
    private readonly leases: Leases,
  ) {}

  readonly doAPage = async (): Promise<boolean> => {
    const { connection, warn } = this.scheduler;
    const [page, ...rest] = this.#pages.splice(0); // After a failure, it begins afresh.
    // This process is alive, though it may have been frozen, and is about to renew its own.
    const others = page?.filter((runId) => !this.leases.holds(runId)) ?? [];
    for (const each of others.length > 0 ? await connection.recover(others) : []) {
      if (each instanceof Error)
        warn("a run whose lease ran out cannot be recovered", { error: each });
      else warn("it was sealed, since its owner's lease had run out", { runId: each.runId });
    }
    this.#pages = page ? rest : await connection.expiredPages();
    return this.#pages.length > 0;
  };
}
