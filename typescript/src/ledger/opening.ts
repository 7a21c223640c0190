/** Opens a ledger: picks the store, checks its format, and creates its tables. */

import { checkDuration, checkOptions } from "../contract/checks.js";
import { LedgerError, storeFailure } from "./errors.js";
import { Ledger } from "./ledger.js";
import { PostgresStore } from "./postgres.js";
import { SQLiteStore } from "./sqlite.js";
import type { Store, StoreOptions } from "./store.js";
import { isPostgres } from "./target.js";

const FORMAT = 1;
const OPTIONS = ["durable", "wal", "create", "readOnly", "lockTimeoutMs", "clock"];

export interface LedgerOptions {
  /** With `false`, a power cut may lose the last writes. */
  durable?: boolean;
  /** Applies to a new SQLite file. */
  wal?: boolean;
  create?: boolean;
  readOnly?: boolean;
  lockTimeoutMs?: number;
  /** For tests: milliseconds since 1970. */
  clock?: () => number;
}

/** Open a SQLite file, `":memory:"` or a `postgresql://` URL. */
export async function openLedger(target: string, given: LedgerOptions = {}): Promise<Ledger> {
  checkOptions(given, OPTIONS);
  const { durable = true, wal = true, create = true, readOnly = false, clock } = given;
  const lockTimeoutMs = checkDuration("lock_timeout", given.lockTimeoutMs ?? 5000);
  const options = { create: create && !readOnly, readOnly, durable, wal, lockTimeoutMs, clock };
  const store = isPostgres(target)
    ? new PostgresStore(target, options)
    : await SQLiteStore.connect(target, options);
  try {
    await prepare(store, options);
  } catch (error) {
    await store.close();
    throw error;
  }
  return new Ledger(store);
}

async function prepare(store: Store, options: StoreOptions): Promise<void> {
  const exists = await store.session("read", async () => {
    await store.configure();
    return hasLedger(store);
  });
  if (exists) return;
  if (!options.create) {
    throw storeFailure(store.name, "not_a_ledger", "it has no run_terminal_ tables");
  }
  await store.session("transaction", async () => {
    await store.execute("lock_key", { key: "" }); // No run has the empty key.
    if (!(await hasLedger(store))) await store.execute("create_tables", {});
  });
}

async function hasLedger(store: Store): Promise<boolean> {
  if ((await store.query("has_tables", {})).length === 0) return false;
  const rows = await store.query("format", {});
  const version = rows.length === 1 ? rows[0]?.[0] : undefined;
  if (version === FORMAT) return true;
  if (typeof version === "number" && version > FORMAT) {
    const problem = `it has format ${version}, and this release reads format ${FORMAT}`;
    throw new LedgerError("newer_format", `${store.name}: ${problem}; upgrade run-terminal`);
  }
  throw storeFailure(store.name, "corrupt", "run_terminal_format names no format");
}
