/** Opens a ledger: picks the store, checks its format, and creates or migrates its tables. */

import { setTimeout as sleep } from "node:timers/promises";
import { checkDuration, checkOptions } from "../contract/checks.js";
import { quote } from "../contract/text.js";
import { LedgerError, storeFailure } from "./errors.js";
import { Ledger } from "./ledger.js";
import { PostgresStore } from "./stores/postgres/store.js";
import { loadDriver, type SQLiteDriver } from "./stores/sqlite/driver.js";
import { SQLiteStore } from "./stores/sqlite/store.js";
import { type Ask, rowsOf, type Store, type StoreOptions, UNHURRIED } from "./stores/store.js";
import { isPostgres } from "./stores/target.js";

const FORMAT = 2;
const LAST_STEPS = ["create_indexes", "create_views", "create_triggers"];
const CREATION = ["create_first_tables", "create_other_tables", ...LAST_STEPS];
const REVISIONS = ["revision_1", "revision_2"];
const TO_FORMAT_2 = ["create_other_tables", "move_to_other_tables", "reshape_runs", ...LAST_STEPS];
// Whoever wants a table waits behind a migration that waits for it, as for a `pg_dump`.
const SHORT_TRY = { ...UNHURRIED, forALockMs: 50 };
const PAUSE_MS = 500;
const LOCK_TIMEOUTS_TO_TRY_FOR = 60;
const OPTIONS = ["durable", "wal", "create", "readOnly", "lockTimeoutMs", "driver", "clock"];
const NOT_A_TARGET =
  "give a file's path or a postgresql:// URL, as text: a ledger makes its own connections";
const ON_CLOUDFLARE =
  "Cloudflare Workers cannot open a ledger: they have no files for SQLite, and no connection " +
  "to PostgreSQL that outlives a request. Use a Supervisor without one, or run it on Node";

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
  if (Object(globalThis).navigator?.userAgent === "Cloudflare-Workers") {
    throw new LedgerError("missing_driver", ON_CLOUDFLARE);
  }
  if (isPostgres(target)) return new PostgresStore(target, options);
  return new SQLiteStore(target, options, await loadDriver(driver));
}

async function prepare(store: Store): Promise<void> {
  const steps = await stepsDue(store.name, store.ask);
  if (steps === CREATION && !store.options.create) {
    throw storeFailure(store.name, "not_a_ledger", "it has no run_terminal_ tables");
  }
  if (steps.length === 0) return;
  if (store.options.readOnly) {
    throw tooOld(store.name, "run `run-terminal migrate` on it, or open it once for writing");
  }
  if (store.isAServer) return migrateInShortTries(store);
  await store.ask("read", [["before_migration"]]);
  await store.transaction((ask) => migrate(store.name, ask));
}

async function migrateInShortTries(store: Store): Promise<void> {
  const deadline = performance.now() + LOCK_TIMEOUTS_TO_TRY_FOR * store.options.lockTimeoutMs;
  for (;;) {
    try {
      return await store.transaction((ask) => migrate(store.name, ask), SHORT_TRY);
    } catch (error) {
      if (Object(error).code !== "locked" || performance.now() >= deadline) throw error;
    }
    await sleep(PAUSE_MS);
  }
}

/** In one transaction, so that an interruption leaves the ledger as it was. */
async function migrate(place: string, ask: Ask): Promise<void> {
  await ask("write", [["lock_keys", { keys: [""] }]]); // No run has the empty key.
  const steps = await stepsDue(place, ask);
  if (steps.length > 0 && steps !== CREATION) {
    await ask("write", [["lock_tables"]]);
    for (const row of await rowsOf(ask, "read", "live_lease")) {
      const holder = `an older process still holds the lease of run ${quote(row.run_id)}`;
      const wait = `if they are dead, wait ${row.seconds_left} s for their leases to run out`;
      throw tooOld(place, `${holder}: drain the old processes, or ${wait}`);
    }
    for (const row of await rowsOf(ask, "read", "added_columns")) {
      const column = `your column ${quote(row.name)} of run_terminal_runs`;
      throw tooOld(place, `that would lose ${column}, so move it to a table of your own`);
    }
  }
  for (const step of steps) await ask("write", [[step]]);
}

async function stepsDue(place: string, ask: Ask): Promise<string[]> {
  if ((await rowsOf(ask, "scan", "has_tables")).length === 0) return CREATION;
  const [row, ...more] = await rowsOf(ask, "scan", "format");
  const { format: version, revision } = row ?? {};
  if (typeof version === "number" && more.length === 0) {
    if (version > FORMAT) {
      const problem = `it has format ${version}, and this release reads format ${FORMAT}`;
      throw new LedgerError("newer_format", `${place}: ${problem}; upgrade run-terminal`);
    }
    if (version === FORMAT) return [];
    if (version === 1 && (revision === 0 || revision === 1 || revision === 2)) {
      return [...REVISIONS.slice(revision), ...TO_FORMAT_2];
    }
  }
  throw storeFailure(place, "corrupt", "run_terminal_format names no format");
}

function tooOld(place: string, advice: string): LedgerError {
  const problem = `it has format 1, and must be migrated to format ${FORMAT}`;
  return new LedgerError("older_format", `${place}: ${problem}; ${advice}`);
}
