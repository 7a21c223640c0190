/** Reads a key's history, a page at a time between the supervisor's other calls. */

import type { Turn } from "../../ledger/model/turn.js";
import type { Place, StoredRun } from "../../ledger/ops/turns.js";
import { isOutage } from "../../ledger/outages.js";
import { unlessAborted } from "../runtime/hooks.js";
import type { Scheduler } from "./scheduler.js";

const PAGE = 100;

/** A run's own reading brings its signal. It waits while the ledger is down, and has no events. */
export class History {
  constructor(private readonly scheduler: Scheduler) {}

  lineOf(key: string, last?: number, upTo?: string, ofARun?: AbortSignal): Promise<Place[]> {
    return this.#ask(() => this.scheduler.connection.lineOf(key, last, upTo), ofARun);
  }

  async turns(line: Place[], ofARun?: AbortSignal): Promise<Turn[]> {
    const [{ connection }, runs] = [this.scheduler, [] as StoredRun[]];
    for (let first = 0; first < line.length; first += PAGE) {
      const runIds = line.slice(first, first + PAGE).map((each) => each.runId);
      runs.push(...(await this.#ask(() => connection.readRuns(runIds, !ofARun), ofARun)));
    }
    return connection.toTurns(line, runs, !ofARun);
  }

  async #ask<T>(question: () => Promise<T>, ofARun: AbortSignal | undefined): Promise<T> {
    const { clock, timing } = this.scheduler;
    for (;;) {
      try {
        return await this.scheduler.call(question);
      } catch (error) {
        if (!(ofARun && isOutage(error))) throw error;
      }
      await unlessAborted<void>(ofARun, (wake) => clock.after(timing.tick, wake));
    }
  }
}
