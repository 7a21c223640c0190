/**
 * Remembers when a supervisor was cut off from its ledger (OUTAGE-6).
 *
 * The owners of other runs were probably cut off too, and have stops and endings to store. Whoever
 * is back first must not take them for dead.
 */

const OUTAGES = ["locked", "unreachable", "disk_full", "read_only"];
const FURTHEST_BACK_MS = 86_400_000;

/** Whether the fault lies with the ledger, and not with what was asked of it. */
export function isOutage(error: unknown): boolean {
  return OUTAGES.includes(Object(error).code);
}

export class Outages {
  // It may have been idle, paused or not yet running when an outage began.
  #wroteAt = -Infinity;
  // Of the outage under way.
  #noticedAt = Infinity;
  #failedAt = Infinity;
  // After one.
  #sparedSince = Infinity;
  #sparedUntil = -Infinity;

  constructor(private readonly longestWaitMs: number) {}

  noteFailure(askedAt: number, now: number): void {
    [this.#noticedAt, this.#failedAt] = [Math.min(this.#noticedAt, askedAt), now];
  }

  noteWrite(askedAt: number, now: number): void {
    if (this.#noticedAt < Infinity) {
      const until = now + Math.min(this.#failedAt - this.#noticedAt, this.longestWaitMs);
      if (until > this.#sparedUntil)
        [this.#sparedSince, this.#sparedUntil] = [this.#wroteAt, until];
    }
    [this.#wroteAt, this.#noticedAt] = [askedAt, Infinity]; // A paused process reads answers late.
  }

  /** How long ago a lease must have run out for its run to be recovered. */
  sparedMs(now: number): number {
    if (now < this.#sparedUntil) return Math.min(now - this.#sparedSince, FURTHEST_BACK_MS);
    return this.#noticedAt < Infinity ? Math.min(now - this.#wroteAt, FURTHEST_BACK_MS) : 0;
  }
}
