/** Converts between records and the columns of the tables. */

import { type Json, parseJson, readJson } from "../../contract/json_value.js";
import { RunOutcome, reasonAndError, usageAndWait } from "../../contract/outcome.js";
import { requestsText, storedRequests } from "../../contract/request.js";
import { RunTerminal } from "../../contract/terminal.js";
import { isWithin, MAX_OUTPUT, quote, storable } from "../../contract/text.js";
import { checkTime } from "../../contract/times.js";
import {
  addUsage,
  asShort,
  compareSizes,
  isSameUsage,
  isUnused,
  NO_USAGE,
  Usage,
} from "../../contract/usage.js";
import { LedgerError } from "../errors.js";
import { emittedIn, numbered } from "../model/event_pages.js";
import { FIELDS, type Field, toJson } from "../model/fields.js";
import type { Entry } from "../model/journal.js";
import { HistoryEntry, RunRecord } from "../model/record.js";
import type { Tags } from "../model/tags.js";
import { WholeRun } from "../model/whole_run.js";
import type { Bindings, Row, Value } from "../stores/store.js";

export type Found = RunRecord | LedgerError;

/** All that a supervisor needs to know of its run after a write. */
export type Standing = Pick<RunRecord, "terminal" | "sealed" | "code"> & {
  /** That of its owner. */
  token: number | null;
  /** By its latest signal. */
  isJustSealed: boolean;
};

export function toStanding(row: Row): Standing {
  return readingRun(row.run_id, () => {
    const terminal = terminalIn(row);
    if (!row.is_readable) throw new Error("one of its times is out of range");
    const [code, token] = [row.code as string | null, row.start_token as number | null];
    const [sealed, isJustSealed] = [row.sealed_at !== null, Boolean(row.is_just_sealed)];
    return { terminal, sealed, code, token, isJustSealed };
  });
}

export function toRecord(row: Row): RunRecord {
  return toRecordWith(null, row);
}

export function toRecordWith(outcome: RunOutcome | null, row: Row): RunRecord {
  const usages = readingRun(row.run_id, () => usagesIn(row));
  const read = ({ name, column = name, fromColumn }: Field) => {
    if (name === "usage" || name === "own_usage") return usages[name];
    const value = row[column];
    return value != null && fromColumn ? fromColumn(value) : value;
  };
  const [runId, key] = [row.run_id as string, row.run_key as string | null];
  return readingRun(runId, () => new RunRecord(runId, key, terminalIn(row), read, outcome));
}

/** The result, or the error of an unreadable row, which then costs the others nothing. */
export function orError<T>(read: () => T): T | LedgerError {
  try {
    return read();
  } catch (error) {
    return error as LedgerError;
  }
}

/** By id. */
export function readEach<T>(read: (row: Row) => T, rows: Row[]): Map<string, T | LedgerError> {
  return new Map(rows.map((row) => [row.run_id as string, orError(() => read(row))]));
}

/** From a row of the view of outcomes, and its record if that has been read already. */
export function toOutcome(row: Row, record = toRecord(row)): RunOutcome | null {
  const { runId, sealed, terminal, code, usage, retryAfterMs, key, tags, durationMs } = record;
  if (!(sealed && terminal)) return null;
  const [reason, error] = reasonAndError(terminal);
  return readingRun(runId, () => {
    const emitted = row.output === null && row.log ? emittedIn(row.log as string) : undefined;
    const text = emitted ? storable(emitted, MAX_OUTPUT) : (row.output as string | null);
    const outputCut = emitted ? !isWithin(emitted, MAX_OUTPUT) : Boolean(row.is_cut);
    const outputJson = Boolean(row.is_json);
    const output = outputJson ? (readJson("output", text) as string) : text;
    const requests = storedRequests(parseJson("requests", (row.requests as string | null) ?? "[]"));
    const outputMissing = Boolean(row.output_is_missing || record.erasedAt);
    const kept = { output, outputCut, outputJson, outputMissing, usage, retryAfterMs, requests };
    const ending = { reason, error, terminal, code, abandoned: record.abandoned };
    const tools = { toolsBegun: record.toolsBegun, unfinishedTools: record.unfinishedTools };
    return new RunOutcome({ runId, ...ending, ...kept, ...tools, key, tags, durationMs });
  });
}

/** From one run's rows of `whole_runs`, `large_values`, `whole_log` and `journals`. */
export function toWholeRun(
  rows: Row[],
  kept?: Row,
  log: Row[] = [],
  journal: Row[] = [],
): WholeRun {
  const record = toRecord(rows[0] as Row);
  const run = rows[0] as Record<string, number | null>;
  const { turn = null, observed, sealed_by = null } = run;
  const entries = rows.filter((row) => row.entry_kind !== null);
  return readingRun(record.runId, () => {
    if (entries.length !== observed) {
      throw new Error(`history: expected ${observed} entries, got ${entries.length}`);
    }
    const history = entries.map((row, index) => {
      const terminal = { kind: row.entry_kind, source: row.entry_source, detail: row.entry_detail };
      const late = sealed_by !== null && index >= sealed_by;
      return new HistoryEntry(RunTerminal.fromDict(terminal), toDate(row.observed_at), late);
    });
    const output = (kept?.output ?? null) as string | null;
    const texts = { input: kept?.input, requests: kept?.requests, progress: kept?.progress };
    const [input, requests, progress] = Object.entries(texts).map(([name, text]) =>
      parseJson(name, String(text ?? null)),
    );
    return new WholeRun(
      record,
      history,
      record.delivery || input !== null || journal.length > 0 ? turn : null,
      output,
      Boolean(kept?.is_cut),
      Boolean(kept?.is_json),
      run.keep_events_ms ?? null,
      run.event_count ?? 0,
      numbered(
        log.map((row) => [row.last_number as number, parseJson("events", row.events as string)]),
      ),
      input,
      rows[0]?.passed_to as string | null,
      storedRequests(requests ?? []),
      progress,
      Boolean(run.output_is_missing),
      rows[0]?.closed_by as string | null,
      toEntries(journal),
      !isSameUsage(record.ownUsage, record.usage) ||
        Boolean(run.has_children && !isUnused(record.usage)),
    );
  });
}

export function toEntries(rows: Row[]): Entry[] {
  return rows.map(({ run_id, number, type, events, written_at, value }) =>
    readingRun(
      run_id,
      () =>
        ({ number, type, events, written_at, value: parseJson("value", value as string) }) as Entry,
    ),
  );
}

/** From `passed_inputs`: each input as its JSON text, and null for those of `known`. */
export function inputsBySuccessor(rows: Row[]): Map<string, (string | null)[]> {
  const inputs = new Map<string, (string | null)[]>();
  for (const { successor, input } of rows as { successor: string; input: string | null }[]) {
    const ofSuccessor = inputs.get(successor) ?? [];
    inputs.set(successor, ofSuccessor);
    ofSuccessor.push(input);
  }
  return inputs;
}

export function toValues(runId: string, texts: (Value | undefined)[]): Json[] {
  return readingRun(runId, () =>
    texts.filter(Boolean).map((text) => parseJson("value", text as string)),
  );
}

export function tagsColumn(tags: Tags): string | undefined {
  return Object.keys(tags).length > 0 ? JSON.stringify(tags) : undefined;
}

export function usageColumns(given: Parameters<typeof usageAndWait>[0]): Bindings {
  const { usage, retry_after_ms } = usageAndWait(given);
  return { usage: usage && JSON.stringify(usage), retry_after_ms };
}

export function tagRows(runId: string, tags: Tags, token?: number): Bindings[] {
  return Object.entries(tags).map(([name, value]) => ({ run_id: runId, token, name, value }));
}

export function runColumns(run: WholeRun): Bindings {
  const { record, history } = run;
  const columns: Bindings = {
    ...record.terminal?.toDict(),
    run_id: record.runId,
    run_key: record.key,
    observed: history.length,
    sealed_by: record.sealed ? history.filter((entry) => !entry.late).length : null,
    turn: run.turn,
    keep_events_ms: run.keepEventsMs,
    event_count: run.eventCount || null,
    output_is_missing: run.outputMissing ? 1 : null,
    closed_by: run.closedBy,
  };
  for (const [property, field] of FIELDS) {
    const value = Reflect.get(record, property);
    if (toJson(field, value) === undefined) continue;
    columns[field.column ?? field.name] = field.toColumn?.(value) ?? value;
  }
  return run.hasOwnUsage ? columns : { ...columns, own_usage: null };
}

export function valueColumns(run: WholeRun): Bindings {
  return {
    run_id: run.record.runId,
    output: run.output,
    is_cut: Number(run.outputCut),
    is_json: run.outputJson ? 1 : null,
    passed_to: run.passedTo,
    input: run.input === null ? null : JSON.stringify(run.input),
    requests: requestsText(run.requests),
    progress: run.progress === null ? null : JSON.stringify(run.progress),
  };
}

export function entryColumns({ record, history }: WholeRun): Bindings[] {
  return history.map(({ terminal, at }, index) => ({
    ...terminal.toDict(),
    run_id: record.runId,
    entry: index + 1,
    observed_at: at.getTime(),
  }));
}

/** USAGE-8 and USAGE-9. A stored total may know of descendants that have been pruned. */
function usagesIn(row: Row): { usage: Usage; own_usage: Usage } {
  const read = (text: unknown) =>
    text == null ? NO_USAGE : Usage.fromDict(JSON.parse(text as string));
  const own = read(row.own_usage);
  let total = row.usage === row.own_usage ? own : read(row.usage);
  if (row.sealed_at === null || row.lost_an_owner) {
    let added: Usage;
    try {
      added = JSON.parse(`[${row.usage_below ?? ""}]`)
        .map(Usage.fromDict)
        .reduce(addUsage, own);
    } catch {
      added = asShort(own); // A descendant that cannot be read costs only its tokens.
    }
    const order =
      compareSizes(added, total) || Math.sign(added.unmeasured) - Math.sign(total.unmeasured);
    if (order > 0 || isUnused(total)) total = added;
  }
  const marked = (usage: Usage) =>
    row.lost_an_owner && (row.owner || !isUnused(usage)) ? asShort(usage) : usage;
  return { usage: marked(total), own_usage: marked(own) };
}

function terminalIn({ kind, source, detail }: Row): RunTerminal | null {
  return kind === null && source === null ? null : RunTerminal.fromDict({ kind, source, detail });
}

function toDate(milliseconds: Value | undefined): Date {
  return checkTime(
    "time",
    typeof milliseconds === "number" ? new Date(milliseconds) : milliseconds,
  );
}

function readingRun<T>(runId: unknown, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new LedgerError("corrupt", `run ${quote(runId)}: ${(error as Error).message}`);
  }
}
