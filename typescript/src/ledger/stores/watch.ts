/**
 * Tells subscribers of writes from elsewhere, on a connection of its own.
 * News only hurries a supervisor, which also asks each tick. So an error here costs nothing but time.
 */

import { setTimeout as sleep } from "node:timers/promises";
import type { News, Store } from "./store.js";

const LINGER_MS = 5000; // So that one run after another does not mean one connection after another.
const RETRY_MS = 500;

export type Tell = (news: News) => void;

export class Watch {
  readonly #subscribers = new Set<Tell>();
  #wantedAt = 0;
  #source: Store | undefined;
  #isOver = false;

  constructor(private readonly store: Store) {}

  subscribe(tell: Tell): void {
    this.#subscribers.add(tell);
    if (!(this.#source || this.#isOver)) void this.#serve(this.store.another());
  }

  unsubscribe(tell: Tell): void {
    this.#subscribers.delete(tell);
    this.#wantedAt = performance.now();
  }

  async close(): Promise<void> {
    this.#isOver = true;
    await this.#source?.close();
  }

  async #serve(source: Store): Promise<void> {
    this.#source = source;
    while (
      !this.#isOver &&
      (this.#subscribers.size > 0 || performance.now() < this.#wantedAt + LINGER_MS)
    ) {
      const news = await source.awaitNews().catch(() => sleep<News>(RETRY_MS, [], { ref: false }));
      if (news === undefined) this.#isOver = true;
      else if (news?.length !== 0) for (const tell of this.#subscribers) tell(news);
    }
    this.#source = undefined;
    await source.close();
  }
}
