/** Reads runs with all that they have said and remembered: for a history, or for a new owner. */

import type { RunEvent } from "../../contract/event.js";
import { type Json, parseJson } from "../../contract/json_value.js";
import type { RunOutcome } from "../../contract/outcome.js";
import type { LedgerError } from "../errors.js";
import { type EventRow, eventsOf, numbered, type Page } from "../model/event_pages.js";
import { callsBegun, type Entry } from "../model/journal.js";
import type { RunRecord } from "../model/record.js";
import { Turn, unrememberedText } from "../model/turn.js";
import { type Answers, type Ask, idsOf, type Row, rowsOf, type Step } from "../stores/store.js";
import { readEach, toEntries, toOutcome, toRecord, toValues } from "./rows.js";

const MAX_TURNS = 10_000;
const TAKEN_AT_ONCE = 200;

/** A run in its key's line. */
export type Place = { runId: string; isOpen: boolean; isReplaced: boolean };

export interface StoredRun {
  record: RunRecord;
  outcome: RunOutcome | null;
  /** As JSON. */
  input: string | undefined;
  journal: Entry[];
  keepEventsMs: number | null;
  /** By the ledger's clock. */
  now: number;
  events(): RunEvent<Json>[];
  /** With those of the types that this release does not know. */
  eventRows(): EventRow[];
}

export type FoundRun = StoredRun | LedgerError;

/** Each key's latest runs, oldest first. */
export async function readLines(ask: Ask, keys: string[]): Promise<Map<string, Row[]>> {
  const steps = keys.map((key): Step => ["line_of_key", { key, limit: MAX_TURNS }]);
  const lines = new Map(keys.map((key): [string, Row[]] => [key, []]));
  for (const row of (await ask("read", steps))("line_of_key").reverse()) {
    lines.get(row.run_key as string)?.push(row);
  }
  return lines;
}

/** The runs of a history. It has an exchange whole, or not at all. */
export function toLine(all: Row[], last?: number, upTo?: string): Place[] {
  const [own, broken] = [all.findIndex((row) => row.run_id === upTo), inBrokenExchanges(all)];
  // What they replace is still a part of this run's chat.
  const later = new Set(own < 0 ? [] : all.slice(own + 1).map((row) => row.run_id));
  const resumed = new Set(all.map((row) => row.resumes));
  const rows = all
    .slice(0, own < 0 ? undefined : own)
    .filter((row) => !broken.has(row.run_id))
    .map((row): Row => (later.has(row.replaced_by) ? { ...row, replaced_by: null } : row))
    .filter(
      (row) =>
        !row.replaced_by || row.tools_begun || row.sealed_at === null || resumed.has(row.run_id),
    );
  const shown = rows.filter((row) => !row.replaced_by);
  let first = last ? Math.max(shown.length - last, 0) : 0;
  while (first > 0 && shown[first]?.resumes) first--;
  return rows.slice(rows.indexOf(shown[first - 1] as Row) + 1).map((row) => ({
    runId: row.run_id as string,
    isOpen: row.sealed_at === null,
    isReplaced: Boolean(row.replaced_by),
  }));
}

export async function readRuns(
  ask: Ask,
  runIds: string[],
  withEvents: boolean,
): Promise<Map<string, FoundRun>> {
  const answers = await ask("read", reading(runIds, withEvents));
  return toRuns(answers("turns"), answers);
}

export function toTurns(line: Place[], runs: StoredRun[], withEvents: boolean): Turn[] {
  const [turns, replaced]: [Turn[], Turn[]] = [[], []];
  const byId = new Map(runs.map((run) => [run.record.runId, run]));
  const telling = new Set<unknown>(); // An approved call is told of by the run that asked.
  for (const { runId } of [...line].reverse()) {
    const record = byId.get(runId)?.record;
    if (record?.toolsBegun || telling.has(runId)) telling.add(runId).add(record?.resumes);
  }
  for (const { runId, isReplaced } of line) {
    const run = byId.get(runId);
    if (!run) continue; // It has just been pruned.
    if (!isReplaced) turns.push(toTurn(run, replaced.splice(0), withEvents));
    else if (telling.has(runId)) replaced.push(toTurn(run, [], withEvents));
  }
  return turns;
}

export async function ownerless(ask: Ask, names: string[]): Promise<string[]> {
  return idsOf(await rowsOf(ask, "read", "ownerless", { names, limit: TAKEN_AT_ONCE }));
}

/** Those that are now this owner's. Another supervisor may have been quicker. */
export async function takeOver(
  ask: Ask,
  run_ids: string[],
  owner: string,
  token: number,
  lease_ms: number,
): Promise<FoundRun[]> {
  const given = { run_ids, token, lease_ms, owner, owner_as_json: JSON.stringify(owner) };
  const steps = ["lock_listed", "take_over", "end_children"].map((block): Step => [block, given]);
  const answers = await ask("write", [...steps, ...reading(run_ids, true)]);
  const taken = answers("turns").filter((row) => row.start_token === token);
  taken.sort((a, b) => Number(a.turn) - Number(b.turn));
  return [...toRuns(taken, answers).values()];
}

/** An exchange is a run and those that resume it. One of them is erased, or has been pruned. */
function inBrokenExchanges(rows: Row[]): Set<unknown> {
  const [firstOf, broken, known] = [
    new Map<unknown, unknown>(),
    new Set(),
    new Set<unknown>(idsOf(rows)),
  ];
  for (const { run_id, resumes, closed_by, erased_at } of rows) {
    firstOf.set(run_id, firstOf.get(resumes) ?? run_id);
    const lacksOne = [resumes, closed_by].some((other) => other !== null && !known.has(other));
    if (lacksOne || erased_at !== null) broken.add(firstOf.get(run_id));
  }
  return new Set([...firstOf.keys()].filter((runId) => broken.has(firstOf.get(runId))));
}

/** The runs come first, so that one which is seen as sealed has all its entries and events. */
function reading(run_ids: string[], withEvents: boolean): Step[] {
  const given = { run_ids, only_cut_off: Number(!withEvents) };
  return ["turns", "journals", "logs_of_turns"].map((block) => [block, given]);
}

function toRuns(rows: Row[], answers: Answers): Map<string, FoundRun> {
  const [journals, logs] = [byRun(answers("journals")), byRun(answers("logs_of_turns"))];
  const read = (row: Row): StoredRun => {
    const record = toRecord(row);
    const log = (logs.get(record.runId) ?? []).map((each) => [
      each.last_number,
      each.events,
    ]) as Page["rows"];
    return {
      record,
      outcome: toOutcome(row, record),
      input: (row.input as string | null) ?? undefined,
      journal: toEntries(journals.get(record.runId) ?? []),
      keepEventsMs: row.keep_events_ms as number | null,
      now: Number(row.now),
      events: () => eventsOf({ position: { runId: record.runId, after: 0 }, rows: log }),
      eventRows: () => numbered(log.map(([number, text]) => [number, parseJson("events", text)])),
    };
  };
  return readEach(read, rows);
}

function byRun(rows: Row[]): Map<unknown, Row[]> {
  const found = new Map<unknown, Row[]>();
  for (const row of rows) {
    if (!found.has(row.run_id)) found.set(row.run_id, []);
    found.get(row.run_id)?.push(row);
  }
  return found;
}

function toTurn(run: StoredRun, replaced: Turn[], withEvents: boolean): Turn {
  const [{ record, journal, outcome }, events] = [run, run.events()];
  const isCutOff = ["aborted", "timeout"].includes(record.terminal?.kind ?? "");
  return new Turn({
    runId: record.runId,
    input: toValues(record.runId, [run.input])[0] ?? null,
    resumes: record.resumes,
    remembered: journal.filter((each) => each.type === "remembered").map((each) => each.value),
    outcome,
    begun: Array.from(callsBegun(journal), ([each, after]) => ({ id: String(each.value), after })),
    cutOffText: (isCutOff && unrememberedText(journal, events)) || null,
    replaced,
    events: withEvents ? events : [],
  });
}
