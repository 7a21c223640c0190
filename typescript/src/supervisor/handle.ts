/** `RunHandle`: a run that goes on by itself, and that anyone may read, await or stop. */

import { brand } from "../contract/brand.js";
import { checkOptions } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import type { RunOutcome } from "../contract/outcome.js";

export type StopOptions = { detail?: string | undefined };

/** Leaving a stream does not stop the run. */
export abstract class RunHandle {
  static {
    brand(RunHandle, "RunHandle");
  }

  constructor(readonly runId: string) {}

  /** The pieces that were emitted, without the first `after`, and then each new one. */
  stream(options: { after?: number | undefined } = {}): AsyncGenerator<string, void, undefined> {
    const { after = 0 } = checkOptions(options, ["after"]);
    if (!Number.isSafeInteger(after) || after < 0) {
      throw new ContractError("not_a_count", "after", after, "a whole number of pieces to skip");
    }
    return this.read(after);
  }

  abstract outcome(): Promise<RunOutcome>;

  /** Tells whether this stop became the run's terminal. */
  abstract stop(options?: StopOptions): Promise<boolean>;

  protected abstract read(after: number): AsyncGenerator<string, void, undefined>;
}
