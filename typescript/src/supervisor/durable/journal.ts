/** The write of a run's new journal entries, and what its caller learns of it. */

import type { NewEntry } from "../../ledger/model/journal.js";
import type { JournalWrite } from "../../ledger/ops/writes/journal.js";
import type { Written } from "../../ledger/ops/writes/write.js";
import { isOutage } from "../../ledger/outages.js";
import type { Request } from "./batches.js";
import type { OwnedRun } from "./owned.js";
import { type Parts, RunRequest } from "./requests.js";

export class Commit {
  /** It is false if the run is sealed, or is another's. */
  isStored: boolean | undefined;

  constructor(private readonly onSettled?: () => void) {}

  static refused(): Commit {
    const commit = new Commit();
    commit.settle(false);
    return commit;
  }

  settle(isStored: boolean): void {
    this.isStored = isStored;
    this.onSettled?.();
  }
}

export class JournalRequest extends RunRequest implements Request {
  readonly kind = "signal";
  readonly textLength: number;
  readonly #write: JournalWrite;

  constructor(
    parts: Parts,
    run: OwnedRun,
    entries: NewEntry[],
    private readonly commit: Commit,
  ) {
    super(parts, run);
    const { plan, token, journal } = run;
    this.textLength = entries.reduce((sum, { value }) => sum + value.length, 0);
    this.#write = { type: "journal", runId: plan.runId, token, entries, ...journal.tally };
  }

  /** After a failure, a later entry would stand there without those before it. */
  nextWrite(): JournalWrite | undefined {
    if (!this.run.journal.failure) return this.#write;
    this.commit.settle(false);
    return undefined;
  }

  succeed(written: Written): boolean {
    this.share(written);
    this.commit.settle(written.run?.token === this.run.token && !written.run.sealed);
    return false;
  }

  fail(error: Error): boolean {
    if (isOutage(error)) return true;
    const about = { runId: this.run.plan.runId, error };
    queueMicrotask(() => this.parts.scheduler.warn("its journal is not stored", about));
    this.run.journal.failure = error;
    this.commit.settle(false);
    return false;
  }
}
