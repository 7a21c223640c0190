/**
 * What an `Agent` throws when it is not asked for an outcome.
 *
 * The names are chosen so that `RunOutcome.fromException` reads them rightly in an enclosing run: a
 * stop stays a stop, and an inner run's budget is not the outer one's.
 */

import { brand } from "../contract/brand.js";
import type { RunOutcome } from "../contract/outcome.js";

/** A signal ended the run. `outcome` has its reason and its partial output. */
export class AgentRunError extends Error {
  static {
    brand(AgentRunError, "AgentRunError");
  }

  override readonly name: string = "AgentRunError";

  constructor(
    readonly outcome: RunOutcome,
    options?: { cause?: unknown },
  ) {
    super(outcome.error ?? `the run ended as ${outcome.reason}`, options);
  }
}

/** The run spent its budget. */
export class AgentTimeoutError extends AgentRunError {
  static {
    brand(AgentTimeoutError, "AgentTimeoutError");
  }

  override readonly name = "AgentTimeoutError";
}

/** The run was stopped or superseded. */
export class AgentCancelledError extends AgentRunError {
  static {
    brand(AgentCancelledError, "AgentCancelledError");
  }

  override readonly name = "AgentCancelledError";
}

/** The supervisor is draining. */
export class AgentShutdownError extends AgentRunError {
  static {
    brand(AgentShutdownError, "AgentShutdownError");
  }

  override readonly name = "AgentShutdownError";
}

const ERROR_OF_REASON: Record<string, typeof AgentRunError> = {
  hard_timeout: AgentTimeoutError,
  cancelled: AgentCancelledError,
  aborted: AgentShutdownError,
};

export function errorFor(outcome: RunOutcome, options?: { cause?: unknown }): AgentRunError {
  return new (ERROR_OF_REASON[outcome.reason] ?? AgentRunError)(outcome, options);
}
