/**
 * Reads other processes' runs from the ledger, in one query for all who wait for more events.
 * A reader asks for its next page only when it has used up the last, so a slow one holds up nobody.
 */

import type { RunEvent } from "../../contract/event.js";
import { deleted } from "../../ledger/errors.js";
import { eventsOf, NEW_EVENTS, type Page, type Position } from "../../ledger/model/event_pages.js";
import type { IdAndKey, Pages } from "../../ledger/ops/events.js";
import { DrainingError } from "../errors.js";
import type { Reading } from "../handle.js";
import { unlessAborted } from "../runtime/hooks.js";
import { Poll, Sweep } from "./poll.js";
import type { Scheduler } from "./scheduler.js";

type Answer = [Page | Error, round: number];
type Reader = ((answer: Answer) => void) & { untilDrained?: boolean | undefined };

export class EventReaders {
  /** By run, and then by position. */
  readonly #wanted = new Map<string, Map<number, Set<Reader>>>();
  readonly #sweep = new Sweep(this.#wanted);
  readonly #poll: Poll;
  /** How many looks at all runs have begun. */
  #round = 0;
  #hasDrained = false;

  constructor(private readonly scheduler: Scheduler) {
    this.#poll = new Poll(scheduler, {
      what: "a look for events",
      ask: (named) => this.#look(named),
      caresFor: (name) => name === NEW_EVENTS || this.#wanted.has(name),
      restFactor: 1,
    });
  }

  noteDrain(): void {
    this.#hasDrained = true;
    this.#poll.hurry();
  }

  async *read<Result>(
    { runId, key }: IdAndKey,
    after: number,
    signal?: AbortSignal,
    untilDrained?: boolean,
  ): Reading<RunEvent<Result>> {
    let [seen, caughtUpIn]: [number, number | undefined] = [after, undefined];
    while (true) {
      const [page, round]: Answer = await this.#nextPage(
        runId,
        seen,
        caughtUpIn,
        signal,
        untilDrained,
      );
      if (page instanceof Error) throw page;
      if (page.key !== key) throw deleted(runId);
      if (page.end) return yield page.end as RunEvent<Result>;
      for (const event of eventsOf(page)) yield event as RunEvent<Result>;
      [seen, caughtUpIn] = [page.lastNumber, page.hasMore ? undefined : round];
    }
  }

  #nextPage(
    runId: string,
    after: number,
    caughtUpIn?: number,
    signal?: AbortSignal,
    untilDrained?: boolean,
  ) {
    return unlessAborted<Answer>(signal, (reader: Reader) => {
      reader.untilDrained = untilDrained;
      const ofRun = this.#wanted.get(runId) ?? new Map<number, Set<Reader>>();
      const readers = (ofRun.get(after) ?? new Set()).add(reader);
      this.#wanted.set(runId, ofRun.set(after, readers));
      this.#poll.setActive(true);
      if (caughtUpIn === undefined) this.#poll.hurry([runId]);
      else if (caughtUpIn < this.#round) this.#poll.hurry(); // It has missed a look.
      return () => readers.delete(reader) && readers.size === 0 && this.#take({ runId, after });
    });
  }

  async #look(named: Set<string> | null): Promise<boolean> {
    if (named) await this.#lookAt([...named]);
    else {
      // Only here, since a reader between two pages must not reset the tick.
      this.#poll.setActive(this.#wanted.size > 0);
      this.#round++;
      await this.#sweep.page((runIds) => this.#lookAt(runIds));
    }
    return this.#sweep.isUnderWay;
  }

  async #lookAt(runIds: string[]): Promise<void> {
    const asked = runIds.flatMap((runId) =>
      Array.from(this.#wanted.get(runId)?.keys() ?? [], (after) => ({ runId, after })),
    );
    if (asked.length === 0) return;
    const { connection } = this.scheduler;
    const [pages, toAttend] = await connection
      .readEvents(asked)
      .catch((error): [Pages, string[]] => {
        if (error.code === "closed")
          return [new Map(asked.map((position) => [position, error])), []];
        this.#tellOfTheDrain(asked);
        throw error;
      });
    for (const [position, page] of pages) {
      for (const reader of this.#take(position)) reader([page, this.#round]);
    }
    this.#tellOfTheDrain(asked);
    await connection.attend(toAttend);
  }

  /** Those that are still waiting have had all that there is. */
  #tellOfTheDrain(asked: Position[]): void {
    for (const position of this.#hasDrained ? asked : []) {
      const readers = this.#wanted.get(position.runId)?.get(position.after) ?? new Set();
      for (const reader of readers) {
        if (reader.untilDrained && readers.delete(reader))
          reader([new DrainingError(), this.#round]);
      }
      if (readers.size === 0) this.#take(position);
    }
  }

  #take({ runId, after }: Position): Iterable<Reader> {
    const ofRun = this.#wanted.get(runId);
    const readers = ofRun?.get(after) ?? [];
    if (ofRun?.delete(after) && ofRun.size === 0) this.#wanted.delete(runId);
    return readers;
  }
}
