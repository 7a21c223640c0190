/** Tells a failure of a provider's own tool, which frameworks pass on as any other output. */

import { accountOf, type Json } from "../reply/chunks.js";

export function failureIn(output: Json): string | undefined {
  const isMarked = output?.is_error === true || output?.status === "failed";
  if (!(isMarked || output?.error || String(output?.type).endsWith("_error"))) return undefined;
  return accountOf(output.error || output) || output.errorCode || "the tool failed";
}
