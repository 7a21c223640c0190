/** `RunHandle`: a run that goes on by itself, and that anyone may read, await or stop. */

import { brand } from "../contract/brand.js";
import { checkOptions } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import type { RunOutcome } from "../contract/outcome.js";
import type { Driver } from "./driver.js";
import type { Supervisor } from "./supervisor.js";

/** Leaving a stream does not stop the run. */
export class RunHandle {
  static {
    brand(RunHandle, "RunHandle");
  }

  readonly runId: string;
  readonly #driver: Driver;
  readonly #supervisor: Supervisor;

  constructor(driver: Driver, supervisor: Supervisor) {
    this.runId = driver.runId;
    this.#driver = driver;
    this.#supervisor = supervisor;
  }

  /** The pieces that were emitted, without the first `after`, and then each new one. */
  stream(options: { after?: number | undefined } = {}): AsyncGenerator<string, void, undefined> {
    const { after = 0 } = checkOptions(options, ["after"]);
    if (!Number.isSafeInteger(after) || after < 0) {
      throw new ContractError("not_a_count", "after", after, "a whole number of pieces to skip");
    }
    return this.#driver.transcript.read(after);
  }

  outcome(): Promise<RunOutcome> {
    return this.#driver.outcome;
  }

  /** Tells whether this stop became the run's terminal. */
  async stop(options: { detail?: string | undefined } = {}): Promise<boolean> {
    // Without a ledger, a later run may have taken the id.
    return this.#driver.state.phase !== "done" && this.#supervisor.stop(this.runId, options);
  }
}
