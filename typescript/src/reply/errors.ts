/** The error for a reply that is no success. */

import { brand } from "../contract/brand.js";
import { redactError } from "../contract/text.js";
import { codeOfStatus, RunFailedError } from "../contract/thrown.js";

/** The provider failed, or did not prove success. `status` is its HTTP status, if any. */
export class ProviderError extends RunFailedError {
  static {
    brand(ProviderError, "ProviderError");
  }

  override readonly name = "ProviderError";

  constructor(
    message: string,
    readonly status?: number,
    options: { code?: string | undefined; cause?: unknown } = {},
  ) {
    super(redactError(message), { ...options, code: options.code ?? codeOfStatus(status) });
  }
}
