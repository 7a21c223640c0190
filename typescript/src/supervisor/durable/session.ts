/** All that a supervisor has because it has a ledger, set up together and wound down together. */

import { CONNECT_SUPERVISOR } from "../../contract/brand.js";
import { checkCount, checkOptions } from "../../contract/checks.js";
import { ContractError } from "../../contract/errors.js";
import type { RunTerminal } from "../../contract/terminal.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { NewEntry } from "../../ledger/model/journal.js";
import type { IdAndKey } from "../../ledger/ops/events.js";
import type { StopWrite } from "../../ledger/ops/writes/stop.js";
import type { StoreSeal } from "../core/effects.js";
import { type LedgerTiming, longestSilence } from "../core/state.js";
import type { RunHandle, StopFunction, StopOptions } from "../handle.js";
import { type Clock, within } from "../runtime/clock.js";
import { onAbort } from "../runtime/hooks.js";
import type { Warn } from "../runtime/log.js";
import { Chore } from "./chore.js";
import { Consumer, type Send } from "./deliveries.js";
import { EventReaders } from "./event_readers.js";
import { EventWriter } from "./event_writer.js";
import { StoredHandle } from "./handle.js";
import { History } from "./history.js";
import { type Commit, JournalRequest } from "./journal.js";
import { Leases } from "./leases.js";
import type { OwnedRun } from "./owned.js";
import { Recovery } from "./recovery.js";
import {
  BeginRequest,
  EventsRequest,
  HandOverRequest,
  type Kept,
  type Parts,
  RewriteRequest,
  RunRequest,
  SealRequest,
  SignalRequest,
  StartRequest,
  StopRequest,
  TagsRequest,
} from "./requests.js";
import { Scheduler } from "./scheduler.js";
import { type Adopter, Takeovers } from "./takeovers.js";
import { UsageWriter } from "./usage_writer.js";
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
  readonly history: History;
  readonly usageWriter: UsageWriter;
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
    this.history = new History(scheduler);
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
    const writer = new Writer(scheduler);
    this.usageWriter = new UsageWriter(scheduler, writer);
    this.#parts = {
      scheduler,
      writer,
      leases: new Leases(scheduler, name),
      waits: this.waits,
      eventWriter: new EventWriter(scheduler, this.usageWriter),
      keepEventsMs: keepMs,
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
    run.token = this.#parts.scheduler.connection.newToken();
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
    for (let [after, stored] = [0, this.#parts.eventWriter.worthRewriting(run)]; after < stored; ) {
      const request = new RewriteRequest(this.#parts, run, after, stored);
      this.#parts.writer.add(request);
      after += request.count;
    }
    this.#storeEvents(run, this.#parts.eventWriter.drop(run));
    this.usageWriter.storeLast(run);
    this.#parts.writer.add(new SealRequest(this.#parts, run, seal, kept));
  }

  commit(run: OwnedRun, entries: NewEntry[], commit: Commit): void {
    this.usageWriter.store([run]);
    this.#storeEvents(run, this.#parts.eventWriter.order(run));
    this.#parts.writer.add(new JournalRequest(this.#parts, run, entries, commit));
  }

  handOver(run: OwnedRun): void {
    const { writer, eventWriter } = this.#parts;
    this.#storeEvents(run, eventWriter.drop(run));
    this.usageWriter.storeLast(run);
    writer.add(new HandOverRequest(this.#parts, run));
  }

  takeOver(adopter: Adopter): Takeovers {
    return new Takeovers(this.#parts.scheduler, this.#parts.leases, adopter);
  }

  adopt(run: OwnedRun, leasedAt: number, { hasALog }: { hasALog: boolean }): void {
    if (hasALog) this.#parts.eventWriter.add(run);
    this.#parts.leases.add(run, leasedAt);
    this.waits.watchIfFirst(run);
  }

  handleOf<Result>(run: IdAndKey, stop: StopFunction): RunHandle<Result> {
    return new StoredHandle(run, this.#readers, stop);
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
    this.#parts.eventWriter.drop(run);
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
    return this.handleOf(found, stopIfThere);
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
    this.usageWriter.storeAll();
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
    this.#readers.noteDrain();
  }

  #storeEvents(run: OwnedRun, first: number): void {
    for (let after = first; after < run.transcript.length; ) {
      const request = new EventsRequest(this.#parts, run, after);
      this.#parts.writer.add(request);
      after += request.count;
    }
  }
}

export function needALedger(session: Session | undefined, name: string): Session {
  if (session) return session;
  const expected = `a ledger, which \`${name}\` needs`;
  throw new ContractError("needs_a_ledger", "ledger", undefined, expected);
}
