/** A run's tags: a few names and values by which its runs can be found (MEMORY-2). */

import { checkObject } from "../../contract/checks.js";
import { ContractError } from "../../contract/errors.js";
import { compareCodePoints, isWithin, storable } from "../../contract/text.js";

const MAX_TAGS = 16;
const MAX_NAME = 64;
const MAX_VALUE = 256;

export type Tags = Readonly<Record<string, string>>;

export const NO_TAGS: Tags = Object.freeze({});

/** The tags as every store can hold them, ordered by name. */
export function checkTags(given: unknown): Tags {
  if (given == null) return NO_TAGS;
  const tags = given instanceof Map ? [...given] : Object.entries(checkObject("tags", given));
  if (tags.length > MAX_TAGS) throw invalid(tags.length, `at most ${MAX_TAGS} tags`);
  const stored = tags.map(([name, value]) => {
    // JavaScript would move a name of digits to the front, and exports would differ.
    if (!(typeof name === "string" && /\D/.test(name) && isWithin(name, MAX_NAME))) {
      throw invalid(name, `a name of 1 to ${MAX_NAME} code points, not all of them digits`);
    }
    if (!(typeof value === "string" && isWithin(value, MAX_VALUE))) {
      throw invalid(value, `text of at most ${MAX_VALUE} code points as a tag's value`);
    }
    return [storable(name), storable(value)] as const;
  });
  stored.sort((a, b) => compareCodePoints(a[0], b[0]) || compareCodePoints(a[1], b[1]));
  return Object.freeze(Object.fromEntries(stored));
}

function invalid(value: unknown, expected: string): ContractError {
  return new ContractError("invalid_tags", "tags", value, expected);
}
