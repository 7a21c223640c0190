/** The supervisor's errors. */

import type { RunOutcome } from "../contract/outcome.js";
import { quote } from "../contract/text.js";

/** The `reason` of `run.signal`. It has the name by which other code knows an abort. */
export class RunInterruptedError extends Error {
  override readonly name = "AbortError";
}

/** The run ended, but the ledger did not confirm it. `outcome` is what this process knows. */
export class UnrecordedOutcomeError extends Error {
  override readonly name = "UnrecordedOutcomeError";
  readonly code = "unrecorded";

  constructor(
    readonly runId: string,
    readonly outcome: RunOutcome,
    cause: Error,
  ) {
    const ended = `run ${quote(runId)} ended as ${outcome.reason}`;
    super(`${ended}, but the ledger did not confirm it: ${cause.message}`, { cause });
  }
}
