/** The handle of a run whose work is in this process. */

import type { RunOutcome } from "../../contract/outcome.js";
import { RunHandle, type StopOptions } from "../handle.js";
import type { Driver } from "./driver.js";

type Stopper = { stop(runId: string, options: StopOptions): Promise<boolean> };

export class LocalHandle extends RunHandle {
  readonly #driver: Driver;
  readonly #supervisor: Stopper;

  constructor(driver: Driver, supervisor: Stopper) {
    super(driver.plan.runId);
    this.#driver = driver;
    this.#supervisor = supervisor;
  }

  outcome(): Promise<RunOutcome> {
    return this.#driver.outcome;
  }

  async stop(options: StopOptions = {}): Promise<boolean> {
    // Without a ledger, a later run may have taken the id.
    return this.#driver.state.phase !== "done" && this.#supervisor.stop(this.runId, options);
  }

  protected read(after: number): AsyncGenerator<string, void, undefined> {
    return this.#driver.transcript.read(after);
  }
}
