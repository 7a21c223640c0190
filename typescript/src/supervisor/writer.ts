/**
 * Makes a supervisor's ledger calls, and turns their answers into events.
 * Writes are made one at a time and in order. A heartbeat that is due goes first.
 */

import type { RunTerminal } from "../contract/terminal.js";
import type { LedgerError } from "../ledger/errors.js";
import type { Ledger } from "../ledger/ledger.js";
import type { RunRecord } from "../ledger/record.js";
import { asStored } from "../ledger/signals.js";
import type { Cancel, Clock } from "./clock.js";
import type { Driver } from "./driver.js";
import type { Event, Write } from "./events.js";
import type { Warn } from "./log.js";
import { noAnswer } from "./machine.js";
import { supersedes } from "./plan.js";
import type { LedgerTiming } from "./state.js";
import { inTurn } from "./turn.js";

const PASSING_FAULTS = ["locked", "unreachable", "disk_full", "read_only", "store_error"];

export type StopTarget = { runId: string; key?: undefined } | { key: string; runId?: undefined };

export class Writer {
  /** When the ledger last answered anything but a heartbeat. */
  answeredAt = -Infinity;
  // A Set is a queue that can drop its head in constant time.
  readonly #queue = new Set<() => Promise<void>>();
  readonly #leased = new Map<string, Driver>();
  #isServing = false;
  #renewedAt = -Infinity;
  #isBeatDue = false;
  #cancelBeat: Cancel | undefined;
  #areBeatsFailing = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    readonly timing: LedgerTiming,
    private readonly warn: Warn,
  ) {}

  submit(run: Driver, write: Write): void {
    this.#enqueue(() => this.#write(run, write));
  }

  /** Tells whether it became some run's terminal. Waits while the ledger answers other calls. */
  async stop(target: StopTarget, terminal: RunTerminal, stoppedHere: Driver[]): Promise<boolean> {
    const answer = await new Promise<boolean | Error>((resolve) => {
      let cancelTimer: Cancel | undefined;
      const settle = (answer: boolean | Error) => {
        if (!cancelTimer) return;
        cancelTimer();
        cancelTimer = undefined;
        this.#queue.delete(job);
        for (const run of stoppedHere) {
          if (answer === false) run.send({ type: "StopRefused" });
          run.send({ type: "Recorded" });
        }
        resolve(answer);
      };
      const wait = (since: number) => {
        const patience = since + this.timing.timeout - this.clock.now();
        if (patience <= 0) settle(noAnswer());
        else cancelTimer = this.clock.after(patience, () => wait(Math.max(since, this.answeredAt)));
      };
      const job = () => this.#stop(target, terminal).then(settle, settle);
      this.#enqueue(job);
      wait(this.clock.now());
    });
    if (typeof answer === "boolean") return answer;
    if (stoppedHere.length === 0) throw answer;
    this.warn("a stop took effect here, but the ledger did not confirm it", { error: answer });
    return true;
  }

  release(run: Driver): void {
    if (this.#leased.get(run.runId) !== run) return;
    this.#leased.delete(run.runId);
    if (this.#leased.size === 0) this.#scheduleBeat();
  }

  #enqueue(job: () => Promise<void>): void {
    this.#queue.add(job);
    void this.#serve();
  }

  async #serve(): Promise<void> {
    if (this.#isServing) return;
    this.#isServing = true;
    await undefined; // Out of the turn.
    if (this.#isBeatDue) await this.#beat();
    for (const job of this.#queue) {
      this.#queue.delete(job);
      await job();
      if (this.#isBeatDue) await this.#beat();
    }
    this.#isServing = false;
  }

  async #write(run: Driver, write: Write): Promise<void> {
    // It gave up waiting, or its id turned out to be another's.
    if (run.state.phase === "done") return;
    const { ledger } = this;
    try {
      if (write.type === "Claim") await this.#claim(run);
      else if (write.type === "Record") {
        this.#tell(run, await ledger.observe(run.runId, write.terminal), { type: "Recorded" });
      } else {
        if (write.note) await ledger.observe(run.runId, write.note);
        this.#tell(run, await ledger.finish(run.runId, write.terminal), { type: "Finished" });
      }
    } catch (thrown) {
      const error = thrown as LedgerError;
      if (write.type === "Record") {
        this.warn("the ledger did not take its signal", { runId: run.runId, error });
        run.send({ type: "Recorded" });
      } else run.send({ type: "WriteFailed", error, mayPass: PASSING_FAULTS.includes(error.code) });
    }
  }

  async #claim(run: Driver): Promise<void> {
    const [askedAt, leaseMs] = [this.clock.now(), this.timing.lease];
    const options = { key: run.key, leaseMs, supersede: supersedes(run.plan) };
    const record = await this.ledger.start(run.runId, options);
    if (run.state.phase !== "done" && this.#leased.set(run.runId, run).size === 1) {
      this.#renewedAt = askedAt;
      this.#scheduleBeat();
    }
    this.#tell(run, record, { type: "Leased", until: askedAt + leaseMs });
  }

  #tell(run: Driver, record: RunRecord, event: Event): void {
    this.answeredAt = this.clock.now();
    inTurn(() => {
      share(record, run);
      run.send(event);
    });
  }

  async #stop({ runId, key }: StopTarget, stop: RunTerminal): Promise<boolean> {
    const { ledger } = this;
    const [before, after] =
      runId !== undefined
        ? [[await ledger.get(runId)], [await ledger.observe(runId, stop)]]
        : [
            await ledger.runs({ key, sealed: false }),
            await ledger.stop(key, { detail: stop.detail }),
          ];
    this.answeredAt = this.clock.now();
    this.#shareAll(after);
    const stored = asStored(stop);
    const hadIt = new Set(before.map((run) => stored.equals(run?.terminal) && run?.runId));
    return after.some((run) => stored.equals(run.terminal) && !run.sealed && !hadIt.has(run.runId));
  }

  #scheduleBeat(): void {
    this.#cancelBeat?.();
    this.#cancelBeat = undefined;
    this.#isBeatDue = false;
    if (this.#leased.size === 0) return;
    this.#cancelBeat = this.clock.after(this.timing.tick, () => {
      this.#isBeatDue = true;
      void this.#serve();
    });
  }

  /** One call for all runs. Most beats only read: a lease is renewed after a third of it. */
  async #beat(): Promise<void> {
    const askedAt = this.clock.now();
    const renew = 3 * (askedAt - this.#renewedAt) >= this.timing.lease;
    const errors: unknown[] = [];
    const runs = [...this.#leased.values()];
    const answered = await this.#askAbout(runs, renew ? askedAt : undefined, errors);
    if (answered && renew) this.#renewedAt = askedAt;
    if (errors.length > 0 && !this.#areBeatsFailing) {
      // Once for an outage, not once a tick.
      this.warn("a heartbeat failed, and will be tried again each tick", { error: errors[0] });
    }
    this.#areBeatsFailing = errors.length > 0;
    this.#scheduleBeat();
  }

  /** Tells whether the ledger answered. If not, each run minds its own lease. */
  async #askAbout(
    runs: Driver[],
    renewAt: number | undefined,
    errors: unknown[],
  ): Promise<boolean> {
    const runIds = runs.map((run) => run.runId);
    try {
      this.#shareAll(await this.ledger.heartbeat(runIds, { renew: renewAt !== undefined }));
    } catch (error) {
      errors.push(error);
      if ((error as LedgerError).code !== "corrupt" || runs.length < 2) return false;
      // One unreadable row must not cost the other runs their leases and their stops.
      const middle = runs.length >> 1;
      const first = await this.#askAbout(runs.slice(0, middle), renewAt, errors);
      return (await this.#askAbout(runs.slice(middle), renewAt, errors)) || first;
    }
    if (renewAt !== undefined) {
      for (const run of runs) run.send({ type: "Leased", until: renewAt + this.timing.lease });
    }
    return true;
  }

  #shareAll(records: RunRecord[]): void {
    for (const record of records) share(record, this.#leased.get(record.runId));
  }
}

function share({ terminal, sealed }: RunRecord, run: Driver | undefined): void {
  if (terminal) run?.send({ type: "Learned", terminal, isSealed: sealed });
}
