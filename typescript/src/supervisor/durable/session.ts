/** All that a supervisor has because it has a ledger, set up together and wound down together. */

import { CONNECT_SUPERVISOR } from "../../contract/brand.js";
import { checkCount, checkOptions } from "../../contract/checks.js";
import type { RunTerminal } from "../../contract/terminal.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { StopWrite } from "../../ledger/ops/writes/stop.js";
import type { StoreSeal } from "../core/effects.js";
import { type LedgerTiming, longestSilence } from "../core/state.js";
import type { RunHandle, StopOptions } from "../handle.js";
import { type Clock, within } from "../runtime/clock.js";
import { onAbort } from "../runtime/hooks.js";
import type { Warn } from "../runtime/log.js";
import { Chore } from "./chore.js";
import { Consumer, type Send } from "./deliveries.js";
import { EventReaders } from "./event_readers.js";
import { EventWriter } from "./event_writer.js";
import { StoredHandle } from "./handle.js";
import { Leases } from "./leases.js";
import type { OwnedRun } from "./owned.js";
import { Recovery } from "./recovery.js";
import {
  BeginRequest,
  EventsRequest,
  type Kept,
  type Parts,
  RunRequest,
  SealRequest,
  SignalRequest,
  StartRequest,
  StopRequest,
  TagsRequest,
} from "./requests.js";
import { Scheduler } from "./scheduler.js";
import { Waits } from "./waits.js";
import { Writer } from "./writer.js";

export interface DeliverOptions {
  /** How many deliveries may be in hand at once. */
  concurrency?: number;
  /** How long `send` has for one of them. */
  claimMs?: number;
  maxAttempts?: number;
  /** Ends the call, which then resolves. */
  signal?: AbortSignal | undefined;
}

type Wanted = Partial<Record<"runId" | "key", string | undefined>> & {
  endedWithinMs: number | undefined;
};

export class Session {
  readonly waits: Waits;
  readonly #parts: Parts;
  readonly #consumers = new Set<Consumer>();
  readonly #readers: EventReaders;
  readonly #chores: Chore[] = [];
  #hasWoundDown = false;

  constructor(
    ledger: Ledger,
    clock: Clock,
    readonly timing: LedgerTiming,
    warn: Warn,
    keepEventsMs: number | null | undefined,
    name: string | undefined,
  ) {
    const scheduler = new Scheduler(
      ledger[CONNECT_SUPERVISOR](longestSilence(timing)),
      clock,
      timing,
      warn,
    );
    this.waits = new Waits(scheduler);
    this.#readers = new EventReaders(scheduler);
    const keepMs =
      keepEventsMs == null
        ? undefined
        : scheduler.connection.toLeaseMs("keep_events", keepEventsMs);
    if (keepMs) {
      const intervalMs = Math.min(Math.max(Math.floor(keepMs / 2), 1000), 60_000);
      const doAPage = async () => (await scheduler.connection.expireEvents()) > 0;
      this.#chores.push(new Chore(scheduler, "expiring events", intervalMs, doAPage));
    }
    this.#parts = {
      scheduler,
      writer: new Writer(scheduler),
      leases: new Leases(scheduler, name),
      waits: this.waits,
      eventWriter: keepMs ? new EventWriter(scheduler, keepMs) : undefined,
      onDeliveryDue: () => {
        for (const consumer of this.#consumers) consumer.hurry();
      },
    };
  }

  /** When the ledger last answered a write. */
  get answeredAt(): number {
    return this.#parts.writer.answeredAt;
  }

  start(run: OwnedRun): void {
    this.#parts.writer.add(new StartRequest(this.#parts, run));
  }

  begin(run: OwnedRun): void {
    this.#parts.writer.add(new BeginRequest(this.#parts, run));
  }

  setTags(run: OwnedRun): void {
    this.#parts.writer.add(new TagsRequest(this.#parts, run));
  }

  signal(run: OwnedRun, terminal: RunTerminal): void {
    this.#parts.writer.add(new SignalRequest(this.#parts, run, terminal));
  }

  seal(run: OwnedRun, seal: StoreSeal, kept: Kept): void {
    const [{ writer, eventWriter }, { length }] = [this.#parts, run.transcript];
    for (let after = eventWriter?.drop(run) ?? length; after < length; ) {
      const request = new EventsRequest(this.#parts, run, after);
      writer.add(request);
      after += request.count;
    }
    writer.add(new SealRequest(this.#parts, run, seal, kept));
  }

  /** Tells whether it became some run's terminal. */
  stop(
    stop: StopWrite,
    queueName: string,
    stoppedHere: OwnedRun[],
    only?: OwnedRun,
  ): Promise<boolean> {
    const request = new StopRequest(this.#parts, stop, queueName, stoppedHere, only);
    this.#parts.writer.add(request);
    return request.tookEffect();
  }

  /** The run has its answer. What is still owed for it goes on. */
  release(run: OwnedRun): void {
    this.#parts.leases.drop(run);
    this.waits.drop(run);
  }

  async attach<Result>(
    { runId, key, endedWithinMs }: Wanted,
    supervisor: { stop(runId: string, options: StopOptions): Promise<boolean> },
  ): Promise<RunHandle<Result> | undefined> {
    const { connection } = this.#parts.scheduler;
    const within =
      endedWithinMs == null ? undefined : connection.toLeaseMs("ended_within", endedWithinMs);
    const find = (...wanted: Parameters<typeof connection.findRun>) =>
      this.#parts.scheduler.call(() => connection.findRun(...wanted));
    const found = await find(runId, key, within);
    if (!found) return undefined;
    // A stop for a run that has been pruned would hit the next one with its id.
    const stopIfThere = async (options: StopOptions) => {
      const now = await find(found.runId, undefined, undefined);
      return now !== undefined && now.key === found.key && supervisor.stop(found.runId, options);
    };
    return new StoredHandle(found, this.#readers, stopIfThere);
  }

  /** Unless it was asked to, it does so only for as long as the supervisor is in use. */
  recover(everyMs: number | undefined, supervisor: WeakRef<object>): void {
    const { scheduler, leases } = this.#parts;
    if (!everyMs && scheduler.connection.isReadOnly) return;
    const [intervalMs, isWanted] = [
      everyMs ?? this.timing.lease / 3,
      () => everyMs ?? supervisor.deref(),
    ];
    const { doAPage } = new Recovery(scheduler, leases);
    this.#chores.push(new Chore(scheduler, "a recovery", intervalMs, doAPage, isWanted));
  }

  async deliver(send: Send, options: DeliverOptions): Promise<void> {
    checkOptions(options, ["concurrency", "claimMs", "maxAttempts", "signal"]);
    const concurrency = checkCount("concurrency", options.concurrency ?? 64);
    const [terms, { signal }] = [this.#parts.scheduler.connection.checkTerms(options), options];
    if (signal?.aborted) return;
    const consumer = new Consumer(this.#parts.scheduler, send, concurrency, terms);
    const stopListening = signal && onAbort(signal, (reason) => consumer.cancel(reason));
    this.#consumers.add(consumer);
    if (this.#hasWoundDown) consumer.windDown(1);
    const error = await consumer.ended;
    this.#consumers.delete(consumer);
    stopListening?.();
    if (error) throw error;
  }

  async windDown(): Promise<void> {
    const { clock, timing, warn } = this.#parts.scheduler;
    for (const chore of this.#chores) chore.stop();
    if (!(await within(clock, timing.timeout, this.#parts.writer.idle()))) {
      warn("a drain gave up waiting for writes that the ledger is still owed");
    }
    for (const request of this.#parts.writer.owed()) {
      if (request instanceof RunRequest) request.tellReadersNotToWait();
    }
    this.#hasWoundDown = true;
    // For the runs that a drain has just ended.
    for (const consumer of this.#consumers) consumer.windDown(1);
    const ends = Array.from(this.#consumers, (consumer) => consumer.ended);
    await within(clock, timing.timeout, Promise.all(ends));
  }
}
