/**
 * Stores the new events of all open runs, in one transaction for as many as fit.
 *
 * A run's events go at once while anyone may be reading them, and else within half a second.
 * What is left when the run ends goes ahead of its seal, through the writer.
 */

import type { Appended } from "../../ledger/ops/events.js";
import type { EventsWrite } from "../../ledger/ops/writes/events.js";
import { type OwnedRun, tokenOf } from "./owned.js";
import type { Scheduler } from "./scheduler.js";
import { type UsageWriter, usageWrite } from "./usage_writer.js";

// In one transaction, which a stop or another run's events may have to wait for.
export const MOST_TEXT = 500_000;
const MOST_RUNS = 250;
const UNREAD_MS = 500;
const LOCKED_MS = 20;
// A log is rewritten with its seal if it has so many rows, and fewer events in each than this.
const MANY_ROWS = 8;
const EVENTS_IN_A_SMALL_ROW = 50;

interface Cursor {
  readonly run: OwnedRun;
  stored: number;
  /** About how many they are in. */
  rows: number;
  /** How many the run's own commits have taken on. */
  ordered: number;
  /** Stored ahead of its commit, a tool's result could be shown and yet not remembered. */
  awaitsACommit?: boolean;
  /** Until the ledger has said that nobody reads the run. */
  isUrgent: boolean;
  /** Its last write could not take all that it had. */
  isBehind?: boolean;
}

export class EventWriter {
  readonly #cursors = new Map<OwnedRun, Cursor>();
  readonly #due = new Set<Cursor>();
  readonly #unhurried = new Set<Cursor>();
  #isFailing = false;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly usageWriter: UsageWriter,
  ) {}

  add(run: OwnedRun): void {
    const stored = run.transcript.length;
    const cursor = { run, stored, rows: stored, ordered: 0, isUrgent: true };
    this.#cursors.set(run, cursor);
    run.transcript.showOnlyStored(() => this.#unhurried.delete(cursor) && this.#hurry([cursor]));
    this.#awaitMore(cursor);
  }

  /** How many of its stored events would take much less room in full rows. */
  worthRewriting(run: OwnedRun): number {
    const { stored = 0, rows = 0 } = this.#cursors.get(run) ?? {};
    return rows >= MANY_ROWS && stored < rows * EVENTS_IN_A_SMALL_ROW ? stored : 0;
  }

  /** Tells how many of its events need no storing. */
  drop(run: OwnedRun): number {
    const stored = this.#cursors.get(run)?.stored ?? run.transcript.length;
    this.#cursors.delete(run);
    return stored;
  }

  /** The caller will store its events so far. Tells how many of them need no storing. */
  order(run: OwnedRun): number {
    const cursor = this.#cursors.get(run);
    if (!cursor) return run.transcript.length;
    const after = Math.max(cursor.stored, cursor.ordered);
    cursor.ordered = run.transcript.length;
    return after;
  }

  noteStored(run: OwnedRun, count: number): void {
    run.transcript.noteStored(count);
    const cursor = this.#cursors.get(run);
    if (!cursor) return;
    cursor.stored = Math.max(cursor.stored, count);
    cursor.rows++;
    this.#goOn(cursor);
  }

  /** A commit could not store those that it had taken on. */
  takeBack(run: OwnedRun): void {
    const cursor = this.#cursors.get(run);
    if (!cursor) return;
    cursor.ordered = 0;
    this.#goOn(cursor);
  }

  #goOn(cursor: Cursor): void {
    if (cursor.awaitsACommit) this.#hurry([cursor]);
    cursor.awaitsACommit = false;
  }

  #awaitMore(cursor: Cursor): void {
    const { transcript } = cursor.run;
    transcript.whenLonger(cursor.stored, () => {
      if (cursor.isUrgent || transcript.isRead) this.#hurry([cursor]);
      else if (this.#unhurried.add(cursor).size === 1)
        this.#later(UNREAD_MS, () => this.#takeUnhurried());
    });
  }

  #takeUnhurried(): Cursor[] {
    const cursors = [...this.#unhurried];
    this.#unhurried.clear();
    return cursors;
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
    const writes = Array.from(counts, ([{ run, stored }, count]) =>
      eventsWrite(run, stored, count),
    );
    const riders = this.usageWriter.take(Array.from(counts.keys(), ({ run }) => run));
    let appended: Appended;
    let reported: Set<string> | undefined;
    try {
      [appended, reported] = await this.scheduler.connection.appendEvents(
        writes,
        riders.map(usageWrite),
      );
    } catch (error) {
      if (Object(error).code === "closed") return;
      if (!this.#isFailing)
        this.scheduler.warn("storing events failed, and will be tried again", { error });
      this.#isFailing = true;
      this.#later(UNREAD_MS, () => [...counts.keys()]);
      return;
    } finally {
      for (const run of riders) if (!reported?.has(run.plan.runId)) this.usageWriter.note(run);
    }
    this.#isFailing = false;
    const locked: Cursor[] = [];
    for (const [cursor, count] of counts) {
      const log = appended.get(cursor.run.plan.runId);
      if (!log) continue; // Another process has sealed it, or has taken it.
      const isStored = log.stored >= cursor.stored + count;
      cursor.stored = Math.min(log.stored, cursor.run.transcript.length);
      cursor.run.transcript.noteStored(cursor.stored);
      cursor.isUrgent = log.isRead || Boolean(cursor.isBehind);
      cursor.rows += Number(isStored);
      if (isStored) this.#awaitMore(cursor);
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
      cursor.awaitsACommit = cursor.ordered > cursor.stored;
      if (cursor.awaitsACommit) continue;
      if (cursor.stored === cursor.run.transcript.length) {
        this.#awaitMore(cursor); // A commit has stored them.
        continue;
      }
      const [count, length] = cursor.run.transcript.span(cursor.stored, room);
      counts.set(cursor, count);
      room -= length;
      cursor.isBehind = room <= 0;
    }
    if (this.#due.size > 0) this.scheduler.soon(this.#write);
    return counts;
  }
}

export function eventsWrite(run: OwnedRun, after: number, count: number): EventsWrite {
  const encoded = run.transcript.encoded(after, count);
  return { type: "events", runId: run.plan.runId, after, encoded, token: tokenOf(run) };
}
