/** Converts between records and the columns of the tables. */

import { RunOutcome, reasonAndError } from "../contract/outcome.js";
import { RunTerminal } from "../contract/terminal.js";
import { quote } from "../contract/text.js";
import { checkTime } from "../contract/times.js";
import { LedgerError } from "./errors.js";
import { checkDelivery, HistoryEntry, RunRecord } from "./record.js";
import type { Bindings, Row, Value } from "./store.js";
import { checkTags, type Tags } from "./tags.js";
import { WholeRun } from "./whole_run.js";

export const RECORD_WIDTH = 17;

export type Found = RunRecord | LedgerError;

export function toRecord(row: Row): RunRecord {
  const [runId, key, kind, source, detail, created, started, updated, sealed, lease, expires] = row;
  const [code, parent, tags, delivery, attempts, deliveryError] = row.slice(11);
  return readingRun(
    runId,
    () =>
      new RunRecord(
        runId as string,
        key as string | null,
        kind === null && source === null ? null : RunTerminal.fromDict({ kind, source, detail }),
        toDate(created),
        started === null ? null : toDate(started),
        toDate(updated),
        sealed === null ? null : toDate(sealed),
        lease as number | null,
        expires === null ? null : toDate(expires),
        code as string | null,
        parent as string | null,
        checkTags(tags === null ? null : JSON.parse(tags as string)),
        checkDelivery(delivery),
        (attempts as number | null) ?? 0,
        deliveryError as string | null,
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

export function toRecords(rows: Row[]): Map<string, Found> {
  return new Map(rows.map((row) => [row[0] as string, orError(() => toRecord(row))]));
}

/** From a row of `select_outcomes`, and its record. */
export function toOutcome(
  { runId, sealed, terminal, code }: RunRecord,
  row: Row,
): RunOutcome | null {
  if (!(sealed && terminal)) return null;
  const [reason, error] = reasonAndError(terminal);
  const [output, outputCut] = [row[RECORD_WIDTH] as string | null, Boolean(row[RECORD_WIDTH + 1])];
  return readingRun(
    runId,
    () => new RunOutcome({ reason, output, error, terminal, runId, code, outputCut }),
  );
}

export function hasOutput(wholeRow: Row): boolean {
  return wholeRow[RECORD_WIDTH + 3] !== null;
}

/** From one run's rows of the `with_history` join. */
export function toWholeRun(rows: Row[], [output, isCut]: Row = [null]): WholeRun {
  const first = rows[0] as Row;
  const record = toRecord(first);
  const [turn, observed, sealedBy] = first.slice(RECORD_WIDTH) as [
    number | null,
    number,
    number | null,
  ];
  const entries = rows.filter((row) => row.at(-4) !== null).map((row) => row.slice(-4));
  return readingRun(record.runId, () => {
    if (entries.length !== observed) {
      throw new Error(`history: expected ${observed} entries, got ${entries.length}`);
    }
    const history = entries.map(([kind, source, detail, at], index) => {
      const late = sealedBy !== null && index >= sealedBy;
      return new HistoryEntry(RunTerminal.fromDict({ kind, source, detail }), toDate(at), late);
    });
    return new WholeRun(
      record,
      history,
      record.delivery && turn,
      output as string | null,
      Boolean(isCut),
    );
  });
}

export function tagsColumn(tags: Tags): string | undefined {
  return Object.keys(tags).length > 0 ? JSON.stringify(tags) : undefined;
}

export function tagRows(runId: string, tags: Tags, token?: number): Bindings[] {
  return Object.entries(tags).map(([name, value]) => ({ run_id: runId, token, name, value }));
}

export function runColumns({ record, history, turn }: WholeRun): Bindings {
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
