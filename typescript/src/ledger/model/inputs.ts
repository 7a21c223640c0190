/** How many inputs may wait for their answer on one key (TURN-13). */

import { ContractError } from "../../contract/errors.js";

export const MAX_COUNT = 100_000;
export const MAX_SIZE = 32_000_000; // Code points of JSON.

export function tooManyInputs(key: string | undefined): ContractError {
  const limits = `${MAX_COUNT} waiting inputs, of ${MAX_SIZE} code points together`;
  return new ContractError("too_many_inputs", "key", key, `a key with at most ${limits}`);
}
