/** When a run, or any run below it, was last active. It sets no timer: it only notes the time. */

import type { Clock } from "../runtime/clock.js";

/** Its fields are not `#private`, since a parent may come from another copy of this package. */
export class Activity {
  touchedAt: number | undefined;
  private holds = 0;
  private ownHolds = 0;
  /** Those of the holds that are not for a tool. */
  private pauses = 0;
  private ownPauses = 0;
  /** The nearest ancestor that is watched: it has an idle timeout, or a ledger to tell. */
  private above: Activity | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly isWatched: boolean,
  ) {}

  get lastAt(): number {
    return this.holds > 0 ? this.clock.now() : (this.touchedAt ?? this.clock.now());
  }

  get isPaused(): boolean {
    return this.pauses > 0;
  }

  join(parent: Activity): void {
    this.above = parent.isWatched ? parent : parent.above;
  }

  /** Abandoned work must not hold off the idle clocks above it. */
  leave(): void {
    if (!this.above) return;
    this.hold(-this.ownHolds, -this.ownPauses);
    this.above = undefined;
  }

  touch(): void {
    let each = this.isWatched ? this : this.above;
    for (; each; each = each.above) each.touchedAt = each.clock.now();
  }

  /** Adds to the counts. Only a pause tells an operator that the silence is expected. */
  hold(holds: number, pauses = 0): void {
    this.touch();
    this.ownHolds += holds;
    this.ownPauses += pauses;
    for (let each: Activity | undefined = this; each; each = each.above) {
      each.holds += holds;
      each.pauses += pauses;
    }
  }
}
