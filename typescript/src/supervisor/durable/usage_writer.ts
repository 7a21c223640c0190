/** Stores what runs have used within half a second, and sooner where another write can take it. */

import { isUnused } from "../../contract/usage.js";
import type { UsageWrite } from "../../ledger/ops/writes/usage.js";
import { isOutage } from "../../ledger/outages.js";
import type { Cancel } from "../runtime/clock.js";
import type { Warn } from "../runtime/log.js";
import type { Request } from "./batches.js";
import type { OwnedRun } from "./owned.js";
import type { Scheduler } from "./scheduler.js";
import type { Writer } from "./writer.js";

const WAIT_MS = 500;

export class UsageWriter {
  readonly #unstored = new Set<OwnedRun>();
  #cancelTimer: Cancel | undefined;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly writer: Writer,
  ) {}

  /** Its usage has changed. After its last write, its process may be about to exit. */
  note(run: OwnedRun): void {
    this.#unstored.add(run);
    if (["sealing", "done"].includes(run.state.phase)) this.store([run]);
    else this.#cancelTimer ??= this.scheduler.clock.after(WAIT_MS, () => this.storeAll());
  }

  /** Those with something to store. The caller does that, or notes them again. */
  take(runs: OwnedRun[]): OwnedRun[] {
    const taken = runs.filter((run) => this.#unstored.delete(run));
    if (this.#unstored.size === 0) {
      this.#cancelTimer?.();
      this.#cancelTimer = undefined;
    }
    return taken;
  }

  /** Ahead of their next writes. */
  store(runs: OwnedRun[]): void {
    for (const run of this.take(runs)) this.writer.add(new UsageRequest(run, this.scheduler.warn));
  }

  storeAll(): void {
    this.store([...this.#unstored]);
  }

  /** Ahead of its seal or its handover, even if a write that may yet fail has taken it. */
  storeLast(run: OwnedRun): void {
    if (this.take([run]).length > 0 || !isUnused(run.state.meter.usage)) {
      this.writer.add(new UsageRequest(run, this.scheduler.warn, true));
    }
  }
}

class UsageRequest implements Request {
  readonly kind = "signal";
  readonly queueName: string;
  isInDoubt = false;

  constructor(
    private readonly run: OwnedRun,
    private readonly warn: Warn,
    readonly needsTheNext = false,
  ) {
    this.queueName = run.plan.key ?? run.plan.runId;
  }

  nextWrite(): UsageWrite {
    return usageWrite(this.run);
  }

  succeed(): boolean {
    return false;
  }

  fail(error: Error): boolean {
    // The seal or the handover is tried again, and must not land without it.
    if (this.needsTheNext && this.run.state.phase !== "done") return true;
    if (!(isOutage(error) || Object(error).code === "closed")) {
      const about = { runId: this.run.plan.runId, error };
      queueMicrotask(() => this.warn("its usage is not stored", about));
    }
    return isOutage(error);
  }
}

export function usageWrite({ plan, token, state, ownMeter }: OwnedRun): UsageWrite {
  return {
    type: "usage",
    runId: plan.runId,
    token,
    usage: state.meter.usage,
    ownUsage: ownMeter.usage,
  };
}
