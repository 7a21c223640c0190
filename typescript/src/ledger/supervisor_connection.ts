/** A supervisor's own connection to the ledger, which no other call of the process can hold up. */

import { hostname } from "node:os";
import { setImmediate as yieldToLoop } from "node:timers/promises";
import type { RunOutcome } from "../contract/outcome.js";
import type { LedgerError } from "./errors.js";
import type { Position } from "./model/event_pages.js";
import { toLeaseMs, UNTIL_PRUNED_MS } from "./model/fields.js";
import {
  checkTerms,
  type Delivery,
  type Exchange,
  exchange,
  type Report,
  renewal,
  type Save,
  saveProgress,
  type Terms,
} from "./ops/deliveries.js";
import * as events from "./ops/events.js";
import * as leases from "./ops/leases.js";
import { type Found, readEach, toOutcome } from "./ops/rows.js";
import * as turns from "./ops/turns.js";
import { look, type Sighting } from "./ops/waits.js";
import { commit, type Write } from "./ops/writes/commit.js";
import type { EventsWrite } from "./ops/writes/events.js";
import { newToken } from "./ops/writes/start.js";
import type { UsageWrite } from "./ops/writes/usage.js";
import type { Answer } from "./ops/writes/write.js";
import { isOutage, Outages } from "./outages.js";
import {
  type Mode,
  type Patience,
  type Row,
  rowsOf,
  type Step,
  type Store,
} from "./stores/store.js";
import type { Tell, Watch } from "./stores/watch.js";

/** It connects anew when it has been silent for `longestSilenceMs`. */
export class SupervisorConnection {
  readonly isAServer: boolean;
  readonly isReadOnly: boolean;
  readonly lockTimeoutMs: number;
  readonly processName = `${hostname()}:${process.pid}`;
  readonly checkTerms = checkTerms;
  readonly toLeaseMs = toLeaseMs;
  readonly untilPrunedMs = UNTIL_PRUNED_MS;
  readonly toLine = turns.toLine;
  readonly toTurns = turns.toTurns;
  readonly #patience: Patience;
  #now = () => performance.now();
  #outages = new Outages(0);

  constructor(
    private readonly store: Store,
    private readonly watch: Watch | undefined,
    longestSilenceMs: number,
  ) {
    this.isAServer = store.isAServer;
    this.isReadOnly = store.options.readOnly;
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
    return yieldToLoop();
  }

  /** It is made here, since the supervisor imports nothing from Node. */
  newToken(): number {
    return newToken();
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

  beat(
    runIds: string[],
    renew: boolean,
    vitals: Map<string, leases.Vitals>,
    tokens: Map<string, number>,
  ): Promise<leases.Beat> {
    return leases.beat(this.#ask, runIds, renew, vitals, tokens);
  }

  look(awaited: string[], queued: string[]): Promise<Sighting> {
    return look(this.#ask, awaited, queued, { mayWrite: !this.isReadOnly });
  }

  async outcomes(run_ids: string[]): Promise<[string, RunOutcome | LedgerError | null][]> {
    const rows = await rowsOf(this.#ask, "read", "outcomes", { run_ids });
    return [...readEach(toOutcome, rows)];
  }

  expiredPages(): Promise<string[][]> {
    return leases.expiredPages(this.#ask);
  }

  recover(runIds: string[]): Promise<Found[]> {
    return leases.recover(this.#ask, runIds);
  }

  exchange(
    reports: Report[],
    limit: number,
    terms: Terms,
    save: Save,
    toRenew: Delivery[],
  ): Promise<Exchange> {
    const first = toRenew.length > 0 ? [renewal(toRenew, terms)] : [];
    return exchange(this.#ask, reports, limit, terms, save, ...first);
  }

  saveProgress(delivery: Delivery, progress: string | undefined): Promise<boolean> {
    return saveProgress(this.#ask, delivery, progress);
  }

  appendEvents(
    writes: EventsWrite[],
    usages: UsageWrite[],
  ): Promise<[events.Appended, Set<string>]> {
    return events.append(this.#ask, writes, usages);
  }

  readEvents(positions: Position[]): Promise<[events.Pages, string[]]> {
    return events.read(this.#ask, positions);
  }

  async attend(runIds: string[]): Promise<void> {
    if (runIds.length > 0 && !this.isReadOnly) await events.attend(this.#ask, runIds);
  }

  findRun(runId?: string, key?: string, withinMs?: number): Promise<events.IdAndKey | undefined> {
    return events.findRun(this.#ask, runId, key, withinMs);
  }

  readLines(keys: string[]): Promise<Map<string, Row[]>> {
    return turns.readLines(this.#ask, keys);
  }

  readRuns(runIds: string[], withEvents: boolean): Promise<Map<string, turns.FoundRun>> {
    return turns.readRuns(this.#ask, runIds, withEvents);
  }

  ownerless(names: string[]): Promise<string[]> {
    return turns.ownerless(this.#ask, names);
  }

  takeOver(
    runIds: string[],
    owner: string,
    token: number,
    leaseMs: number,
  ): Promise<turns.FoundRun[]> {
    return turns.takeOver(this.#ask, runIds, owner, token, leaseMs);
  }

  expireEvents(): Promise<number> {
    return events.expire(this.#ask);
  }

  subscribe(tell: Tell): void {
    this.watch?.subscribe(tell);
  }

  unsubscribe(tell: Tell): void {
    this.watch?.unsubscribe(tell);
  }

  readonly #ask = async (mode: Mode, steps: Step[], patience = this.#patience) => {
    const askedAt = this.#now();
    const sparedMs = Math.ceil(this.#outages.sparedMs(askedAt));
    try {
      const answers = await this.store.ask(mode, steps, { ...patience, sparedMs }, this);
      if (mode === "write") this.#outages.noteWrite(askedAt, this.#now());
      return answers;
    } catch (error) {
      if (isOutage(error)) this.#outages.noteFailure(askedAt, this.#now());
      throw error;
    }
  };
}
