/** Asks the ledger the same question each tick, and sooner when there is news. */

import { NEW_EVENTS } from "../../ledger/model/event_pages.js";
import type { News } from "../../ledger/stores/store.js";
import type { Cancel } from "../runtime/clock.js";
import type { Scheduler } from "./scheduler.js";

const PAGE = 2000;

/** Goes round a changing set of ids a page at a time, so that no look grows with their number. */
export class Sweep {
  #left: string[] = [];

  constructor(private readonly ids: ReadonlyMap<string, unknown>) {}

  get isUnderWay(): boolean {
    return this.#left.length > 0;
  }

  /** A page that fails comes again. */
  async page(look: (ids: string[]) => Promise<unknown>): Promise<void> {
    if (this.ids.size <= PAGE || !this.isUnderWay) this.#left = [...this.ids.keys()];
    await look(this.#left.slice(-PAGE).filter((id) => this.ids.has(id)));
    this.#left.splice(-PAGE);
  }
}

interface Question {
  what: string;
  /**
   * It gets the ids that the news named, or null for a look of its own choice. It tells whether it
   * has more to look at. Where news has names, that can wait for the next tick.
   */
  ask(named: Set<string> | null): Promise<boolean>;
  caresFor(name: string): boolean;
  goesFirst?: boolean;
  /** News without names may come all the time. A rest of this many times a look's length follows. */
  restFactor?: number;
}

export class Poll {
  #isActive = false;
  #wantsAll = false;
  #isFailing = false;
  #named = new Set<string>();
  #restedAt = -Infinity;
  #cancelTimer: Cancel | undefined;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly question: Question,
  ) {}

  setActive(isActive: boolean): void {
    if (isActive === this.#isActive) return;
    [this.#isActive, this.#wantsAll, this.#restedAt] = [isActive, false, -Infinity];
    if (isActive) this.scheduler.connection.subscribe(this.#hear);
    else this.scheduler.connection.unsubscribe(this.#hear);
    this.#setTimer(this.scheduler.timing.tick);
  }

  hurry(names: News = null): void {
    if (names === null) this.#wantsAll = true;
    else for (const name of names) this.#named.add(name);
    this.scheduler.soon(this.#perform, { first: this.question.goesFirst });
  }

  readonly #hear = (news: News): void => {
    const ours = news?.filter(this.question.caresFor) ?? null;
    if (ours?.length !== 0) this.hurry(ours?.includes(NEW_EVENTS) ? null : ours);
  };

  readonly #perform = async (): Promise<void> => {
    const { clock, connection, timing, warn } = this.scheduler;
    let wantsAll = this.#wantsAll;
    const [named, began] = [this.#named, clock.now()];
    [this.#wantsAll, this.#named] = [false, new Set()];
    if (wantsAll && began < this.#restedAt) {
      wantsAll = false;
      this.#setTimer(this.#restedAt - began);
    }
    if (!(this.#isActive && (wantsAll || named.size > 0))) return;
    let hasMore = false;
    try {
      if (named.size > 0) await this.question.ask(named);
      hasMore = wantsAll && (await this.question.ask(null));
      this.#isFailing = false;
    } catch (error) {
      // Once for an outage, not once a tick.
      if (!this.#isFailing)
        warn(`${this.question.what} failed, and will be tried again each tick`, { error });
      this.#isFailing = true;
    }
    if (wantsAll) {
      const rest = Math.min((this.question.restFactor ?? 4) * (clock.now() - began), timing.tick);
      this.#restedAt = clock.now() + rest;
      this.#setTimer(hasMore && !connection.namesItsNews ? rest : timing.tick);
    }
  };

  #setTimer(delayMs: number): void {
    this.#cancelTimer?.();
    this.#cancelTimer = this.#isActive
      ? this.scheduler.clock.after(delayMs, this.#tick)
      : undefined;
  }

  readonly #tick = (): void => {
    this.#restedAt = -Infinity;
    this.hurry();
  };
}
