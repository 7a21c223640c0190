/**
 * Stores the new events of all open runs, in one transaction for as many as fit.
 *
 * A run's events go at once while another process may be reading them, and else within half a second.
 * What is left when the run ends goes ahead of its seal, through the writer.
 */

import type { Appended } from "../../ledger/ops/events.js";
import type { EventsWrite } from "../../ledger/ops/writes/events.js";
import type { OwnedRun } from "./owned.js";
import type { Scheduler } from "./scheduler.js";

// In one transaction, which a stop or another run's events may have to wait for.
export const MOST_TEXT = 500_000;
const MOST_RUNS = 250;
const UNREAD_MS = 500;
const LOCKED_MS = 20;

interface Cursor {
  readonly run: OwnedRun;
  stored: number;
  /** Its last write could not take all that it had. */
  isBehind?: boolean;
}

export class EventWriter {
  readonly #cursors = new Map<OwnedRun, Cursor>();
  readonly #due = new Set<Cursor>();
  readonly #unhurried: Cursor[] = [];
  #isFailing = false;

  constructor(
    private readonly scheduler: Scheduler,
    readonly keepMs: number,
  ) {}

  add(run: OwnedRun): void {
    const cursor = { run, stored: 0 };
    this.#cursors.set(run, cursor);
    void this.#awaitMore(cursor, { isUrgent: true }); // The ledger has yet to say who reads it.
  }

  /** Tells how many of its events are known to be stored. */
  drop(run: OwnedRun): number {
    const stored = this.#cursors.get(run)?.stored ?? 0;
    this.#cursors.delete(run);
    return stored;
  }

  async #awaitMore(cursor: Cursor, { isUrgent }: { isUrgent: boolean }): Promise<void> {
    if (!(await cursor.run.transcript.growsPast(cursor.stored))) return;
    if (isUrgent) this.#hurry([cursor]);
    else if (this.#unhurried.push(cursor) === 1)
      this.#later(UNREAD_MS, () => this.#unhurried.splice(0));
  }

  #later(delayMs: number, cursors: () => Cursor[]): void {
    this.scheduler.clock.after(delayMs, () => this.#hurry(cursors()), { ref: false });
  }

  #hurry(cursors: Cursor[]): void {
    for (const cursor of cursors) this.#due.add(cursor);
    this.scheduler.soon(this.#write);
  }

  readonly #write = async (): Promise<void> => {
    const counts = this.#take();
    if (counts.size === 0) return;
    const writes = Array.from(counts, ([{ run, stored }, count]): EventsWrite => {
      const encoded = run.transcript.encoded(stored, count);
      return { type: "events", runId: run.plan.runId, after: stored, encoded };
    });
    let appended: Appended;
    try {
      appended = await this.scheduler.connection.appendEvents(writes);
    } catch (error) {
      if (Object(error).code === "closed") return;
      if (!this.#isFailing)
        this.scheduler.warn("storing events failed, and will be tried again", { error });
      this.#isFailing = true;
      this.#later(UNREAD_MS, () => [...counts.keys()]);
      return;
    }
    this.#isFailing = false;
    const locked: Cursor[] = [];
    for (const [cursor, count] of counts) {
      const log = appended.get(cursor.run.plan.runId);
      if (!log) continue; // Another process has sealed it.
      const isStored = log.stored >= cursor.stored + count;
      cursor.stored = Math.min(log.stored, cursor.run.transcript.length);
      if (isStored)
        void this.#awaitMore(cursor, { isUrgent: log.isRead || Boolean(cursor.isBehind) });
      else locked.push(cursor);
    }
    if (locked.length > 0) this.#later(LOCKED_MS, () => locked);
  };

  #take(): Map<Cursor, number> {
    const counts = new Map<Cursor, number>();
    let room = MOST_TEXT;
    for (const cursor of this.#due) {
      if (room <= 0 || counts.size === MOST_RUNS) break;
      this.#due.delete(cursor);
      if (this.#cursors.get(cursor.run) !== cursor) continue;
      const [count, length] = cursor.run.transcript.span(cursor.stored, room);
      counts.set(cursor, count);
      room -= length;
      cursor.isBehind = room <= 0;
    }
    if (this.#due.size > 0) this.scheduler.soon(this.#write);
    return counts;
  }
}
