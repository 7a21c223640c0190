/**
 * The writes that wait for the ledger, and the order in which they go into transactions.
 *
 * Each key, and each run without one, has a lane whose writes keep their order. Lanes with a stop go
 * first, then those with a signal or a seal, and last those that have only starts.
 */

import type { Write } from "../../ledger/ops/writes/commit.js";
import type { Written } from "../../ledger/ops/writes/write.js";

type Kind = "signal" | "start" | "stop";

const URGENCY = { stop: 0, signal: 1, start: 2 } as const; // Also the order within a transaction.
const MAX_WRITES = 256;
const MAX_TEXT = 2_000_000;
// Each takes a lock. PostgreSQL's default allows 64 for each connection, and we hold two or more.
export const MAX_KEYS = 128;

/** A write that is wanted. `succeed` and `fail` tell whether it must be sent again. */
export interface Request {
  readonly kind: Kind;
  readonly lane: string;
  readonly textLength?: number;
  /** A try of it got no answer, and may have landed. */
  isInDoubt: boolean;
  /** What to send now, if it is still wanted. */
  word(now: number): Write | undefined;
  succeed(written: Written, askedAt: number): boolean;
  fail(error: Error): boolean;
}

export interface Lane {
  readonly name: string;
  urgency: 0 | 1 | 2;
  waiting: Request[];
  /** Nothing more is taken until they are done. */
  taken: Request[];
  /** How many were already waiting when those were taken. */
  leftBehind: number;
  lockedSince?: number | undefined;
}

export class Batches {
  readonly #lanes = new Map<string, Lane>();
  readonly #ready = [new Set<Lane>(), new Set<Lane>(), new Set<Lane>()] as const;
  readonly #resting = new Set<Lane>();

  get isEmpty(): boolean {
    return this.#lanes.size === 0;
  }

  get hasReady(): boolean {
    return this.#ready.some((lanes) => lanes.size > 0);
  }

  get hasResting(): boolean {
    return this.#resting.size > 0;
  }

  owed(): Request[] {
    return [...this.#lanes.values()].flatMap((lane) => lane.taken.concat(lane.waiting));
  }

  add(request: Request): void {
    const [name, urgency] = [request.lane, URGENCY[request.kind]];
    const lane = this.#lanes.get(name) ?? { name, urgency, waiting: [], taken: [], leftBehind: 0 };
    this.#lanes.set(name, lane);
    lane.waiting.push(request);
    if (urgency < lane.urgency) {
      this.#ready[lane.urgency].delete(lane);
      lane.urgency = urgency;
    }
    if (lane.taken.length === 0) this.#makeReady(lane);
  }

  /** The lanes of one transaction, each with the requests that it has `taken`. */
  take(): Lane[] {
    const lanes = [];
    let [writes, text, keys] = [0, 0, 0];
    const isFull = () => writes >= MAX_WRITES || text >= MAX_TEXT;
    for (const ready of this.#ready) {
      for (const lane of ready) {
        if (isFull() || keys >= MAX_KEYS) return lanes;
        ready.delete(lane);
        lanes.push(lane);
        const kinds: Kind[] = [];
        for (const { kind, textLength = 0 } of lane.waiting) {
          // A transaction must apply them in their order, and a stop's answer is its own.
          const last = kinds.at(-1);
          if (isFull() || (last && (kind === "stop" || URGENCY[kind] < URGENCY[last]))) break;
          kinds.push(kind);
          [writes, text] = [writes + 1, text + textLength];
        }
        lane.taken = lane.waiting.splice(0, kinds.length);
        lane.leftBehind = lane.waiting.length;
        if (kinds.some((kind) => kind !== "signal")) keys++;
      }
    }
    return lanes;
  }

  takeThoseBehind(lane: Lane): Request[] {
    const behind = lane.waiting.splice(0, lane.leftBehind);
    lane.leftBehind = 0;
    return behind;
  }

  /** What is `kept` stays first in its lane, which rests unless it has had a new request. */
  done(lane: Lane, kept: Request[]): void {
    const rests = kept.length > 0 && lane.waiting.length === lane.leftBehind;
    [lane.taken, lane.lockedSince] = [[], undefined];
    if (kept.length > 0) lane.waiting = kept.concat(lane.waiting);
    if (lane.waiting.length === 0) this.#lanes.delete(lane.name);
    else (rests ? this.#resting : this.#ready[lane.urgency]).add(lane);
  }

  /** Else as many as fit one transaction, which is enough to see if the ledger is back. */
  wake({ everyLane }: { everyLane: boolean }): void {
    let room = everyLane ? Infinity : MAX_KEYS;
    for (const lane of this.#resting) {
      if (room-- === 0) return;
      this.#makeReady(lane);
    }
  }

  #makeReady(lane: Lane): void {
    this.#resting.delete(lane);
    this.#ready[lane.urgency].add(lane);
  }
}
