/** Lists and counts the runs that filters select (LEDGER-11, QUERY rules). */

import { checkCount } from "../../contract/checks.js";
import { ContractError } from "../../contract/errors.js";
import {
  collapse,
  type RunStatus,
  RunTerminal,
  type TerminalSource,
} from "../../contract/terminal.js";
import { compareCodePoints, storable } from "../../contract/text.js";
import { TOKEN_COLUMNS } from "../../contract/usage.js";
import { storeFailure } from "../errors.js";
import type { RunRecord } from "../model/record.js";
import { type Ask, type Bindings, type Row, rowsOf } from "../stores/store.js";
import { type FilterParameters, wayIn } from "./filters.js";
import { toOutcome, toRecord, toRecordWith } from "./rows.js";

export type Counts = [RunStatus | null, TerminalSource | null, number][];
export type Group = (typeof GROUPS)[number] | `tag:${string}`;
export type SummaryRow<Given extends Group = Group> = { [By in Group]?: string | null } & {
  runs: number;
  median_ms: number | null;
  p95_ms: number | null;
} & (Given extends (typeof GROUPS_OF_OPERATORS)[number] ? Sums : Partial<Sums>);
type Sums = Record<(typeof TOKEN_COLUMNS)[number], number>;

const PAGE = 2000;
const WHOLE = Number.MAX_SAFE_INTEGER;
const MAX_LIMIT = 2 ** 31 - 1; // A larger number, such as Infinity, means no limit.
const MAX_GROUPS = 3;
const PERIODS = ["minute", "hour", "day"] as const;
const GROUPS_OF_OPERATORS = ["ending", "detail", "owner", "model", ...PERIODS] as const;
const GROUPS = ["status", "source", "reason", "code", ...GROUPS_OF_OPERATORS] as const;
const FIGURES = ["runs", "median_ms", "p95_ms"];
const SORTED_ANEW = ["by_key", "by_open_key", "by_lease", "by_due"]; // One page serves these best.
const WIDE = ["by_scan", "by_time"]; // The others keep to their index, even under stale statistics.

export async function listRuns(
  ask: Ask,
  filters: FilterParameters,
  given: unknown,
  withOutcomes: boolean,
): Promise<RunRecord[]> {
  const limit = checkLimit(given);
  const [way, parameters] = wayIn(filters);
  const pageSize = SORTED_ANEW.includes(way) ? WHOLE : PAGE;
  const records: RunRecord[] = [];
  for (let cursor = {}; records.length < limit; ) {
    const size = Math.min(pageSize, limit - records.length);
    const page = await rowsOf(ask, "read", `page(${way})`, {
      ...parameters,
      ...cursor,
      limit: size,
      with_outcomes: Number(withOutcomes),
    });
    for (const row of page)
      records.push(withOutcomes ? toRecordWith(toOutcome(row), row) : toRecord(row));
    if (page.length < size) break;
    cursor = { until: records.at(-1)?.createdAt.getTime(), until_id: records.at(-1)?.runId };
  }
  return records.reverse();
}

export async function countRuns(
  place: string,
  ask: Ask,
  filters: FilterParameters,
): Promise<Counts> {
  const rows = await scan(ask, "counts", filters);
  try {
    return rows.map(({ kind, source, runs }) => {
      const terminal = kind === null ? null : RunTerminal.fromDict({ kind, source });
      return [terminal && collapse(terminal), terminal?.source ?? null, runs as number];
    });
  } catch (error) {
    throw storeFailure(place, "corrupt", (error as Error).message);
  }
}

export async function summarize(
  ask: Ask,
  filters: FilterParameters,
  by: Group | readonly Group[],
): Promise<SummaryRow[]> {
  const names = [by].flat();
  if (names.length > MAX_GROUPS) {
    throw new ContractError("unknown_by", "by", names.length, `at most ${MAX_GROUPS} groups`);
  }
  const groups: Bindings = { splits: Number(names.includes("model")) };
  for (const [at, name] of names.entries()) {
    const tag = typeof name === "string" && name.startsWith("tag:") && name.slice(4);
    if (!(tag || GROUPS.some((each) => each === name))) {
      throw new ContractError("unknown_by", "by", name, `${GROUPS.join(", ")} or tag:NAME`);
    }
    groups[`by${at + 1}`] = tag ? "tag" : name;
    groups[`by${at + 1}_tag`] = storable(tag || "");
  }
  const rows = await scan(ask, "summary", filters, groups);
  for (const [at, name] of names.entries()) {
    if (!PERIODS.some((each) => each === name)) continue;
    for (const row of rows) row[`by${at + 1}`] = new Date(Number(row[`by${at + 1}`])).toISOString();
  }
  // A program from before there were tokens still gets the keys that it knows, and no others.
  const hasTokens =
    GROUPS_OF_OPERATORS.some((name) => names.includes(name)) ||
    rows.some((row) => TOKEN_COLUMNS.some((kind) => row[kind]));
  const figures = hasTokens ? [...FIGURES, ...TOKEN_COLUMNS] : FIGURES;
  return rows
    .sort(mostFirst)
    .map((row) =>
      Object.fromEntries([
        ...names.map((name, at) => [name, row[`by${at + 1}`]]),
        ...figures.map((figure) => [figure, row[figure]]),
      ]),
    );
}

export async function owedSince(ask: Ask): Promise<Date | null> {
  const [row] = await rowsOf(ask, "read", "owed_since");
  return row?.sealed_at == null ? null : new Date(row.sealed_at);
}

function checkLimit(limit: unknown): number {
  const isUnlimited = limit == null || (typeof limit === "number" && limit > MAX_LIMIT);
  return isUnlimited ? WHOLE : checkCount("limit", limit, 0, MAX_LIMIT);
}

function mostFirst(a: Row, b: Row): number {
  const order = (by: string) =>
    Number(b[by] === null) - Number(a[by] === null) ||
    compareCodePoints(String(a[by]), String(b[by]));
  return (b.runs as number) - (a.runs as number) || order("by1") || order("by2") || order("by3");
}

function scan(ask: Ask, template: string, filters: FilterParameters, others: Bindings = {}) {
  const [way, parameters] = wayIn(filters, "by_scan");
  const mode = WIDE.includes(way) ? "scan" : "read";
  return rowsOf(ask, mode, `${template}(${way})`, { ...parameters, ...others });
}
