/** The handle of a run whose work is in this process. It follows a run that changes owners. */

import { newEvent, type RunEvent } from "../../contract/event.js";
import type { RunOutcome } from "../../contract/outcome.js";
import { UnrecordedOutcomeError } from "../errors.js";
import { type Reading, RunHandle, type StopFunction } from "../handle.js";
import type { Driver } from "./driver.js";

export class LocalHandle<Result> extends RunHandle<Result> {
  readonly #driver: Driver;

  constructor(driver: Driver, stop: StopFunction, isNew = false) {
    super(driver.plan.runId, driver.plan.key, stop, isNew);
    this.#driver = driver;
  }

  outcome(): Promise<RunOutcome<Result>> {
    const driver = this.#driver;
    return driver.outcome.catch((error): Promise<unknown> => {
      if (driver.isElsewhere) return this.#inTheLedger().outcome();
      if (!(error instanceof UnrecordedOutcomeError && driver.state.isSealed)) throw error;
      return driver.confirmedOutcome();
    }) as Promise<RunOutcome<Result>>;
  }

  protected async *readEvents(
    after: number,
    signal?: AbortSignal,
    untilDrained?: boolean,
  ): Reading<RunEvent<Result>> {
    const { transcript } = this.#driver;
    yield* transcript.events<Result>(after, signal);
    if (this.#driver.isElsewhere) {
      yield* this.#inTheLedger().events({
        after: Math.max(after, transcript.shown),
        signal,
        untilDrained,
      });
    } else {
      const outcome = await this.#driver.confirmedOutcome(signal);
      yield newEvent(transcript.shown + 1, "end", { outcome });
    }
  }

  protected async *readPieces(after: number, signal?: AbortSignal): Reading<string> {
    let seen = after;
    for await (const piece of this.#driver.transcript.pieces(after, signal)) {
      seen++;
      yield piece;
    }
    if (this.#driver.isElsewhere) yield* this.#inTheLedger().stream({ after: seen, signal });
  }

  #inTheLedger(): RunHandle<Result> {
    return this.#driver.needASession("handle").handleOf(this, (options) => this.stop(options));
  }
}
