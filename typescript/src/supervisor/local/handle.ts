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

  async outcome(): Promise<RunOutcome<Result>> {
    const driver = this.#driver;
    const answer = await driver.outcome.catch((error: unknown) => error);
    if (driver.isElsewhere) return this.#inTheLedger().outcome();
    const isConfirmedSince = answer instanceof UnrecordedOutcomeError && driver.state.isSealed;
    const outcome = isConfirmedSince ? driver.confirmedOutcome() : driver.outcome;
    return outcome as Promise<RunOutcome<Result>>;
  }

  protected async *readEvents(
    after: number,
    signal?: AbortSignal,
    untilDrained?: boolean,
  ): Reading<RunEvent<Result>> {
    const driver = this.#driver;
    yield* driver.transcript.events<Result>(after, signal);
    const outcome = driver.isElsewhere ? undefined : await driver.confirmedOutcome(signal);
    const { shown } = driver.transcript;
    if (outcome && !driver.endsInTheLedger) yield newEvent(shown + 1, "end", { outcome });
    else yield* this.#inTheLedger().events({ after: Math.max(after, shown), signal, untilDrained });
  }

  protected async *readPieces(after: number, signal?: AbortSignal): Reading<string> {
    let seen = after;
    for await (const piece of this.#driver.transcript.pieces(after, signal)) {
      seen++;
      yield piece;
    }
    if (this.#driver.isElsewhere || this.#driver.endsInTheLedger) {
      yield* this.#inTheLedger().stream({ after: seen, signal });
    }
  }

  #inTheLedger(): RunHandle<Result> {
    return this.#driver.needASession("handle").handleOf(this, (options) => this.stop(options));
  }
}
