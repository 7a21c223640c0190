/** Converts between records and the columns of the tables. */

import { checkId } from "../contract/checks.js";
import { maskFailure } from "../contract/outcome.js";
import { checkTerminal, RunTerminal } from "../contract/terminal.js";
import { quote, storable } from "../contract/text.js";
import { checkTime } from "../contract/times.js";
import { LedgerError } from "./errors.js";
import { HistoryEntry, RunRecord } from "./record.js";
import type { Bindings, Row, Value } from "./store.js";
import { WholeRun } from "./whole_run.js";

export function observationColumns(runId: string, terminal: RunTerminal) {
  checkId("run_id", runId);
  const { kind, source, detail } = maskFailure(checkTerminal(terminal));
  return { run_id: runId, kind, source, detail: detail && storable(detail) };
}

export function listed(runIds: string[]): Bindings {
  return { run_ids: JSON.stringify(runIds) };
}

export function toRecord(row: Row): RunRecord {
  const [runId, key, kind, source, detail, created, started, updated, sealed, lease, expires] = row;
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
      ),
  );
}

/** From one run's rows of the `with_history` join. */
export function toWholeRun(rows: Row[]): WholeRun {
  const first = rows[0] as Row;
  const record = toRecord(first);
  const [observed, sealedBy] = first.slice(11, 13) as [number, number | null];
  const entries = rows.filter((row) => row[13] !== null).map((row) => row.slice(13));
  return readingRun(record.runId, () => {
    if (entries.length !== observed) {
      throw new Error(`history: expected ${observed} entries, got ${entries.length}`);
    }
    const history = entries.map(([kind, source, detail, at], index) => {
      const late = sealedBy !== null && index >= sealedBy;
      return new HistoryEntry(RunTerminal.fromDict({ kind, source, detail }), toDate(at), late);
    });
    return new WholeRun(record, history);
  });
}

export function runColumns({ record, history }: WholeRun): Bindings {
  return {
    ...record.terminal?.toDict(),
    run_id: record.runId,
    key: record.key,
    created_at: record.createdAt.getTime(),
    started_at: record.startedAt?.getTime(),
    updated_at: record.updatedAt.getTime(),
    sealed_at: record.sealedAt?.getTime(),
    lease_ms: record.leaseMs,
    lease_expires_at: record.leaseExpiresAt?.getTime(),
    observed: history.length,
    sealed_by: record.sealed ? history.filter((entry) => !entry.late).length : null,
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
