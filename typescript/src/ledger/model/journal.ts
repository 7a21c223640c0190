/** A run's journal: what its later owners, and its key's later runs, must know of it (STORE-19). */

import { checkCount, checkId, checkObject } from "../../contract/checks.js";
import { ContractError } from "../../contract/errors.js";
import { checkJson, type Json } from "../../contract/json_value.js";
import { parseTime } from "../../contract/times.js";

export type EntryType =
  "options" | "deadline" | "remembered" | "tool" | "untold_tool" | "tool_released";

export type NewEntry = {
  number: number;
  type: EntryType;
  /** How many the run has by now. */
  events: number;
  /** As JSON. */
  value: string;
};

/** Its type may be one that this release does not know. */
export type Entry = {
  number: number;
  type: string;
  events: number;
  written_at: number;
  value: Json;
};
export type EntryDict = Omit<Entry, "written_at"> & { written_at: string };

export function entryToDict(entry: Entry): EntryDict {
  return { ...entry, written_at: new Date(entry.written_at).toISOString() };
}

export function readJournal(rows: unknown): Entry[] {
  if (!Array.isArray(rows)) throw new ContractError("not_a_list", "journal", rows);
  const entries = rows.map((row, at) => readEntry(`journal[${at}]`, row));
  const numbers = entries.map((each) => each.number);
  if (numbers.some((number, at) => number <= (numbers[at - 1] ?? 0))) {
    throw new ContractError("inconsistent_row", "journal", numbers, "entries with rising numbers");
  }
  return entries;
}

export function latest(journal: Entry[], type: EntryType): Entry | undefined {
  return journal.filter((each) => each.type === type).at(-1);
}

/** Those that were not released, each with the number of items that were remembered before. */
export function* callsBegun(journal: Entry[]): Generator<[Entry, number]> {
  const released = new Set(
    journal.filter((each) => each.type === "tool_released").map((each) => each.value),
  );
  let remembered = 0;
  for (const each of journal) {
    if (each.type === "remembered") remembered++;
    const isATool = each.type === "tool" || each.type === "untold_tool";
    if (isATool && !released.has(each.number)) yield [each, remembered];
  }
}

function readEntry(field: string, data: unknown): Entry {
  const row = checkObject(field, data);
  return {
    number: checkCount(`${field}.number`, row.number),
    type: checkId(`${field}.type`, row.type),
    events: checkCount(`${field}.events`, row.events, 0),
    written_at: parseTime(`${field}.written_at`, row.written_at).getTime(),
    value: checkJson(`${field}.value`, row.value ?? null),
  };
}
