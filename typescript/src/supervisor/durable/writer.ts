/**
 * Group commit: whatever writes are waiting go into one transaction, and each gets its answer.
 *
 * A transaction waits only briefly for a lock. If it then fails, its queues are tried again in
 * halves, between new writes, until the queue that is at fault waits alone. A queue whose requests
 * must outlast a failure rests for a tick.
 */

import type { Write } from "../../ledger/ops/writes/commit.js";
import type { Answer } from "../../ledger/ops/writes/write.js";
import { dispatch } from "../runtime/dispatch.js";
import { Batches, MAX_KEYS, type Request, type WriteQueue } from "./batches.js";
import type { Scheduler } from "./scheduler.js";

const FIRST_LOCK_MS = 100;
const AGAIN_LOCK_MS = 10;

interface Batch {
  queues: WriteQueue[];
  askedAt: number;
  answers: Map<Request, Answer | undefined>;
}

export class Writer {
  /** When the ledger last answered a write. */
  answeredAt = -Infinity;
  readonly #batches = new Batches();
  readonly #suspects: WriteQueue[][] = [];
  readonly #idleWaiters: (() => void)[] = [];
  #unreported: Batch | undefined;
  #isFailing = false;
  #willWake = false;

  constructor(private readonly scheduler: Scheduler) {}

  add(request: Request): void {
    this.#batches.add(request);
    this.scheduler.soon(this.#writeNew);
  }

  /** Until no write is owed. */
  async idle(): Promise<void> {
    if (!this.#batches.isEmpty) await new Promise<void>((end) => this.#idleWaiters.push(end));
  }

  owed(): Request[] {
    return this.#batches.owed();
  }

  readonly #writeNew = () => this.#commit(this.#batches.take(), FIRST_LOCK_MS);

  /** If one gets through, a lock on the whole table may have gone, so the rest go together. */
  readonly #writeSuspects = async () => {
    const suspects = this.#suspects;
    await this.#commit(suspects.shift() ?? [], AGAIN_LOCK_MS);
    while (!this.#isFailing && suspects.length > 1) {
      const both = suspects.slice(0, 2).flat();
      if (both.length > MAX_KEYS) break;
      suspects.splice(0, 2, both);
    }
  };

  async #commit(taken: WriteQueue[], forALockMs: number): Promise<void> {
    const { clock, connection } = this.scheduler;
    const [askedAt, writes] = [clock.now(), new Map<Request, Write>()];
    for (const request of taken.flatMap((queue) => queue.taken)) {
      const write = request.nextWrite(askedAt);
      if (write) writes.set(request, write);
    }
    let [queues, given]: [WriteQueue[], Answer[]] = [taken, []];
    try {
      if (writes.size > 0) {
        const sent = connection.commit([...writes.values()], forALockMs);
        const meanwhile = this.#unreported && connection.gather().then(this.#reportAnswers);
        [given] = await Promise.all([sent, meanwhile]);
        [this.answeredAt, this.#isFailing] = [clock.now(), false];
      }
    } catch (error) {
      [queues, this.#isFailing] = [this.#tryAgain(taken, Object(error).code, askedAt), true];
      given = Array(writes.size).fill(error);
    }
    const answers = new Map(Array.from(writes.keys(), (request, at) => [request, given[at]]));
    this.#reportAnswers();
    this.#unreported = { queues, askedAt, answers };
    // Answers set much work going, while the server would stand idle. So under load, the next
    // transaction is sent first.
    if (connection.isAServer && this.#batches.hasReady) this.scheduler.soon(this.#writeNew);
    else this.#reportAnswers();
  }

  readonly #reportAnswers = (): void => {
    const batch = this.#unreported;
    if (!batch) return;
    this.#unreported = undefined;
    dispatch(() => {
      for (const queue of batch.queues) this.#batches.done(queue, this.#tell(queue, batch));
      if (this.#batches.hasReady) this.scheduler.soon(this.#writeNew);
      if (this.#suspects.length > 0) this.scheduler.soon(this.#writeSuspects);
      this.#wakeLater();
    });
    if (this.#batches.isEmpty) for (const end of this.#idleWaiters.splice(0)) end();
  };

  /** Gives the requests that must be sent again. */
  #tell(queue: WriteQueue, { answers, askedAt }: Batch): Request[] {
    let fault: Error | undefined;
    const kept = queue.taken.filter((request) => {
      const answer = answers.get(request);
      if (!(answer instanceof Error)) return answer && request.succeed(answer, askedAt);
      const isInDoubt = Boolean(Object(answer).isInDoubt);
      request.isInDoubt ||= isInDoubt;
      if (!request.fail(answer)) return false;
      fault = isInDoubt ? undefined : answer;
      return true;
    });
    // Those behind cannot overtake what is kept, so they share its fate.
    const behind = fault ? this.#batches.takeThoseBehind(queue) : [];
    return kept.concat(behind.filter((request) => request.fail(fault as Error)));
  }

  #wakeLater(): void {
    if (this.#willWake || !this.#batches.hasResting) return;
    this.#willWake = true;
    const wake = () => {
      this.#willWake = false;
      this.#batches.wake({ everyQueue: !this.#isFailing });
      this.scheduler.soon(this.#writeNew);
    };
    this.scheduler.clock.after(this.scheduler.timing.tick, wake, { ref: false });
  }

  /** Gives the queues that have failed. */
  #tryAgain(queues: WriteQueue[], code: string, askedAt: number): WriteQueue[] {
    const { clock, connection } = this.scheduler;
    const mayBeOneQueue =
      code === "locked"
        ? connection.isAServer
        : ["store_error", "corrupt", undefined].includes(code);
    if (code === "locked") for (const queue of queues) queue.lockedSince ??= askedAt;
    if (mayBeOneQueue && queues.length > 1) {
      this.#suspects.push(queues.slice(0, queues.length >> 1), queues.slice(queues.length >> 1));
      return [];
    }
    if (code !== "locked") return queues;
    const tooLongAgo = clock.now() - connection.lockTimeoutMs;
    const waiting = queues.filter(({ lockedSince = 0 }) => lockedSince > tooLongAgo);
    if (waiting.length > 0) {
      clock.after(connection.isAServer ? FIRST_LOCK_MS : 0, () => {
        this.#suspects.push(waiting);
        this.scheduler.soon(this.#writeSuspects);
      });
    }
    return queues.filter((queue) => !waiting.includes(queue));
  }
}
