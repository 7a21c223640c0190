/** The error for a reply that is no success, and how others' errors become it (ERROR rules). */

import { brand } from "../contract/brand.js";
import { codeOfStatus, complaintIn, withCauses } from "../contract/complaint.js";
import { redactError } from "../contract/text.js";
import {
  type FailureOptions,
  isFromAProvider,
  messageOf,
  namesOf,
  RunFailedError,
} from "../contract/thrown.js";

/** A code for each of a framework's errors, by its `name` or that of its class. */
export type Codes = Readonly<Record<string, string>>;

const FRAMEWORKS_OWN = ["step_limit", "guardrail"];

/** The provider failed, or did not prove success. `status` is its HTTP status, if any. */
export class ProviderError extends RunFailedError {
  static {
    brand(ProviderError, "ProviderError");
  }

  override readonly name = "ProviderError";

  constructor(
    message: string,
    readonly status?: number,
    options: FailureOptions = {},
  ) {
    super(redactError(message), { ...options, code: options.code ?? codeOfStatus(status) });
  }
}

/** What the error carries comes before `code`. */
export function providerError(error: unknown, message: string, code?: string): ProviderError {
  const { status, code: carried, retryAfterMs } = complaintIn(error);
  const cause = error instanceof Error && { cause: error };
  return new ProviderError(message, status, { code: carried ?? code, retryAfterMs, ...cause });
}

/** An error that is neither the provider's nor the framework's stays as it is. */
export function translate(thrown: unknown, codes: Codes, isProviders = false): unknown {
  if (thrown instanceof RunFailedError) return thrown;
  const name = namesOf(thrown).find((each) => Object.hasOwn(codes, each));
  const [code, message] = [name && codes[name], messageOf(thrown)];
  if (code && FRAMEWORKS_OWN.includes(code)) {
    return new RunFailedError(message, { code, cause: thrown });
  }
  if (!(code || isProviders || isFromAProvider(thrown))) return thrown;
  // "Connection error" says little, and the client and its HTTP library each wrap the reason.
  const reason = messageOf(withCauses(thrown).slice(0, 3).at(-1));
  const isNews = !message.includes(reason) && complaintIn(thrown).code === undefined;
  return providerError(thrown, isNews ? `${message} (${reason})` : message, code);
}
