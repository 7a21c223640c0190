/** Opens a ledger: picks the store, checks its format, and creates or migrates its tables. */

import { checkDuration, checkOptions } from "../contract/checks.js";
import { LedgerError, storeFailure } from "./errors.js";
import { Ledger } from "./ledger.js";
import { PostgresStore } from "./stores/postgres/store.js";
import { loadDriver, type SQLiteDriver } from "./stores/sqlite/driver.js";
import { SQLiteStore } from "./stores/sqlite/store.js";
import type { SqlFile } from "./stores/statements.js";
import { type Ask, rowsOf, type Store, type StoreOptions } from "./stores/store.js";
import { isPostgres } from "./stores/target.js";

const FORMAT = 1;
const REVISION = 2;
const OPTIONS = ["durable", "wal", "create", "readOnly", "lockTimeoutMs", "driver", "clock"];
const NOT_A_TARGET =
  "give a file's path or a postgresql:// URL, as text: a ledger makes its own connections";

export interface LedgerOptions {
  /** With `false`, a power cut may lose the last writes. */
  durable?: boolean;
  /** Applies to a new SQLite file. */
  wal?: boolean;
  create?: boolean;
  readOnly?: boolean;
  lockTimeoutMs?: number;
  /** If you open the SQLite file too, the class that you use: two copies of SQLite corrupt it. */
  driver?: SQLiteDriver | undefined;
  /** For tests: milliseconds since 1970. */
  clock?: () => number;
}

/** Open a SQLite file, `":memory:"` or a `postgresql://` URL. */
export async function openLedger(target: string, given: LedgerOptions = {}): Promise<Ledger> {
  checkOptions(given, OPTIONS);
  const { durable = true, wal = true, create = true, readOnly = false, clock } = given;
  const lockTimeoutMs = checkDuration("lock_timeout", given.lockTimeoutMs ?? 5000);
  const options = { create: create && !readOnly, readOnly, durable, wal, lockTimeoutMs, clock };
  const store = await storeAt(target, options, given.driver);
  try {
    await prepare(store);
  } catch (error) {
    await store.close();
    throw error;
  }
  return new Ledger(store);
}

async function storeAt(
  target: unknown,
  options: StoreOptions,
  driver: SQLiteDriver | undefined,
): Promise<Store> {
  if (typeof target !== "string") throw new LedgerError("invalid_target", NOT_A_TARGET);
  if (isPostgres(target)) return new PostgresStore(target, options);
  return new SQLiteStore(target, options, await loadDriver(driver));
}

async function prepare(store: Store): Promise<void> {
  const revision = await revisionOf(store.name, store.ask);
  if (revision === undefined && !store.options.create) {
    throw storeFailure(store.name, "not_a_ledger", "it has no run_terminal_ tables");
  }
  if (revision !== undefined && revision >= REVISION) return;
  if (!store.options.readOnly) {
    try {
      return await migrate(store);
    } catch (error) {
      // A replica can still be read.
      if (Object(error).code !== "read_only" || revision === undefined) throw error;
    }
  }
  for (let number = REVISION - 1; number >= (revision ?? 0); number--) {
    store.files = [...store.files, `revision-${number}` as SqlFile];
  }
  store.options = { ...store.options, readOnly: true };
}

/** In one transaction, so that an interruption leaves the ledger as it was. */
function migrate(store: Store): Promise<void> {
  return store.transaction(async (ask) => {
    await ask("write", [["lock_keys", { keys: [""] }]]); // No run has the empty key.
    const revision = await revisionOf(store.name, ask);
    if (revision === undefined) await ask("write", [["create_tables"]]);
    for (let number = revision ?? 0; number < REVISION; number++) {
      await ask("write", [[`revision_${number + 1}`]]);
    }
  });
}

async function revisionOf(place: string, ask: Ask): Promise<number | undefined> {
  const read = async (block: string, column = block) =>
    (await rowsOf(ask, "scan", block)).map((row) => row[column]);
  const columns = await read("columns_of_format", "name");
  if (columns.length === 0) return undefined;
  const [version, ...more] = await read("format");
  if (typeof version === "number" && more.length === 0) {
    if (version > FORMAT) {
      const problem = `it has format ${version}, and this release reads format ${FORMAT}`;
      throw new LedgerError("newer_format", `${place}: ${problem}; upgrade run-terminal`);
    }
    const [revision] = columns.includes("revision") ? await read("revision") : [0];
    if (version === FORMAT && typeof revision === "number") return revision;
  }
  throw storeFailure(place, "corrupt", "run_terminal_format names no format");
}
