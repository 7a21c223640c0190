/** Reads a key's history, a page at a time between the supervisor's other calls. */

import type { Turn } from "../../ledger/model/turn.js";
import type { FoundRun, Place, StoredRun } from "../../ledger/ops/turns.js";
import { isOutage } from "../../ledger/outages.js";
import type { Row } from "../../ledger/stores/store.js";
import { unlessAborted } from "../runtime/hooks.js";
import type { Scheduler } from "./scheduler.js";
import { SharedRead } from "./shared_read.js";

const MOST_KEYS = 10;
const PAGE = 200;

/** A run's own reading brings its signal. It waits while the ledger is down, and has no events. */
export class History {
  readonly #lines: SharedRead<Row[]>;
  readonly #runs: SharedRead<FoundRun>;
  readonly #runsWithEvents: SharedRead<FoundRun>;

  constructor(private readonly scheduler: Scheduler) {
    const { connection } = scheduler;
    this.#lines = new SharedRead(scheduler, (keys) => connection.readLines(keys), MOST_KEYS);
    this.#runs = new SharedRead(scheduler, (ids) => connection.readRuns(ids, false), PAGE);
    this.#runsWithEvents = new SharedRead(scheduler, (ids) => connection.readRuns(ids, true), PAGE);
  }

  async lineOf(key: string, last?: number, upTo?: string, ofARun?: AbortSignal): Promise<Place[]> {
    const [rows = []] = await this.#ask(this.#lines, [key], ofARun);
    return this.scheduler.connection.toLine(rows, last, upTo);
  }

  async turns(line: Place[], ofARun?: AbortSignal): Promise<Turn[]> {
    const [read, runs] = [ofARun ? this.#runs : this.#runsWithEvents, [] as StoredRun[]];
    for (let first = 0; first < line.length; first += PAGE) {
      const runIds = line.slice(first, first + PAGE).map((each) => each.runId);
      for (const run of await this.#ask(read, runIds, ofARun)) {
        if (run instanceof Error) throw run;
        runs.push(run);
      }
    }
    return this.scheduler.connection.toTurns(line, runs, !ofARun);
  }

  async #ask<T>(read: SharedRead<T>, names: string[], ofARun?: AbortSignal): Promise<T[]> {
    const { clock, timing } = this.scheduler;
    for (;;) {
      try {
        return await read.of(names);
      } catch (error) {
        if (!(ofARun && isOutage(error))) throw error;
      }
      await unlessAborted<void>(ofARun, (wake) => clock.after(timing.tick, wake));
    }
  }
}
