/** One ending from a set of observations, whatever order they come in (RESOLVE rules). */

import { brand } from "./brand.js";
import { checkObject } from "./checks.js";
import { mergeRunTerminal } from "./merge.js";
import { checkTerminal, isSticky, RunTerminal, STRENGTH, type TerminalDict } from "./terminal.js";
import { compareCodePoints } from "./text.js";
import { checkTime, parseTime } from "./times.js";

const SOURCE_ORDER = ["external", "superseded", "run_budget", "provider", "idle", "completion"];

export type ObservationDict = TerminalDict & { at: string | null };

/** A terminal, and when it was seen, if anybody noted it. */
export class Observation {
  static {
    brand(Observation, "Observation");
  }

  readonly terminal: RunTerminal;
  readonly at: Date | undefined;

  constructor(fields: { terminal: RunTerminal; at?: Date | null | undefined });
  constructor(terminal: RunTerminal, at?: Date | null);
  constructor(first: unknown, second?: unknown) {
    const { terminal = first, at = second } = Object(first);
    this.terminal = checkTerminal(terminal);
    this.at = at == null ? undefined : new Date(checkTime("at", at));
    Object.freeze(this);
  }

  static fromDict(data: unknown): Observation {
    const { at } = checkObject("observation", data);
    return new Observation(RunTerminal.fromDict(data), at == null ? null : parseTime("at", at));
  }

  toDict(): ObservationDict {
    return { ...this.terminal.toDict(), at: this.at?.toISOString() ?? null };
  }

  toJSON(): ObservationDict {
    return this.toDict();
  }

  static from_dict = Observation.fromDict;

  to_dict(): ObservationDict {
    return this.toDict();
  }
}

/** Sort the observations, then merge them. Gives `null` when there are none. */
export function resolve(
  observations: Iterable<RunTerminal | { terminal: RunTerminal; at?: Date | undefined }>,
): RunTerminal | null {
  return Array.from(observations, (item) => new Observation(item as Observation))
    .sort(compare)
    .map((observation) => observation.terminal)
    .reduce<RunTerminal | null>(mergeRunTerminal, null);
}

function compare(left: Observation, right: Observation): number {
  const [a, b] = [left.terminal, right.terminal];
  return (
    absentLast(left.at, right.at, (x, y) => x.getTime() - y.getTime()) ||
    Number(isSticky(b)) - Number(isSticky(a)) ||
    STRENGTH[b.kind] - STRENGTH[a.kind] ||
    SOURCE_ORDER.indexOf(a.source) - SOURCE_ORDER.indexOf(b.source) ||
    absentLast(a.detail, b.detail, compareCodePoints)
  );
}

function absentLast<T>(a: T | undefined, b: T | undefined, order: (a: T, b: T) => number): number {
  if (a !== undefined && b !== undefined) return order(a, b);
  return Number(a === undefined) - Number(b === undefined);
}
