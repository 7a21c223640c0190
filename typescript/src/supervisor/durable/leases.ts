/** Renews the leases of a supervisor's runs, and brings them the signals that others have stored. */

import type { RunTerminal } from "../../contract/terminal.js";
import type { RunRecord } from "../../ledger/model/record.js";
import type { Vitals } from "../../ledger/ops/leases.js";
import { dispatch } from "../runtime/dispatch.js";
import type { OwnedRun } from "./owned.js";
import { Poll, Sweep } from "./poll.js";
import type { Scheduler } from "./scheduler.js";

const PAGE = 2000;

type Reading = { touchedAt: number; isPaused: boolean };

export class Leases {
  readonly owner: string;
  readonly leaseMs: number;
  readonly #leased = new Map<string, OwnedRun>();
  readonly #sweep = new Sweep(this.#leased);
  readonly #poll: Poll;
  #renewedAt = -Infinity;
  /** The last renewal had to pass these over. */
  #overdue: string[] = [];
  readonly #stored = new WeakMap<OwnedRun, Reading>();
  #versionRead: unknown;

  constructor(
    private readonly scheduler: Scheduler,
    owner: string | undefined,
  ) {
    this.owner = owner ?? scheduler.connection.processName;
    this.leaseMs = scheduler.connection.toLeaseMs("lease", scheduler.timing.lease);
    this.#poll = new Poll(scheduler, {
      what: "a heartbeat",
      ask: (named) => this.#beat(named),
      caresFor: (runId) => this.#leased.has(runId),
      goesFirst: true,
    });
  }

  add(run: OwnedRun, leasedAt: number): void {
    if (this.#leased.size === 0) {
      this.#renewedAt = leasedAt;
      this.#poll.setActive(true);
    }
    this.#leased.set(run.plan.runId, run);
    run.send({
      type: run.plan.isAdopted ? "Adopted" : "Leased",
      until: leasedAt + this.scheduler.timing.lease,
    });
  }

  drop(run: OwnedRun): void {
    if (this.#leased.get(run.plan.runId) !== run) return;
    this.#leased.delete(run.plan.runId);
    this.#poll.setActive(this.#leased.size > 0);
  }

  holds(runId: string): boolean {
    return this.#leased.has(runId);
  }

  share({ runId, terminal, sealed: isSealed, code }: RunRecord): void {
    const hasLapsed = code === "input_lapsed";
    if (terminal) this.#leased.get(runId)?.send({ type: "Learned", terminal, isSealed, hasLapsed });
  }

  tell(runId: string, terminal: RunTerminal): void {
    this.#leased.get(runId)?.send({ type: "Learned", terminal, isSealed: false });
  }

  /** Most beats only read: a lease is renewed after a third of it. */
  async #beat(named: Set<string> | null): Promise<boolean> {
    const { clock, timing } = this.scheduler;
    const [askedAt, unreadable]: [number, Error[]] = [clock.now(), []];
    if (named) await this.#ask([...named], undefined, unreadable);
    else if (3 * (askedAt - this.#renewedAt) >= timing.lease) {
      this.#overdue = await this.#ask([...this.#leased.keys()], askedAt, unreadable);
      this.#renewedAt = askedAt;
    } else {
      const overdue = this.#overdue.filter((runId) => this.#leased.has(runId));
      this.#overdue = await this.#ask(overdue, askedAt, unreadable);
      if (this.#sweep.isUnderWay || (await this.#hasChanged())) {
        await this.#sweep.page((page) => this.#ask(page, undefined, unreadable));
      }
    }
    if (unreadable.length > 0) throw unreadable[0];
    return this.#sweep.isUnderWay;
  }

  async #hasChanged(): Promise<boolean> {
    const before = this.#versionRead;
    this.#versionRead = await this.scheduler.connection.version();
    return before !== this.#versionRead;
  }

  /** Gives the runs that were to be renewed, and could not be. */
  async #ask(
    runIds: string[],
    renewAt: number | undefined,
    unreadable: Error[],
  ): Promise<string[]> {
    const passedOver: string[] = [];
    for (let first = 0; first < runIds.length; first += PAGE) {
      const page = runIds.slice(first, first + PAGE);
      const { connection, timing } = this.scheduler;
      const readings = this.#newReadings(renewAt === undefined ? [] : page);
      const vitals = new Map([...readings].map(([runId, each]) => [runId, this.#toVitals(each)]));
      const runs = page.flatMap((runId) => this.#leased.get(runId) ?? []);
      const named = new Map(
        runs.filter(({ plan }) => plan.name).map((run) => [run.plan.runId, run]),
      );
      const tokens = new Map(Array.from(named, ([runId, { token }]) => [runId, token]));
      const { mustStop, unrenewed, displaced } = await connection.beat(
        page,
        renewAt !== undefined,
        vitals,
        tokens,
      );
      passedOver.push(...unrenewed);
      dispatch(() => {
        for (const runId of displaced) named.get(runId)?.send({ type: "Displaced" });
        for (const found of mustStop) {
          if (found instanceof Error) unreadable.push(found);
          else this.share(found);
        }
        if (renewAt === undefined) return;
        this.#extend(page, new Set([...unrenewed, ...displaced]), renewAt + timing.lease, readings);
      });
    }
    return passedOver;
  }

  #newReadings(runIds: string[]): Map<string, Reading> {
    const readings = new Map<string, Reading>();
    for (const run of runIds.flatMap((runId) => this.#leased.get(runId) ?? [])) {
      const { touchedAt, isPaused } = run.activity;
      const was = this.#stored.get(run);
      const isSame = was?.touchedAt === touchedAt && was?.isPaused === isPaused;
      if (touchedAt !== undefined && !isSame) readings.set(run.plan.runId, { touchedAt, isPaused });
    }
    return readings;
  }

  #toVitals({ touchedAt, isPaused }: Reading): Vitals {
    return { silentMs: Math.round(this.scheduler.clock.now() - touchedAt), isPaused };
  }

  #extend(runIds: string[], but: Set<string>, until: number, readings: Map<string, Reading>): void {
    for (const runId of runIds) {
      const [run, stored] = [this.#leased.get(runId), readings.get(runId)];
      if (!run || but.has(runId)) continue;
      run.send({ type: "Leased", until });
      if (stored) this.#stored.set(run, stored);
    }
  }
}
