/** When a run, or any run below it, was last active. It sets no timer: it only notes the time. */

import type { Clock } from "../runtime/clock.js";

/** Its fields are not `#private`, since a parent may come from another copy of this package. */
export class Activity {
  touchedAt: number | undefined;
  private pauses = 0;
  private ownPauses = 0;
  /** The nearest ancestor that is watched: it has an idle timeout, or a ledger to tell. */
  private above: Activity | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly isWatched: boolean,
  ) {}

  get lastAt(): number {
    return this.pauses > 0 ? this.clock.now() : (this.touchedAt ?? this.clock.now());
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
    this.countPause(-this.ownPauses);
    this.above = undefined;
  }

  touch(): void {
    let each = this.isWatched ? this : this.above;
    for (; each; each = each.above) each.touchedAt = each.clock.now();
  }

  countPause(change: number): void {
    this.touch();
    this.ownPauses += change;
    for (let each: Activity | undefined = this; each; each = each.above) each.pauses += change;
  }
}
