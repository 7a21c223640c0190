/** A supervisor's line to the ledger: a connection that no other call of the process can hold up. */

import { setImmediate as nextTurn } from "node:timers/promises";
import type { RunOutcome } from "../contract/outcome.js";
import { type Found, orError, toOutcome, toRecord } from "./columns.js";
import { checkTerms, type Exchange, exchange, type Report, type Terms } from "./deliveries.js";
import type { LedgerError } from "./errors.js";
import * as leases from "./leases.js";
import { isOutage, Outages } from "./outages.js";
import { toLeaseMs } from "./record.js";
import { type Mode, type Patience, rowsOf, type Step, type Store } from "./store.js";
import type { Tell, Watch } from "./watch.js";
import { type Answer, commit, type Write } from "./writes.js";

/** Its connection is replaced when it has been silent for `longestSilenceMs`. */
export class Line {
  readonly isAServer: boolean;
  readonly lockTimeoutMs: number;
  readonly checkTerms = checkTerms;
  readonly toLeaseMs = toLeaseMs;
  readonly #patience: Patience;
  #now = () => performance.now();
  #outages = new Outages(0);

  constructor(
    private readonly store: Store,
    private readonly watch: Watch | undefined,
    longestSilenceMs: number,
  ) {
    this.isAServer = store.isAServer;
    this.lockTimeoutMs = store.options.lockTimeoutMs;
    this.#patience = { forALockMs: longestSilenceMs / 2, forAnAnswerMs: longestSilenceMs };
  }

  keepTime(now: () => number, leaseMs: number): void {
    [this.#now, this.#outages] = [now, new Outages(leaseMs / 3)];
  }

  get namesItsNews(): boolean {
    return this.store.namesItsNews;
  }

  /** Lets the callbacks that are due run first, so that their writes join the next transaction. */
  gather(): Promise<void> {
    return nextTurn();
  }

  commit(writes: Write[], forALockMs: number): Promise<Answer[]> {
    const patience = {
      ...this.#patience,
      forALockMs: Math.min(forALockMs, this.#patience.forALockMs),
    };
    return commit((mode, steps) => this.#ask(mode, steps, patience), writes);
  }

  version(): Promise<unknown> {
    return this.store.version(this.#patience, this);
  }

  beat(runIds: string[], renew: boolean): Promise<leases.Beat> {
    return leases.beat(this.#ask, runIds, renew);
  }

  look(awaited: string[], queued: string[]): Promise<leases.Sighting> {
    return leases.look(this.#ask, awaited, queued, { mayWrite: !this.store.options.readOnly });
  }

  async outcomes(run_ids: string[]): Promise<[string, RunOutcome | LedgerError | null][]> {
    const rows = await rowsOf(this.#ask, "read", ["outcomes", { run_ids }]);
    return rows.map((row) => [row[0] as string, orError(() => toOutcome(toRecord(row), row))]);
  }

  expiredPages(): Promise<string[][]> {
    return leases.expiredPages(this.#ask);
  }

  recover(runIds: string[]): Promise<Found[]> {
    return leases.recover(this.#ask, runIds);
  }

  exchange(reports: Report[], limit: number, terms: Terms): Promise<Exchange> {
    return exchange(this.#ask, reports, limit, terms);
  }

  subscribe(tell: Tell): void {
    this.watch?.subscribe(tell);
  }

  unsubscribe(tell: Tell): void {
    this.watch?.unsubscribe(tell);
  }

  readonly #ask = async (mode: Mode, steps: Step[], patience = this.#patience) => {
    const askedAt = this.#now();
    const spared_ms = Math.ceil(this.#outages.sparedMs(askedAt));
    const sent = spared_ms
      ? steps.map(([block, given]): Step => [block, { ...given, spared_ms }])
      : steps;
    try {
      const answers = await this.store.ask(mode, sent, patience, this);
      if (mode === "write") this.#outages.noteWrite(askedAt, this.#now());
      return answers;
    } catch (error) {
      if (isOutage(error)) this.#outages.noteFailure(askedAt, this.#now());
      throw error;
    }
  };
}
