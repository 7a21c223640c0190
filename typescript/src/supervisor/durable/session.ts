/** All that a supervisor has because it has a ledger, set up together and wound down together. */

import { CONNECT_SUPERVISOR } from "../../contract/brand.js";
import { checkCount, checkOptions } from "../../contract/checks.js";
import type { RunTerminal } from "../../contract/terminal.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { StopWrite } from "../../ledger/ops/writes/stop.js";
import type { StoreSeal } from "../core/effects.js";
import { type LedgerTiming, longestSilence } from "../core/state.js";
import { type Clock, within } from "../runtime/clock.js";
import { onAbort } from "../runtime/hooks.js";
import type { Warn } from "../runtime/log.js";
import { Consumer, type Send } from "./deliveries.js";
import { Leases } from "./leases.js";
import type { OwnedRun } from "./owned.js";
import { Recovery } from "./recovery.js";
import { type Parts, SealRequest, SignalRequest, StartRequest, StopRequest } from "./requests.js";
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

export class Session {
  readonly waits: Waits;
  readonly #parts: Parts;
  readonly #consumers = new Set<Consumer>();
  #recovery: Recovery | undefined;
  #hasWoundDown = false;

  constructor(
    ledger: Ledger,
    clock: Clock,
    readonly timing: LedgerTiming,
    warn: Warn,
  ) {
    const scheduler = new Scheduler(
      ledger[CONNECT_SUPERVISOR](longestSilence(timing)),
      clock,
      timing,
      warn,
    );
    this.waits = new Waits(scheduler);
    this.#parts = {
      scheduler,
      writer: new Writer(scheduler),
      leases: new Leases(scheduler),
      waits: this.waits,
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

  signal(run: OwnedRun, terminal: RunTerminal): void {
    this.#parts.writer.add(new SignalRequest(this.#parts, run, terminal));
  }

  seal(run: OwnedRun, seal: StoreSeal, emitted: string | undefined): void {
    this.#parts.writer.add(new SealRequest(this.#parts, run, seal, emitted));
  }

  /** Tells whether it became some run's terminal. */
  stop(stop: StopWrite, lane: string, stoppedHere: OwnedRun[]): Promise<boolean> {
    const request = new StopRequest(this.#parts, stop, lane, stoppedHere);
    this.#parts.writer.add(request);
    return request.tookEffect();
  }

  /** The run has its answer. What is still owed for it goes on. */
  release(run: OwnedRun): void {
    this.#parts.leases.drop(run);
    this.waits.drop(run);
  }

  recoverEvery(intervalMs: number): void {
    this.#recovery = new Recovery(this.#parts.scheduler, intervalMs);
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
    this.#recovery?.stop();
    if (!(await within(clock, timing.timeout, this.#parts.writer.idle()))) {
      warn("a drain gave up waiting for writes that the ledger is still owed");
    }
    this.#hasWoundDown = true;
    // For the runs that a drain has just ended.
    for (const consumer of this.#consumers) consumer.windDown(1);
    const ends = Array.from(this.#consumers, (consumer) => consumer.ended);
    await within(clock, timing.timeout, Promise.all(ends));
  }
}
