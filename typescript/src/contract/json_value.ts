/** Users' values that must be JSON: checked, so that they come back as they went in (EVENT-4). */

import { ContractError } from "./errors.js";
import { countCodePoints } from "./text.js";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/**
 * The type itself, with `never` for each part that cannot be JSON, such as a `Date`.
 * Unlike `Json`, it takes interfaces, and leaves what is `unknown` to the check at run time.
 */
export type AsJson<Value> = unknown extends Value
  ? Value
  : Value extends Json | undefined
    ? Value
    : Value extends bigint | symbol | ((...given: never) => unknown)
      ? never
      : { [Key in keyof Value]: AsJson<Value[Key]> };

const MAX_DEPTH = 100;
export const MAX_VALUE = 1_000_000; // Code points of JSON, for one value that a user gives.
export const MAX_INPUT = 16_000_000; // For a run's input, which may hold photos.
const FIRST_WITH_AN_EXPONENT = 1e21; // A smaller number is written in full, and Python reads an int.
const EXACT = "a number that every language reads exactly (write a long id as text)";

/**
 * The error's field is the path to the part at fault, such as `value.rows[2]`.
 * A property that is `undefined` is left out, as it is everywhere.
 */
export function checkJson(field: string, value: unknown, depth = 0): Json {
  return check(field, value, depth, true);
}

/** A value that a ledger already has is kept, whatever its size and its numbers. */
export function checkStored(field: string, value: unknown): Json {
  return check(field, value, 0, false);
}

function check(field: string, value: unknown, depth: number, isNew: boolean): Json {
  const refuse = (why: string, where = field) =>
    new ContractError("not_json", where, value, `JSON, ${why}`);
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") {
    if (!Number.isFinite(value)) throw refuse("whose numbers are finite");
    if (isNew && !isPortable(value)) throw new ContractError("not_json", field, value, EXACT);
    return value;
  }
  if (!(Array.isArray(value) || isPlain(value))) {
    const type = (typeof value === "object" && value.constructor?.name) || typeof value;
    throw refuse(`which a value of type ${type} is not`);
  }
  if (depth === MAX_DEPTH) throw refuse(`at most ${MAX_DEPTH} levels deep`, field.split(/[.[]/)[0]);
  if (Array.isArray(value)) {
    for (const [at, member] of value.entries()) check(`${field}[${at}]`, member, depth + 1, isNew);
  } else {
    for (const [name, member] of Object.entries(value)) {
      if (member !== undefined) check(`${field}.${name.slice(0, 60)}`, member, depth + 1, isNew);
    }
  }
  return value as Json;
}

/** Whether both SDKs read it as the same number, whichever of them wrote it (EVENT-9). */
export function isPortable(number: number): boolean {
  const size = Math.abs(number);
  if (size <= Number.MAX_SAFE_INTEGER || size >= FIRST_WITH_AN_EXPONENT) return true;
  return Number(size.toPrecision(15)) === size && String(BigInt(size)) === String(size);
}

/** Equality as JSON has it: 0 is -0, and keys have no order. */
export function sameJson(left: unknown, right: unknown): boolean {
  if (!(left && right && typeof left === "object" && typeof right === "object")) {
    return left === right;
  }
  const membersOf = (value: object) => Object.entries(value).filter(([, v]) => v !== undefined);
  const [members, others] = [membersOf(left), new Map(membersOf(right))];
  return (
    Array.isArray(left) === Array.isArray(right) &&
    members.length === others.size &&
    members.every(([name, member]) => sameJson(member, others.get(name)))
  );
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

/** For text that was stored. Like `parseJson`, it refuses what it would have to round. */
export function readJson(field: string, text: unknown): Json {
  const value = checkJsonText(field, text);
  refuseToRound(field, text as string);
  return value;
}

/** The value that it gives may have been rounded. */
export function checkJsonText(field: string, text: unknown): Json {
  let value: unknown;
  try {
    value = JSON.parse(typeof text === "string" ? text : "");
  } catch {
    throw new ContractError("not_json", field, text, "the text of a JSON value");
  }
  return checkStored(field, value);
}

/** `JSON.parse`, but it refuses a whole number whose digits it would change. */
export function parseJson(field: string, text: string): ReturnType<typeof JSON.parse> {
  const value = JSON.parse(text);
  refuseToRound(field, text);
  return value;
}

/** The whole numbers in this JSON that `JSON.parse` would round, as they are written. */
export function roundedIn(text: string): string[] {
  if (!/\d{16}/.test(text)) return [];
  const withoutStrings = text.replace(/\\./g, "").replace(/"[^"]*"/g, "");
  const long = withoutStrings.match(/(?<![\d.])\d{16,}(?![\d.eE])/g) ?? [];
  return long.filter((digits) => String(Number(digits)) !== digits);
}

function refuseToRound(field: string, text: string): void {
  const [digits] = roundedIn(text);
  const expected = "a number that JavaScript reads exactly (Python can read this one)";
  if (digits) throw new ContractError("not_json", field, digits, expected);
}

/** Also one from another realm, as a test runner's sandbox makes. */
function isPlain(value: unknown): value is object {
  if (typeof value !== "object") return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function checkSize(field: string, value: unknown, limit = MAX_VALUE): Json {
  if (countCodePoints(JSON.stringify(checkJson(field, value))) <= limit) return value as Json;
  throw new ContractError("too_large", field, value, `at most ${limit} code points of JSON`);
}

/** Its text, which later changes to the value cannot reach. */
export function optionalJson(field: string, value: unknown, limit = MAX_VALUE): string | undefined {
  return value == null ? undefined : JSON.stringify(checkSize(field, value, limit));
}
