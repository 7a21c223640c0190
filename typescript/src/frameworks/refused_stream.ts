/** Tells when a provider turns down only the stream, for which `follow` asked and not the user. */

import { complaintIn } from "../contract/complaint.js";
import { messageOf } from "../contract/thrown.js";

// No provider has a code for this, but each names the stream, its options or the right to it.
const A_STREAM = /(?<!up|down)stream|include_usage/i;

export function refusesAStream(error: unknown): boolean {
  const { status = 0 } = complaintIn(error);
  return status === 422 || ([400, 403, 501].includes(status) && A_STREAM.test(messageOf(error)));
}
