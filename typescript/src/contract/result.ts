/** What work returns, as the JSON that other processes and clients are given (EVENT-8). */

import { ContractError } from "./errors.js";
import { checkJson, type Json, readJson } from "./json_value.js";
import { messageOf } from "./thrown.js";

/** A copy, in which an instance of a class is what its `toJSON` gives, or else its own fields. */
export function asJsonResult(result: unknown): Json {
  let text: string;
  try {
    text = JSON.stringify(result, refuseWhatWouldBeLost);
  } catch (error) {
    if (error instanceof ContractError) throw error;
    const expected = `JSON, which it cannot be written as (${messageOf(error)})`;
    throw new ContractError("not_json", "result", result, expected);
  }
  return readJson("result", text);
}

/** `JSON.stringify` would write a Map or private fields as `{}`, and NaN or its date as null. */
function refuseWhatWouldBeLost(
  this: Record<string, unknown>,
  key: string,
  value: unknown,
): unknown {
  if (value === null && this[key] instanceof Date) return checkJson("result", this[key]);
  const isAnObject = Object.prototype.toString.call(value) === "[object Object]";
  const hasFields = isAnObject && Object.keys(value as object).length > 0;
  const isWalked = hasFields || Array.isArray(value) || value === undefined;
  return isWalked ? value : checkJson("result", value);
}
