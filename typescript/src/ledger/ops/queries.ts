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
import { COUNT_COLUMNS } from "../../contract/usage.js";
import { storeFailure } from "../errors.js";
import type { RunRecord } from "../model/record.js";
import { type Ask, type Bindings, type Row, rowsOf } from "../stores/store.js";
import { type FilterParameters, selection, selectionOfTokens } from "./filters.js";
import { toOutcome, toRecordWith } from "./rows.js";

export type Counts = [RunStatus | null, TerminalSource | null, number][];
export type Group = (typeof GROUPS)[number] | `tag:${string}`;
export type SummaryRow = { [By in Group]?: string | null } & Sums & {
    runs: number;
    median_ms: number | null;
    p95_ms: number | null;
  };
type Sums = Record<(typeof COUNT_COLUMNS)[number] | "unmeasured", number>;

const WHOLE = Number.MAX_SAFE_INTEGER;
const MAX_LIMIT = 2 ** 31 - 1; // A larger number, such as Infinity, means no limit.
const MAX_GROUPS = 3;
const PERIODS = ["minute", "hour", "day"] as const;
const GROUPS = [
  ...(["status", "source", "reason", "code", "ending", "detail", "owner", "model"] as const),
  ...PERIODS,
] as const;
const SUMS = [...COUNT_COLUMNS, "unmeasured"];
const NO_FIGURES = {
  runs: 0,
  median_ms: null,
  p95_ms: null,
  ...Object.fromEntries(SUMS.map((name) => [name, 0])),
};

export async function listRuns(
  ask: Ask,
  filters: FilterParameters,
  given: unknown,
  withOutcomes: boolean,
): Promise<RunRecord[]> {
  const parameters = selection(filters);
  const withoutTheTag = parameters.filters.replace(/ if_tag$/, "");
  const block = withoutTheTag === parameters.filters ? "newest" : "newest_with_a_tag";
  const rows = await rowsOf(ask, "scan", block, {
    ...parameters,
    filters: withoutTheTag,
    view: withOutcomes ? "as_outcomes" : "as_records",
    limit: checkLimit(given),
  });
  return rows.map((row) => toRecordWith(withOutcomes ? toOutcome(row) : null, row));
}

export async function countRuns(
  place: string,
  ask: Ask,
  filters: FilterParameters,
): Promise<Counts> {
  const rows = await rowsOf(ask, "scan", "counts", selection(filters));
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
  const groups: Bindings = { by_model: Number(names.includes("model")) };
  const inherited: Bindings = {};
  for (let place = 1; place <= MAX_GROUPS; place++) {
    Object.assign(groups, { [`by${place}`]: "by_nothing", [`tag_${place}`]: "" });
  }
  for (const [at, name] of names.entries()) {
    const tag = typeof name === "string" && name.startsWith("tag:") && name.slice(4);
    if (!(tag || GROUPS.some((each) => each === name))) {
      throw new ContractError("unknown_by", "by", name, `${GROUPS.join(", ")} or tag:NAME`);
    }
    groups[`by${at + 1}`] = tag ? `by_tag_${at + 1}` : `by_${name}`;
    groups[`tag_${at + 1}`] = storable(tag || "");
    if (tag) inherited[`by${at + 1}`] = `by_nearest_tag_${at + 1}`;
  }
  const answers = await ask("scan", [
    ["summary", { ...selection(filters), ...groups }],
    ["tokens", { ...selectionOfTokens(filters), ...groups, ...inherited }],
  ]);
  const rows = mergeGroups(names, answers("summary"), answers("tokens"));
  for (const [at, name] of names.entries()) {
    if (!PERIODS.some((each) => each === name)) continue;
    for (const row of rows) row[`by${at + 1}`] = new Date(Number(row[`by${at + 1}`])).toISOString();
  }
  return rows
    .sort(mostFirst)
    .map((row) =>
      Object.fromEntries([
        ...names.map((name, at) => [name, row[`by${at + 1}`]]),
        ...Object.keys(NO_FIGURES).map((figure) => [figure, row[figure]]),
      ]),
    );
}

export async function owedSince(ask: Ask): Promise<Date | null> {
  const [row] = await rowsOf(ask, "read", "owed_since");
  return row?.sealed_at == null ? null : new Date(row.sealed_at);
}

function mergeGroups(names: Group[], runs: Row[], tokens: Row[]): Row[] {
  const keyOf = (row: Row, but?: Group) =>
    JSON.stringify(names.map((name, at) => name !== but && row[`by${at + 1}`]));
  const groups = new Map<string, Row>();
  for (const row of [...runs, ...tokens.filter((each) => SUMS.some((name) => each[name]))]) {
    groups.set(keyOf(row), { ...NO_FIGURES, ...groups.get(keyOf(row)), ...row });
  }
  // What a dead owner did not store may have been of any model.
  const short = new Set(tokens.filter((row) => row.is_cut_short).map((row) => keyOf(row, "model")));
  for (const group of groups.values()) {
    if (short.has(keyOf(group, "model"))) group.unmeasured ||= 1;
  }
  return [...groups.values()];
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
