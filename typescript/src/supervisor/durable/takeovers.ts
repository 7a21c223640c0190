/** Looks each tick for the runs that have no owner, and takes those whose names are registered. */

import type { StoredRun } from "../../ledger/ops/turns.js";
import type { Leases } from "./leases.js";
import { Poll } from "./poll.js";
import type { Scheduler } from "./scheduler.js";

export interface Adopter {
  names(): string[];
  isOpenHere(runId: string): boolean;
  /** It gets the run's token, and when that was asked for. It never rejects. */
  adopt(run: StoredRun, token: number, leasedAt: number): Promise<void>;
}

export class Takeovers {
  readonly #poll: Poll;
  readonly #underWay = new Set<Promise<unknown>>();
  #isOver = false;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly leases: Leases,
    private readonly adopter: Adopter,
  ) {
    const what = "a look for ownerless runs";
    this.#poll = new Poll(scheduler, { what, ask: () => this.#look(), caresFor: () => false });
  }

  begin(): void {
    if (this.#isOver) return;
    this.#poll.setActive(true);
    this.#poll.hurry();
  }

  stop(): void {
    this.#isOver = true;
    this.#poll.setActive(false);
  }

  /** Until each run that has been taken is open here. */
  async idle(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
  }

  async #look(): Promise<boolean> {
    const found = await this.scheduler.connection.ownerless(this.adopter.names()).catch((error) => {
      if (error.code !== "closed") throw error;
      this.stop();
    });
    // A run that is still winding down here is taken when it has left.
    const runIds = (found ?? []).filter((runId) => !this.adopter.isOpenHere(runId));
    if (this.#isOver || runIds.length === 0) return false;
    await this.#noteUnderWay(this.#take(runIds));
    this.#poll.hurry([""]); // There may be more.
    return false;
  }

  async #take(runIds: string[]): Promise<void> {
    const [{ connection, clock, warn }, { owner, leaseMs }] = [this.scheduler, this.leases];
    const [token, askedAt] = [connection.newToken(), clock.now()];
    for (const each of await connection.takeOver(runIds, owner, token, leaseMs)) {
      if (each instanceof Error) warn("a run that has no owner cannot be read", { error: each });
      else void this.#noteUnderWay(this.adopter.adopt(each, token, askedAt));
    }
  }

  #noteUnderWay(job: Promise<void>): Promise<void> {
    const noted = job.finally(() => this.#underWay.delete(noted));
    this.#underWay.add(noted);
    return noted;
  }
}
