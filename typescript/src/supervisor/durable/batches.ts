/**
 * The writes that wait for the ledger, and the order in which they go into transactions.
 *
 * Each key, and each run without one, has a queue whose writes keep their order. Queues with a stop
 * go first, then those with a signal or a seal, and last those that have only starts.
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
  readonly queueName: string;
  readonly textLength?: number;
  /** They go into one transaction, even if that is full. */
  readonly needsTheNext?: boolean;
  /** A try of it got no answer, and may have landed. */
  isInDoubt: boolean;
  /** What to send now, if it is still wanted. */
  nextWrite(now: number): Write | undefined;
  succeed(written: Written, askedAt: number): boolean;
  fail(error: Error): boolean;
}

export interface WriteQueue {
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
  readonly #queues = new Map<string, WriteQueue>();
  readonly #ready = [new Set<WriteQueue>(), new Set<WriteQueue>(), new Set<WriteQueue>()] as const;
  readonly #resting = new Set<WriteQueue>();

  get isEmpty(): boolean {
    return this.#queues.size === 0;
  }

  get hasReady(): boolean {
    return this.#ready.some((queues) => queues.size > 0);
  }

  get hasResting(): boolean {
    return this.#resting.size > 0;
  }

  owed(): Request[] {
    return [...this.#queues.values()].flatMap((queue) => queue.taken.concat(queue.waiting));
  }

  add(request: Request): void {
    const [name, urgency] = [request.queueName, URGENCY[request.kind]];
    const queue = this.#queues.get(name) ?? {
      name,
      urgency,
      waiting: [],
      taken: [],
      leftBehind: 0,
    };
    this.#queues.set(name, queue);
    queue.waiting.push(request);
    if (urgency < queue.urgency) {
      this.#ready[queue.urgency].delete(queue);
      queue.urgency = urgency;
    }
    if (queue.taken.length === 0) this.#makeReady(queue);
  }

  /** The queues of one transaction, each with the requests that it has `taken`. */
  take(): WriteQueue[] {
    const queues = [];
    let [writes, text, keys] = [0, 0, 0];
    const isFull = () => writes >= MAX_WRITES || text >= MAX_TEXT;
    for (const ready of this.#ready) {
      for (const queue of ready) {
        if (isFull() || keys >= MAX_KEYS) return queues;
        ready.delete(queue);
        queues.push(queue);
        const kinds: Kind[] = [];
        for (const { kind, textLength = 0 } of queue.waiting) {
          // A transaction must apply them in their order, and a stop's answer is its own.
          const last = kinds.at(-1);
          if (last && (kind === "stop" || URGENCY[kind] < URGENCY[last])) break;
          if (isFull() && !queue.waiting[kinds.length - 1]?.needsTheNext) break;
          kinds.push(kind);
          [writes, text] = [writes + 1, text + textLength];
        }
        queue.taken = queue.waiting.splice(0, kinds.length);
        queue.leftBehind = queue.waiting.length;
        if (kinds.some((kind) => kind !== "signal")) keys++;
      }
    }
    return queues;
  }

  takeThoseBehind(queue: WriteQueue): Request[] {
    const behind = queue.waiting.splice(0, queue.leftBehind);
    queue.leftBehind = 0;
    return behind;
  }

  /** What is `kept` stays first in its queue, which rests unless it has had a new request. */
  done(queue: WriteQueue, kept: Request[]): void {
    const rests = kept.length > 0 && queue.waiting.length === queue.leftBehind;
    [queue.taken, queue.lockedSince] = [[], undefined];
    if (kept.length > 0) queue.waiting = kept.concat(queue.waiting);
    if (queue.waiting.length === 0) this.#queues.delete(queue.name);
    else if (rests) this.#resting.add(queue);
    else this.#ready[queue.urgency].add(queue);
  }

  /** Else as many as fit one transaction, which is enough to see if the ledger is back. */
  wake({ everyQueue }: { everyQueue: boolean }): void {
    let room = everyQueue ? Infinity : MAX_KEYS;
    for (const queue of this.#resting) {
      if (room-- === 0) return;
      this.#makeReady(queue);
    }
  }

  #makeReady(queue: WriteQueue): void {
    this.#resting.delete(queue);
    this.#ready[queue.urgency].add(queue);
  }
}
