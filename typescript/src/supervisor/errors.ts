/** The supervisor's errors. */

import { brand } from "../contract/brand.js";
import { checkDuration, checkOptions } from "../contract/checks.js";
import type { RunOutcome } from "../contract/outcome.js";
import type { RunTerminal } from "../contract/terminal.js";
import { quote } from "../contract/text.js";
import { checkRetryAfter } from "../contract/thrown.js";

/** The `reason` of `run.signal`. It has the name by which other code knows an abort. */
export class RunInterruptedError extends Error {
  static {
    brand(RunInterruptedError, "RunInterruptedError");
  }

  override readonly name = "AbortError";
  /** The signal that ended the run. */
  readonly terminal: RunTerminal | undefined;

  constructor(message?: string, options?: { cause?: unknown; terminal?: RunTerminal }) {
    super(message, options);
    this.terminal = options?.terminal;
  }
}

/** The run has another owner now. Its handles follow it, so only a trace ever sees this. */
export class RunMovedError extends Error {
  override readonly name = "RunMovedError";
  readonly code = "moved";
}

/** `submit` found the supervisor shutting down, and stored nothing. */
export class DrainingError extends Error {
  static {
    brand(DrainingError, "DrainingError");
  }

  override readonly name = "DrainingError";
  readonly code = "draining";

  constructor() {
    super("the supervisor is draining, and takes no new runs");
  }
}

/** Throw it in `send` to have the delivery wait, without spending an attempt. */
export class RetryLaterError extends Error {
  static {
    brand(RetryLaterError, "RetryLaterError");
  }

  override readonly name = "RetryLaterError";
  readonly afterMs: number;

  constructor(options: { afterMs: number }) {
    super("it was told to wait");
    const { afterMs } = checkOptions(options, ["afterMs"]);
    this.afterMs = checkRetryAfter(afterMs, "after") ?? checkDuration("after", afterMs);
  }
}

export function interruptionBy(terminal: RunTerminal): RunInterruptedError {
  const message = `the run was stopped by ${terminal.kind}/${terminal.source}`;
  return new RunInterruptedError(message, { terminal });
}

/** The run ended, but the ledger did not confirm it. `outcome` is what this process knows. */
export class UnrecordedOutcomeError extends Error {
  static {
    brand(UnrecordedOutcomeError, "UnrecordedOutcomeError");
  }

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

/** It has the name that `AbortSignal.timeout` gives its own. */
export function timeoutError(message: string): Error {
  return Object.assign(new Error(message), { name: "TimeoutError" });
}
