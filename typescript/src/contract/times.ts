/** Instants, to the millisecond, and their RFC 3339 form (RESOLVE-8, RESOLVE-9). */

import { ContractError } from "./errors.js";

// On the calendar's first and last day, an offset could name an instant that has no UTC form.
const RFC_3339 = new RegExp(
  "^(?!0000|(?:0001-01-01|9999-12-31)T.*[+-])" +
    String.raw`(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)$`,
);

export function checkTime(field: string, value: unknown): Date {
  if (!(value instanceof Date) || Number.isNaN(value.getTime())) {
    throw new ContractError("invalid_time", field, value);
  }
  return value;
}

export function parseTime(field: string, value: unknown): Date {
  const match = typeof value === "string" && RFC_3339.exec(value);
  if (match) {
    const [, local, fraction = "", offset] = match;
    const at = new Date(`${local}.${fraction.padEnd(3, "0").slice(0, 3)}${offset}`);
    // Date rolls 30 February and 24:00 over to a later day, where we must refuse them.
    if (at.toJSON() && new Date(`${local}Z`).toJSON() === `${local}.000Z`) return at;
  }
  throw new ContractError("invalid_time", field, value);
}
