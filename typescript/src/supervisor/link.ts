/** Ties a supervisor's runs to the ledger: starts them, keeps them alive, and finishes them. */

import type { RunTerminal } from "../contract/terminal.js";
import { storable } from "../contract/text.js";
import { LedgerError } from "../ledger/errors.js";
import type { Ledger } from "../ledger/ledger.js";
import type { RunRecord } from "../ledger/record.js";
import { stopSignal } from "../ledger/signals.js";
import type { Clock } from "./clock.js";
import { Waiter } from "./waiter.js";
import { type Call, Worker } from "./worker.js";

const PASSING_FAULTS = ["locked", "unreachable", "disk_full", "read_only", "store_error"];

export type StopTarget = { runId: string; key?: undefined } | { key: string; runId?: undefined };

export interface Owner {
  readonly runId: string;
  readonly isOver: boolean;
  learn(record: RunRecord): void;
  renewLease(until: number): void;
}

export class Link {
  readonly tickMs: number;
  readonly #worker: Worker;
  readonly #owners = new Map<string, Owner>();
  #renewedAt = -Infinity;
  #answeredAt = -Infinity;

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly leaseMs: number,
    tickMs: number,
    private readonly timeoutMs: number,
  ) {
    this.tickMs = Math.min(tickMs, leaseMs / 3);
    this.#worker = new Worker(clock);
  }

  start(owner: Owner, key: string | undefined): Call<void> {
    return this.#submit(async () => {
      const askedAt = this.clock.now();
      const record = await this.ledger.start(owner.runId, { key, leaseMs: this.leaseMs });
      owner.renewLease(askedAt + this.leaseMs);
      owner.learn(record);
      if (owner.isOver) return;
      if (this.#owners.size === 0) {
        this.#renewedAt = askedAt;
        this.#worker.repeat(() => this.#beat(), this.tickMs);
      }
      this.#owners.set(owner.runId, owner);
    });
  }

  observe(owner: Owner, terminal: RunTerminal): Call<void> {
    return this.#submit(async () => {
      if (this.#owns(owner)) owner.learn(await this.ledger.observe(owner.runId, terminal));
    });
  }

  /** The answer tells whether this stop became some run's terminal. */
  stop({ runId, key }: StopTarget, stop: RunTerminal): Call<boolean> {
    return this.#submit(async () => {
      const { ledger } = this;
      const [before, after] =
        runId !== undefined
          ? [[await ledger.get(runId)], [await ledger.observe(runId, stop)]]
          : [
              await ledger.runs({ key, sealed: false }),
              await ledger.stop(key, { detail: stop.detail }),
            ];
      this.#tellOwners(after);
      const stored = stopSignal(stop.detail && storable(stop.detail));
      const hadIt = new Set(before.map((run) => stored.equals(run?.terminal) && run?.runId));
      return after.some(
        (run) => stored.equals(run.terminal) && !run.sealed && !hadIt.has(run.runId),
      );
    });
  }

  /** Retries each tick until the timeout. A repeat is safe: it would only be marked late. */
  async finish(owner: Owner, terminal: RunTerminal): Promise<void> {
    const job = async () => {
      if (!this.#owns(owner)) return;
      owner.learn(await this.ledger.finish(owner.runId, terminal));
      this.release(owner);
    };
    const giveUpAt = this.clock.now() + this.timeoutMs;
    for (;;) {
      try {
        return await this.answer(this.#submit(job));
      } catch (error) {
        const mayPass = PASSING_FAULTS.includes((error as LedgerError).code);
        if (!mayPass || this.clock.now() + this.tickMs >= giveUpAt) throw error;
      }
      await new Promise<void>((resolve) => this.clock.after(this.tickMs, resolve));
    }
  }

  /** Wait for a call as long as the ledger keeps answering those ahead of it. */
  async answer<T>(call: Call<T>): Promise<T> {
    const askedAt = this.clock.now();
    const waiter = new Waiter(this.clock);
    call.onDone(() => waiter.wake());
    while (!call.isDone) {
      const patience = Math.max(askedAt, this.#answeredAt) + this.timeoutMs - this.clock.now();
      if (patience <= 0) {
        call.isCancelled = true;
        throw new LedgerError("unreachable", "the ledger did not answer in time");
      }
      await waiter.until(() => call.isDone, patience);
    }
    return call.result;
  }

  release(owner: Owner): void {
    if (!this.#owns(owner)) return;
    this.#owners.delete(owner.runId);
    if (this.#owners.size === 0) this.#worker.repeat(undefined);
  }

  /** False after a refused start, when the id is another's and must be left alone. */
  #owns(owner: Owner): boolean {
    return this.#owners.get(owner.runId) === owner;
  }

  #submit<T>(job: () => Promise<T>): Call<T> {
    return this.#worker.submit(async () => {
      const result = await job();
      this.#answeredAt = this.clock.now();
      return result;
    });
  }

  /** One call for all runs. Most beats only read: a lease is renewed after a third of it. */
  async #beat(): Promise<void> {
    const askedAt = this.clock.now();
    const renew = 3 * (askedAt - this.#renewedAt) >= this.leaseMs;
    const answered = await this.#askAbout([...this.#owners.values()], renew, askedAt);
    if (answered && renew) this.#renewedAt = askedAt;
  }

  /** Tells whether the ledger answered. If not, each run's watchdog minds its lease. */
  async #askAbout(owners: Owner[], renew: boolean, askedAt: number): Promise<boolean> {
    const runIds = owners.map((owner) => owner.runId);
    let mustStop: RunRecord[];
    try {
      mustStop = await this.ledger.heartbeat(runIds, { renew });
    } catch (error) {
      if ((error as LedgerError).code !== "corrupt" || owners.length < 2) return false;
      // One unreadable row must not cost the other runs their leases and their stops.
      const middle = owners.length >> 1;
      const first = await this.#askAbout(owners.slice(0, middle), renew, askedAt);
      return (await this.#askAbout(owners.slice(middle), renew, askedAt)) || first;
    }
    if (renew) for (const owner of owners) owner.renewLease(askedAt + this.leaseMs);
    this.#tellOwners(mustStop);
    return true;
  }

  #tellOwners(records: RunRecord[]): void {
    for (const record of records) this.#owners.get(record.runId)?.learn(record);
  }
}
