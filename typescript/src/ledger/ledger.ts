/** The ledger's operations (LEDGER rules). No call assigns a terminal: each one merges. */

import { brand } from "../contract/brand.js";
import { checkDuration, checkId, checkOptions } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import {
  collapse,
  type RunStatus,
  RunTerminal,
  type TerminalSource,
} from "../contract/terminal.js";
import { compareCodePoints } from "../contract/text.js";
import { checkTime } from "../contract/times.js";
import { listed, observationColumns, toRecord, toWholeRun } from "./columns.js";
import { type LedgerError, storeFailure } from "./errors.js";
import { FILTERS, filterParameters, type RunFilters } from "./filters.js";
import { type HistoryEntry, type LedgerRow, MAX_LEASE_MS, type RunRecord } from "./record.js";
import { OWNER_LOST, SUPERSEDED, stopSignal } from "./signals.js";
import type { Bindings, Row, Store } from "./store.js";
import { exportRows, type ImportCounts, importRows } from "./transfer.js";

const NO_LIMIT = Number.MAX_SAFE_INTEGER;

/** From `openLedger`. Concurrent calls are safe, and take their turns in order. */
export class Ledger {
  static {
    brand(Ledger, "Ledger");
  }

  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  close(): Promise<void> {
    return this.#store.close();
  }

  /** Claim a run and supersede the key's others. A terminal in the result means: do not run. */
  async start(
    runId: string,
    options: { key?: string | null | undefined; leaseMs?: number; supersede?: boolean } = {},
  ): Promise<RunRecord> {
    checkOptions(options, ["key", "leaseMs", "supersede"]);
    const { key, leaseMs = 30_000, supersede = true } = options;
    const claim = {
      run_id: checkId("run_id", runId),
      key: key == null ? null : checkId("key", key),
      lease_ms: Math.round(Math.min(Math.max(checkDuration("lease", leaseMs), 1), MAX_LEASE_MS)),
    };
    const store = this.#store;
    return store.session("transaction", async (now) => {
      const involved = new Set([runId]);
      if (key != null) {
        await store.execute("lock_key", claim);
        for (const rival of supersede ? await store.ids("rivals", claim) : []) involved.add(rival);
      }
      for (const each of [...involved].sort(compareCodePoints)) {
        if (each === runId) {
          const started = await store.execute("start", { ...claim, now });
          if (!started) throw new ContractError("already_started", "run_id", runId);
        } else if ((await store.ids("lock_if_open", { run_id: each })).length > 0) {
          await this.#observe(each, SUPERSEDED, now);
        }
      }
      return this.#one("get", claim);
    });
  }

  /** Append a signal to the run's history and merge it. An unknown run is created. */
  observe(runId: string, terminal: RunTerminal): Promise<RunRecord> {
    return this.#store.session("block", (now) => this.#observe(runId, terminal, now));
  }

  /** Observe `[runId, terminal]` pairs in one transaction: all of them, or none. */
  async observeMany(pairs: Iterable<readonly [string, RunTerminal]>): Promise<void> {
    const batch = Array.from(pairs, ([runId, terminal]) => observationColumns(runId, terminal));
    batch.sort((a, b) => compareCodePoints(a.run_id, b.run_id)); // Stable: a run keeps its order.
    await this.#store.session("transaction", (now) => {
      const stamped = batch.map((columns) => ({ ...columns, now }));
      return this.#store.executeMany("record", stamped);
    });
  }

  /** Observe aborted/external on the key's open runs, and return them. */
  async stop(key: string, options: { detail?: string | undefined } = {}): Promise<RunRecord[]> {
    const { detail } = checkOptions(options, ["detail"]);
    const [ofKey, terminal] = [{ key: checkId("key", key) }, stopSignal(detail)];
    return this.#store.session("transaction", async (now) => {
      await this.#store.execute("lock_key", ofKey);
      const records = [];
      for (const runId of await this.#store.ids("lock_open_of_key", ofKey)) {
        records.push(await this.#observe(runId, terminal, now));
      }
      return records;
    });
  }

  /** Renew these runs' leases, and return those that must stop. Without `renew`, only read. */
  async heartbeat(
    runIds: Iterable<string>,
    options: { renew?: boolean } = {},
  ): Promise<RunRecord[]> {
    const { renew = true } = checkOptions(options, ["renew"]);
    if (typeof runIds === "string") throw new ContractError("not_a_list", "run_ids", runIds);
    const runs = listed(Array.from(runIds, (runId) => checkId("run_id", runId)));
    const rows = await this.#store.session(renew ? "block" : "read", async (now) => {
      if (renew) await this.#store.execute("renew", { ...runs, now });
      return this.#store.query("must_stop", runs);
    });
    return rows.map(toRecord);
  }

  /** Merge a last signal and seal the run. The result has the ending to act on. */
  finish(runId: string, terminal: RunTerminal): Promise<RunRecord> {
    return this.#store.session("transaction", (now) => this.#finish(runId, terminal, now));
  }

  /** Seal the runs whose lease ran out. Each is returned once, to one caller. */
  recover(): Promise<RunRecord[]> {
    return this.#store.session("transaction", async (now) => {
      const records = [];
      for (const runId of await this.#store.ids("lock_expired", { now })) {
        records.push(await this.#finish(runId, OWNER_LOST, now));
      }
      return records;
    });
  }

  async get(runId: string): Promise<RunRecord | null> {
    const [row] = await this.#read("get", { run_id: checkId("run_id", runId) });
    return row ? toRecord(row) : null;
  }

  /** Every signal, in the order in which the ledger took them. */
  async history(runId: string): Promise<HistoryEntry[]> {
    const rows = await this.#read("get_whole", { run_id: checkId("run_id", runId) });
    return rows.length > 0 ? toWholeRun(rows).history : [];
  }

  /** Oldest first; `limit` keeps the newest. */
  async runs(filters: RunFilters & { limit?: number | undefined } = {}): Promise<RunRecord[]> {
    checkOptions(filters, [...FILTERS, "limit"]);
    const limit = Math.max(0, Math.min(filters.limit ?? NO_LIMIT, NO_LIMIT));
    const name = filters.key == null ? "runs" : "runs_of_key";
    const rows = await this.#read(name, { ...filterParameters(filters), limit });
    return rows.reverse().map(toRecord);
  }

  /** How many of the runs that `runs` selects have each status and source, most first. */
  async counts(
    filters: RunFilters = {},
  ): Promise<[RunStatus | null, TerminalSource | null, number][]> {
    const rows = await this.#read("counts", filterParameters(checkOptions(filters, FILTERS)));
    try {
      return rows.map(([kind, source, count]) => {
        const terminal = kind === null ? null : RunTerminal.fromDict({ kind, source });
        return [terminal && collapse(terminal), terminal?.source ?? null, count as number];
      });
    } catch (error) {
      throw storeFailure(this.#store.name, "corrupt", (error as Error).message);
    }
  }

  /** Delete the runs that were sealed before this time, and tell how many. */
  async prune(before: Date): Promise<number> {
    const store = this.#store;
    const cursor = { before: checkTime("before", before).getTime(), after: "" };
    let pruned = 0;
    // In pages, so that live writers get their turns.
    for (;;) {
      const page = await store.session("read", () => store.ids("page_of_prunable", cursor));
      if (page.length === 0) return pruned;
      cursor.after = page.at(-1) as string;
      pruned += await store.session("transaction", async () => {
        const locked = await store.ids("lock_prunable", { ...cursor, ...listed(page) });
        await store.execute("delete_listed", listed(locked));
        return locked.length;
      });
    }
  }

  /** Every run with its history, by id. A damaged run throws, or goes to `onError`. */
  exportRows({
    onError,
  }: {
    onError?: (error: LedgerError) => void;
  } = {}): AsyncIterable<LedgerRow> {
    return exportRows(this.#store, onError);
  }

  /** Store exported rows: all or none, and never over a different ending. */
  importRows(rows: Iterable<unknown> | AsyncIterable<unknown>): Promise<ImportCounts> {
    return importRows(this.#store, rows);
  }

  observe_many(...given: Parameters<Ledger["observeMany"]>): Promise<void> {
    return this.observeMany(...given);
  }

  export_rows(...given: Parameters<Ledger["exportRows"]>): AsyncIterable<LedgerRow> {
    return this.exportRows(...given);
  }

  import_rows(...given: Parameters<Ledger["importRows"]>): Promise<ImportCounts> {
    return this.importRows(...given);
  }

  #observe(runId: string, terminal: RunTerminal, now: number | null): Promise<RunRecord> {
    return this.#one("observe", { ...observationColumns(runId, terminal), now });
  }

  async #finish(runId: string, terminal: RunTerminal, now: number | null): Promise<RunRecord> {
    const columns = { ...observationColumns(runId, terminal), now };
    await this.#store.execute("record", columns);
    await this.#store.execute("seal", columns);
    return this.#one("get", columns);
  }

  async #one(name: string, parameters: Bindings): Promise<RunRecord> {
    return toRecord((await this.#store.query(name, parameters))[0] as Row);
  }

  #read(name: string, parameters: Bindings): Promise<Row[]> {
    return this.#store.session("read", () => this.#store.query(name, parameters));
  }
}
