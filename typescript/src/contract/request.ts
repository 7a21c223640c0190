/** What a paused run asks of a person or of its client (TURN-8). */

import { checkId, checkObject, checkOptionalId, checkOptionalText } from "./checks.js";
import { ContractError } from "./errors.js";
import { checkSize, checkStored, type Json } from "./json_value.js";

/** It is stored data, so its keys are the same in both SDKs. It may have others of your own. */
export interface InputRequest {
  id: string;
  tool_call_id?: string | null | undefined;
  message?: string | null | undefined;
  [key: string]: Json | undefined;
}

const stored = new WeakSet<object>();

/** Copies of them. A later request takes the place of an earlier one with its id. */
export function checkRequests(given: unknown): readonly InputRequest[] {
  return copiesOf(given, stored.has(given as object) ? checkStored : checkSize);
}

/** Those of a ledger or an export, which `checkRequests` then takes as they are. */
export function storedRequests(given: unknown): readonly InputRequest[] {
  const copies = copiesOf(given, checkStored);
  stored.add(copies);
  return copies;
}

function copiesOf(given: unknown, check: typeof checkSize): readonly InputRequest[] {
  if (!Array.isArray(given)) throw new ContractError("not_a_list", "requests", given);
  const copies: InputRequest[] = JSON.parse(JSON.stringify(check("requests", given)));
  for (const [at, each] of copies.entries()) {
    const request = checkObject(`requests[${at}]`, each);
    checkId(`requests[${at}].id`, request.id);
    checkOptionalId(`requests[${at}].tool_call_id`, request.tool_call_id);
    checkOptionalText(`requests[${at}].message`, request.message);
  }
  return [...new Map(copies.map((each) => [each.id, each])).values()];
}

export function requestsText(requests: readonly InputRequest[]): string | undefined {
  return requests.length > 0 ? JSON.stringify(requests) : undefined;
}

/** Beside the answers to requests: why a call was denied, or failed, by id. */
export const REASONS = "reasons";

export function reasonFor(request: InputRequest, reasons: unknown): string | undefined {
  const reason = Object(reasons)[request.id];
  return typeof reason === "string" ? reason : undefined;
}

export function isForTheClient(request: InputRequest): boolean {
  return request.kind === "client_tool";
}
