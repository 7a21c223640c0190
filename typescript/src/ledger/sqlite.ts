/** The SQLite store. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { storeFailure } from "./errors.js";
import { type Connection, loadDriver, translate } from "./sqlite_driver.js";
import { loadStatements } from "./statements.js";
import { type Mode, type Result, Store, type StoreOptions, type Value } from "./store.js";

const LONGEST_PAUSE_MS = 4;

export class SQLiteStore extends Store {
  readonly #prepared = new Map<string, (values: Value[]) => Result>();

  private constructor(
    path: string,
    private readonly options: StoreOptions,
    private readonly connection: Connection,
  ) {
    super(path, loadStatements("sqlite"));
  }

  static async connect(path: string, options: StoreOptions): Promise<SQLiteStore> {
    const driver = await loadDriver();
    if (path !== ":memory:" && !options.create && !existsSync(path)) {
      throw storeFailure(path, "not_a_ledger", "no such file");
    }
    // A read-only connection cannot clear away the -wal and -shm files that it makes, and a
    // writable one would fold a leftover -wal file into the database. So each has its case.
    const readOnly = options.readOnly && existsSync(`${path}-wal`);
    try {
      const file = path === ":memory:" ? path : resolve(path); // Never read as a `file:` URI.
      return new SQLiteStore(path, options, driver(file, readOnly));
    } catch (error) {
      throw translate(path, error, "unreachable");
    }
  }

  async configure(): Promise<void> {
    const { readOnly, durable, create, wal } = this.options;
    if (readOnly) await this.run("PRAGMA query_only = ON", []);
    await this.run(`PRAGMA synchronous = ${durable ? "FULL" : "NORMAL"}`, []);
    // The journal mode belongs to the file, so a database that is already in use keeps its own.
    const { rows } = await this.run("SELECT 1 FROM sqlite_master LIMIT 1", []);
    if (rows.length === 0 && create && wal) {
      await this.run("PRAGMA page_size = 2048", []); // Rows are short; commits write whole pages.
      await this.run("PRAGMA journal_mode = WAL", []);
    }
  }

  protected async begin(mode: Mode): Promise<boolean> {
    await nextTurn(); // The driver is synchronous: a queue of calls would starve timers and sockets.
    if (mode !== "read") await this.run("BEGIN IMMEDIATE", []);
    return mode !== "read";
  }

  protected now(): number {
    return (this.options.clock ?? Date.now)();
  }

  protected async run(sql: string, values: Value[]): Promise<Result> {
    // SQLite's own busy handler would block the event loop while it waits.
    let deadline: number | undefined;
    for (;;) {
      try {
        const statement = this.#prepared.get(sql) ?? this.connection.prepare(sql);
        this.#prepared.set(sql, statement);
        return statement(values);
      } catch (thrown) {
        const error = translate(this.name, thrown, "store_error");
        deadline ??= performance.now() + this.options.lockTimeoutMs;
        if (error.code !== "locked" || performance.now() >= deadline) throw error;
      }
      await sleep(Math.random() * LONGEST_PAUSE_MS);
    }
  }

  protected async disconnect(): Promise<void> {
    this.connection.close();
  }
}
