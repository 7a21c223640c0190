/** The handle of a run whose work is in this process. */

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
    return driver.outcome.catch((error) => {
      if (!(error instanceof UnrecordedOutcomeError && driver.state.isSealed)) throw error;
      return driver.confirmedOutcome();
    }) as Promise<RunOutcome<Result>>;
  }

  protected async *readEvents(after: number, signal?: AbortSignal): Reading<RunEvent<Result>> {
    const { transcript } = this.#driver;
    yield* transcript.events<Result>(after, signal);
    const outcome = await this.#driver.confirmedOutcome(signal);
    yield newEvent(transcript.length + 1, "end", { outcome });
  }

  protected readPieces(after: number, signal?: AbortSignal): Reading<string> {
    return this.#driver.transcript.pieces(after, signal);
  }
}
