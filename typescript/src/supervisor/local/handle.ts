/** The handle of a run whose work is in this process. */

import { newEvent, type RunEvent } from "../../contract/event.js";
import type { RunOutcome } from "../../contract/outcome.js";
import { UnrecordedOutcomeError } from "../errors.js";
import { type Reading, RunHandle, type StopOptions, type Stopper } from "../handle.js";
import type { Driver } from "./driver.js";

export class LocalHandle<Result> extends RunHandle<Result> {
  readonly #driver: Driver;
  readonly #supervisor: Stopper;

  constructor(driver: Driver, supervisor: Stopper, isNew = false) {
    super(driver.plan.runId, isNew);
    this.#driver = driver;
    this.#supervisor = supervisor;
  }

  outcome(): Promise<RunOutcome<Result>> {
    return this.#driver.outcome as Promise<RunOutcome<Result>>;
  }

  async stop(options: StopOptions = {}): Promise<boolean> {
    // Without a ledger, a later run may have taken the id.
    return this.#driver.state.phase !== "done" && this.#supervisor.stop(this.runId, options);
  }

  protected async *readEvents(after: number, signal?: AbortSignal): Reading<RunEvent<Result>> {
    const { transcript } = this.#driver;
    yield* transcript.events<Result>(after, signal);
    const outcome = await this.#driver.outcome.catch((error) => {
      if (error instanceof UnrecordedOutcomeError) return error.outcome;
      throw error;
    });
    yield newEvent(transcript.length + 1, "end", { outcome });
  }

  protected readPieces(after: number, signal?: AbortSignal): Reading<string> {
    return this.#driver.transcript.pieces(after, signal);
  }
}
