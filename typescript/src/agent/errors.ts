/**
 * What an `Agent` throws when it is not asked for an outcome.
 *
 * The names are chosen so that `RunOutcome.fromException` reads them rightly in an enclosing run: a
 * stop stays a stop, and an inner run's budget is not the outer one's.
 */

import type { RunOutcome } from "../contract/outcome.js";
import { redactError } from "../contract/text.js";
import { RunFailedError } from "../contract/thrown.js";

/** The provider failed, or did not prove success. `status` is its HTTP status, if any. */
export class ProviderError extends RunFailedError {
  override readonly name = "ProviderError";

  constructor(
    message: string,
    readonly status?: number,
    code = codeOfStatus(status),
  ) {
    super(redactError(message), { code });
  }
}

function codeOfStatus(status = 0): string {
  if (status === 429) return "rate_limited";
  return status >= 400 && status < 500 && status !== 408 ? "bad_request" : "provider_error";
}

/** A signal ended the run. `outcome` has its reason and its partial output. */
export class AgentRunError extends Error {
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
  override readonly name = "AgentTimeoutError";
}

/** The run was stopped or superseded. */
export class AgentCancelledError extends AgentRunError {
  override readonly name = "AgentCancelledError";
}

/** The supervisor is draining. */
export class AgentShutdownError extends AgentRunError {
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
