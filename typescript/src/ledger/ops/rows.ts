/** Converts between records and the columns of the tables. */

import { type Json, parseJson, readJson } from "../../contract/json_value.js";
import {
  RunOutcome,
  readRetryAfter,
  reasonAndError,
  usageAndWait,
} from "../../contract/outcome.js";
import { requestsText, storedRequests } from "../../contract/request.js";
import { RunTerminal } from "../../contract/terminal.js";
import { isWithin, MAX_OUTPUT, quote, storable } from "../../contract/text.js";
import { checkTime } from "../../contract/times.js";
import { NO_USAGE, Usage } from "../../contract/usage.js";
import { LedgerError } from "../errors.js";
import { emittedIn, numbered } from "../model/event_pages.js";
import { checkDelivery, HistoryEntry, type RunPhase, RunRecord } from "../model/record.js";
import { checkTags, type Tags } from "../model/tags.js";
import { WholeRun } from "../model/whole_run.js";
import type { Bindings, Row, Value } from "../stores/store.js";

export type Found = RunRecord | LedgerError;

export function toRecord(row: Row): RunRecord {
  return toRecordWith(null, row);
}

export function toRecordWith(outcome: RunOutcome | null, row: Row): RunRecord {
  const { kind, source, detail } = row;
  return readingRun(
    row.run_id,
    () =>
      new RunRecord(
        row.run_id as string,
        row.run_key as string | null,
        kind === null && source === null ? null : RunTerminal.fromDict({ kind, source, detail }),
        toDate(row.created_at),
        row.started_at === null ? null : toDate(row.started_at),
        toDate(row.updated_at),
        row.sealed_at === null ? null : toDate(row.sealed_at),
        row.lease_ms as number | null,
        row.lease_expires_at === null ? null : toDate(row.lease_expires_at),
        row.code as string | null,
        row.parent as string | null,
        checkTags(row.tags === null ? null : JSON.parse(row.tags as string)),
        checkDelivery(row.delivery),
        (row.attempts as number | null) ?? 0,
        row.delivery_error as string | null,
        row.usage === null ? NO_USAGE : Usage.fromDict(JSON.parse(row.usage as string)),
        readRetryAfter(row.retry_after_ms),
        row.resumes as string | null,
        row.owner as string | null,
        row.phase as RunPhase | null,
        row.last_active_at === null ? null : toDate(row.last_active_at),
        outcome,
        Boolean(row.is_abandoned),
        row.erased_at === null ? null : toDate(row.erased_at),
      ),
  );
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

/** From a row of `outcome_columns`, and its record if that has been read already. */
export function toOutcome(row: Row, record = toRecord(row)): RunOutcome | null {
  const { runId, sealed, terminal, code, usage, retryAfterMs, key, tags, durationMs } = record;
  if (!(sealed && terminal)) return null;
  const [reason, error] = reasonAndError(terminal);
  return readingRun(runId, () => {
    const emitted = row.output === null && row.log ? emittedIn(row.log as string) : undefined;
    const text = emitted ? storable(emitted, MAX_OUTPUT) : (row.output as string | null);
    const outputCut = emitted ? !isWithin(emitted, MAX_OUTPUT) : Boolean(row.is_cut);
    const outputJson = Boolean(row.output_is_json);
    const output = outputJson ? (readJson("output", text) as string) : text;
    const requests = storedRequests(parseJson("requests", (row.requests as string | null) ?? "[]"));
    const outputMissing = Boolean(row.output_is_missing || record.erasedAt);
    const kept = { output, outputCut, outputJson, outputMissing, usage, retryAfterMs, requests };
    const ending = { reason, error, terminal, code, abandoned: record.abandoned };
    return new RunOutcome({ runId, ...ending, ...kept, key, tags, durationMs });
  });
}

/** From one run's rows of the `with_history` join, of `get_values` and of the events. */
export function toWholeRun(rows: Row[], kept?: Row, log: Row[] = []): WholeRun {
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
    const texts = { input: kept?.input, requests: run.requests, progress: run.progress };
    const [input, requests, progress] = Object.entries(texts).map(([name, text]) =>
      parseJson(name, String(text ?? null)),
    );
    return new WholeRun(
      record,
      history,
      record.delivery || input !== null ? turn : null,
      output,
      Boolean(kept?.is_cut),
      Boolean(run.output_is_json),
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
    );
  });
}

/** From the SQL's `passed_to`: each input as its JSON text, and null for those of `known`. */
export function inputsByHeir(rows: Row[]): Map<string, (string | null)[]> {
  const inputs = new Map<string, (string | null)[]>();
  for (const { heir, input } of rows as { heir: string; input: string | null }[]) {
    if (!inputs.get(heir)?.push(input)) inputs.set(heir, [input]);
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
  const { record, history, turn } = run;
  return {
    ...record.terminal?.toDict(),
    run_id: record.runId,
    run_key: record.key,
    created_at: record.createdAt.getTime(),
    started_at: record.startedAt?.getTime(),
    updated_at: record.updatedAt.getTime(),
    sealed_at: record.sealedAt?.getTime(),
    lease_ms: record.leaseMs,
    lease_expires_at: record.leaseExpiresAt?.getTime(),
    observed: history.length,
    sealed_by: record.sealed ? history.filter((entry) => !entry.late).length : null,
    code: record.code,
    parent: record.parent,
    tags: tagsColumn(record.tags),
    turn,
    delivery: record.delivery,
    deliver_at: record.delivery === "owed" ? record.startedAt?.getTime() : null,
    attempts: record.delivery && record.attempts,
    delivery_error: record.deliveryError,
    output_is_json: run.outputJson ? 1 : null,
    keep_events_ms: run.keepEventsMs,
    event_count: run.eventCount || null,
    resumes: record.resumes,
    owner: record.owner,
    phase: record.phase === "queued" || record.phase === "paused" ? record.phase : null,
    last_active_at: record.lastActiveAt?.getTime(),
    is_abandoned: record.abandoned ? 1 : null,
    output_is_missing: run.outputMissing ? 1 : null,
    erased_at: record.erasedAt?.getTime(),
    closed_by: run.closedBy,
    passed_to: run.passedTo,
    requests: requestsText(run.requests),
    progress: run.progress === null ? null : JSON.stringify(run.progress),
    ...usageColumns(record),
  };
}

export function entryColumns({ record, history }: WholeRun): Bindings[] {
  return history.map(({ terminal, at }, index) => ({
    ...terminal.toDict(),
    run_id: record.runId,
    entry: index + 1,
    at: at.getTime(),
  }));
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
