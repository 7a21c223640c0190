/** `Turn`: one run of a key, as that key's history has it (HISTORY rules). */

import { outputOf, type RunEvent } from "../../contract/event.js";
import type { Json } from "../../contract/json_value.js";
import type { RunOutcome } from "../../contract/outcome.js";
import { type Entry, latest } from "./journal.js";

export const MAX_ITEM = 16_000_000; // Code points of JSON, for one item that a run remembers.

export class Turn {
  declare readonly runId: string;
  declare readonly input: Json;
  declare readonly resumes: string | null;
  declare readonly remembered: Json[];
  /** Once the run is sealed. */
  declare readonly outcome: RunOutcome | null;
  /** The calls that have begun, each `after` so many of the items had been remembered. */
  declare readonly begun: { id: string; after: number }[];
  /** What a stop or a time limit left on the screen, and unremembered. */
  declare readonly cutOffText: string | null;
  /** The runs that it took out of the history, if they led to tools. */
  declare readonly replaced: Turn[];
  /** Only from `Supervisor.history`. */
  declare readonly events: RunEvent<Json>[];

  constructor(fields: Turn) {
    Object.freeze(Object.assign(this, fields));
  }
}

/** Those that stand, and have had an event since the run last remembered something. */
export function unfinishedMessages(journal: Entry[], events: RunEvent<Json>[]): number[] {
  const later = new Set(
    sinceRemembered(journal, events).flatMap((each) => ("message" in each && each.message) || []),
  );
  for (const each of events) if (each.type === "retract") later.delete(each.message);
  return [...later].sort((a, b) => a - b);
}

export function unrememberedText(journal: Entry[], events: RunEvent<Json>[]): string | undefined {
  const later = sinceRemembered(journal, events).map(Object);
  return outputOf(later.map(({ type, message, text }) => [type, message, text]));
}

function sinceRemembered(journal: Entry[], events: RunEvent<Json>[]): RunEvent<Json>[] {
  const since = latest(journal, "remembered")?.events ?? 0;
  return events.filter((each) => each.number > since);
}
