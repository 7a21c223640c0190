/** One face for `node:sqlite` and, where Node lacks that, the optional `better-sqlite3`. */

import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../contract/thrown.js";
import { LedgerError, type StoreFailureCode, storeFailure } from "./errors.js";
import type { Row, Value } from "./store.js";

interface Prepared {
  columns(): unknown[];
  all(...values: Value[]): Row[];
  run(...values: Value[]): unknown;
}
interface Database<Extras> {
  prepare(sql: string): Prepared & Extras;
  close(): void;
}
type Opener<Extras> = new (path: string, options: object) => Database<Extras>;

export interface Connection {
  prepare(sql: string): (values: Value[]) => Row[];
  close(): void;
}
export type Driver = (path: string, readOnly: boolean) => Connection;

// SQLite's result codes, as `node:sqlite` numbers them and as better-sqlite3 names them.
const ERROR_CODES: [number, string, StoreFailureCode][] = [
  [5, "SQLITE_BUSY", "locked"],
  [8, "SQLITE_READONLY", "read_only"],
  [11, "SQLITE_CORRUPT", "corrupt"],
  [13, "SQLITE_FULL", "disk_full"],
  [14, "SQLITE_CANTOPEN", "unreachable"],
  [26, "SQLITE_NOTADB", "not_a_ledger"],
];

const NEEDS_FOLDER = "in WAL mode, even reading needs a writable folder: work on a copy";

export async function loadDriver(): Promise<Driver> {
  const builtIn = Object(process).getBuiltinModule?.("node:sqlite");
  if (builtIn?.StatementSync.prototype.setReturnArrays) {
    const Open: Opener<{ setReturnArrays(on: boolean): void }> = builtIn.DatabaseSync;
    return (path, readOnly) =>
      wrap(new Open(path, { readOnly }), (statement) => {
        statement.setReturnArrays(true);
        return statement.columns().length > 0;
      });
  }
  const Open = await loadAddOn();
  return (path, readonly) =>
    wrap(new Open(path, { readonly, timeout: 0 }), (statement) => {
      if (statement.reader) statement.raw();
      return statement.reader;
    });
}

async function loadAddOn(): Promise<Opener<{ reader: boolean; raw(): void }>> {
  try {
    // biome-ignore lint/suspicious/noTsIgnore: it is installed for some builds only.
    // @ts-ignore
    const { default: Open } = await import("better-sqlite3"); // Within `try`, it is optional.
    new Open(":memory:").close(); // Only this loads its native part, which no bundle can hold.
    return Open;
  } catch (cause) {
    const advice = "SQLite needs Node 22.16 or later, or a driver: npm install better-sqlite3";
    const details = "on Node 18, better-sqlite3@11; in a bundle, keep it external";
    const [why] = messageOf(cause).split("\n");
    throw new LedgerError("missing_driver", `${advice} (${details}). Loading it gave: ${why}`);
  }
}

export function translate(path: string, error: unknown, otherwise: StoreFailureCode): LedgerError {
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

export function may(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** `readsRows` switches a statement to rows as arrays, and tells whether it has any to give. */
function wrap<Extras>(
  database: Database<Extras>,
  readsRows: (statement: Prepared & Extras) => boolean,
): Connection {
  return {
    close: () => database.close(),
    prepare(sql) {
      const statement = database.prepare(sql);
      if (readsRows(statement)) return (values) => statement.all(...values);
      return (values) => {
        statement.run(...values);
        return [];
      };
    },
  };
}
