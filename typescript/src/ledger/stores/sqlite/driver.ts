/** One face for `better-sqlite3` and `node:sqlite`, and the choice between them. */

import { constants } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../../contract/thrown.js";
import { LedgerError, type StoreFailureCode, storeFailure } from "../../errors.js";
import type { Row, Value } from "../store.js";
import { may } from "./files.js";

/** The `Database` of `better-sqlite3`, or the `DatabaseSync` of `node:sqlite`. */
export type SQLiteDriver = new (path: string, options: never) => { close(): unknown };

interface Prepared {
  all(...values: Value[]): Row[];
  run(...values: Value[]): unknown;
  /** Of `better-sqlite3`. */
  reader?: boolean;
  columns(): unknown[];
}
type Opener = new (
  path: string,
  options: object,
) => { prepare(sql: string): Prepared; close(): void };

export interface Connection {
  prepare(sql: string): (values: Value[]) => Row[];
  close(): void;
}
export type Connect = (path: string, readOnly: boolean) => Connection;

// SQLite's result codes, as `node:sqlite` numbers them and as better-sqlite3 names them.
const ERROR_CODES: [number, string, StoreFailureCode][] = [
  [5, "SQLITE_BUSY", "locked"],
  [8, "SQLITE_READONLY", "read_only"],
  [11, "SQLITE_CORRUPT", "corrupt"],
  [13, "SQLITE_FULL", "disk_full"],
  [14, "SQLITE_CANTOPEN", "unreachable"],
  [26, "SQLITE_NOTADB", "not_a_ledger"],
];

const LOWEST_VERSION = "3.25.0";
const NEEDS_FOLDER = "in WAL mode, even reading needs a writable folder: work on a copy";
const NEEDS_DRIVER =
  "SQLite needs Node 22.16 or later, or a driver: npm install better-sqlite3 " +
  "(on Node 18, better-sqlite3@11; in a bundle, keep it external)";
const NOT_A_DRIVER =
  "driver must be the class Database of better-sqlite3, or DatabaseSync of Node 22.16 or later";
const TWO_COPIES =
  "better-sqlite3 and node:sqlite corrupt a file that both open in one process, and the ledger " +
  "cannot be sure to use the same one as you. Pass `driver` to openLedger to choose.";

let usual: Promise<Connect> | undefined;

export async function loadDriver(given: SQLiteDriver | undefined): Promise<Connect> {
  if (given) return tryOut(given, NOT_A_DRIVER);
  usual ??= choose().catch((error) => {
    usual = undefined;
    throw error;
  });
  return usual;
}

/** Two copies of SQLite in one process do not see each other's locks, so this seeks the app's. */
async function choose(): Promise<Connect> {
  const builtIn = (name: string) => Object(process).getBuiltinModule?.(name);
  const loaded = Object.keys(builtIn("node:module")?.createRequire(process.execPath).cache ?? {});
  const usesPackage = loaded.some((file) => /[\\/]better-sqlite3[\\/]/.test(file));
  const usesBuiltIn = Object(process).moduleLoadList?.includes("NativeModule sqlite");
  if (usesBuiltIn && !usesPackage) {
    try {
      return tryOut(builtIn("node:sqlite").DatabaseSync, NEEDS_DRIVER);
    } catch {} // It is too old.
  }
  try {
    // biome-ignore lint/suspicious/noTsIgnore: it is installed for some builds only.
    // @ts-ignore
    const { default: Open } = await import("better-sqlite3"); // Within `try`, it is optional.
    const connect = tryOut(Open, NEEDS_DRIVER);
    return usesBuiltIn ? withoutFiles(connect) : connect;
  } catch (cause) {
    const sqlite = builtIn("node:sqlite");
    if (!sqlite?.StatementSync.prototype.columns) throw missing(NEEDS_DRIVER, cause);
    const connect = tryOut(sqlite.DatabaseSync, NEEDS_DRIVER);
    return usesPackage ? withoutFiles(connect) : connect;
  }
}

/** For a process that has loaded the other copy, with which it may open the same file. */
function withoutFiles(connect: Connect): Connect {
  return (path, readOnly) => {
    if (path !== ":memory:") throw new LedgerError("missing_driver", `${path}: ${TWO_COPIES}`);
    return connect(path, readOnly);
  };
}

/** Only a connection loads an add-on's native part, which no bundle can hold. */
function tryOut(driver: SQLiteDriver, advice: string): Connect {
  try {
    const connect = connectWith(driver as Opener);
    const connection = connect(":memory:", false);
    const version = String(
      connection.prepare("SELECT sqlite_version() AS version")([])[0]?.version,
    );
    connection.close();
    if (version.localeCompare(LOWEST_VERSION, "en", { numeric: true }) >= 0) return connect;
    const problem = `the ledger needs SQLite ${LOWEST_VERSION} or later`;
    throw new LedgerError("missing_driver", `${problem}, and the driver has ${version}`);
  } catch (cause) {
    throw missing(advice, cause);
  }
}

function missing(advice: string, cause: unknown): LedgerError {
  if (cause instanceof LedgerError) return cause;
  const [why] = messageOf(cause).split("\n");
  return new LedgerError("missing_driver", `${advice}. Loading it gave: ${why}`);
}

export function translate(path: string, error: unknown, otherwise: StoreFailureCode): LedgerError {
  if (error instanceof LedgerError) return error;
  const { errcode = 0, code = "", message } = error as Error & { errcode?: number; code?: string };
  const known = ERROR_CODES.find(([id, name]) => (errcode & 0xff) === id || code.startsWith(name));
  const failure = known?.[2] ?? otherwise;
  // SQLite says only that it cannot open the file, when it is the -wal file that it cannot make.
  if (
    failure === "unreachable" &&
    may(path, constants.R_OK) &&
    !may(dirname(path), constants.W_OK)
  ) {
    return storeFailure(path, "read_only", NEEDS_FOLDER);
  }
  return storeFailure(path, failure, message);
}

function connectWith(Open: Opener): Connect {
  const readOnlyOption = "pragma" in Open.prototype ? "readonly" : "readOnly";
  return (path, readOnly) => {
    const database = new Open(path, { [readOnlyOption]: readOnly, timeout: 0 });
    return {
      close: () => database.close(),
      prepare(sql) {
        const statement = database.prepare(sql);
        const givesRows = statement.reader ?? statement.columns().length > 0;
        if (givesRows) return (values) => statement.all(...values);
        return (values) => {
          statement.run(...values);
          return [];
        };
      },
    };
  };
}
