/** Checks on single values. Each returns its value or throws a ContractError. */

import { ContractError, unknownWord } from "./errors.js";
import { MAX_ID, storable } from "./text.js";

export function checkWord<Word extends string>(
  field: string,
  value: unknown,
  allowed: readonly Word[],
): Word {
  if (!allowed.includes(value as Word)) throw unknownWord(field, value, allowed);
  return value as Word;
}

export function checkObject(field: string, value: unknown): Record<string, unknown> {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new ContractError("not_an_object", field, value);
  }
  return value as Record<string, unknown>;
}

export function checkOptionalText(field: string, value: unknown): string | undefined {
  if (value == null) return undefined;
  if (typeof value !== "string") throw new ContractError("not_text", field, value);
  return value;
}

export function checkNumber(field: string, value: unknown): number {
  if (!Number.isFinite(value)) throw new ContractError("not_a_number", field, value);
  return value as number;
}

export function checkDuration(field: string, value: unknown): number {
  if (!(Number.isFinite(value) && (value as number) > 0)) {
    throw new ContractError("invalid_duration", field, value);
  }
  return value as number;
}

export function checkCount(field: string, value: unknown, least = 1, most = 2 ** 31 - 1): number {
  if (typeof value === "number" && Number.isInteger(value) && least <= value && value <= most)
    return value;
  throw new ContractError("invalid_count", field, value, `a whole number from ${least} to ${most}`);
}

export function isId(value: unknown): value is string {
  return typeof value === "string" && value !== "" && storable(value, MAX_ID) === value;
}

export function checkId(field: string, value: unknown): string {
  if (!isId(value)) throw new ContractError("invalid_id", field, value);
  return value;
}

export function checkOptionalId(field: string, value: unknown): string | undefined {
  return value == null ? undefined : checkId(field, value);
}

export function checkBoolean(field: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw new ContractError("not_a_boolean", field, value);
  return value;
}

/** A spelling from the other SDK, such as `timeout` or `read_only`, must not pass in silence. */
export function checkOptions<Options extends object>(options: Options, known: string[]): Options {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    const expected = `an object with ${known.join(", ")}`;
    throw new ContractError("not_an_object", "options", options, expected);
  }
  for (const name in options) checkWord("option", name, known);
  return options;
}
