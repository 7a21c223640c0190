/** Users' values that must be JSON: checked, so that they come back as they went in (EVENT-4). */

import { ContractError } from "./errors.js";
import { countCodePoints } from "./text.js";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

const MAX_DEPTH = 100;
export const MAX_VALUE = 1_000_000; // Code points of JSON, for one value that a user gives.

/**
 * The error's field is the path to the part at fault, such as `value.rows[2]`.
 * A property that is `undefined` is left out, as it is everywhere.
 */
export function checkJson(field: string, value: unknown, depth = 0): Json {
  const refuse = (why: string, where = field) =>
    new ContractError("not_json", where, value, `JSON, ${why}`);
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") {
    if (Number.isFinite(value)) return value;
    throw refuse("whose numbers are finite");
  }
  if (!(Array.isArray(value) || isPlain(value))) {
    const type = (typeof value === "object" && value.constructor?.name) || typeof value;
    throw refuse(`which a value of type ${type} is not`);
  }
  if (depth === MAX_DEPTH) throw refuse(`at most ${MAX_DEPTH} levels deep`, field.split(/[.[]/)[0]);
  if (Array.isArray(value)) {
    for (const [at, member] of value.entries()) checkJson(`${field}[${at}]`, member, depth + 1);
  } else {
    for (const [name, member] of Object.entries(value)) {
      if (member !== undefined) checkJson(`${field}.${name.slice(0, 60)}`, member, depth + 1);
    }
  }
  return value as Json;
}

/** Text, and nothing, are results of their own kinds. */
export function isJsonResult(result: unknown): boolean {
  if (result == null || typeof result === "string") return false;
  try {
    checkJson("result", result);
    return true;
  } catch {
    return false;
  }
}

export function readJson(field: string, text: unknown): Json {
  let value: unknown;
  try {
    value = JSON.parse(typeof text === "string" ? text : "");
  } catch {
    throw new ContractError("not_json", field, text, "the text of a JSON value");
  }
  return checkJson(field, value);
}

/** Also one from another realm, as a test runner's sandbox makes. */
function isPlain(value: unknown): value is object {
  if (typeof value !== "object") return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function checkSize(field: string, value: unknown): Json {
  if (countCodePoints(JSON.stringify(checkJson(field, value))) <= MAX_VALUE) return value as Json;
  throw new ContractError("too_large", field, value, `at most ${MAX_VALUE} code points of JSON`);
}

/** Its text, which later changes to the value cannot reach. */
export function optionalJson(field: string, value: unknown): string | undefined {
  return value == null ? undefined : JSON.stringify(checkSize(field, value));
}
