/** The SQLite store. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep, setImmediate as yieldToLoop } from "node:timers/promises";
import { type LedgerError, storeFailure } from "../../errors.js";
import type { SqlFile } from "../statements.js";
import {
  type Bindings,
  type News,
  type Patience,
  type Row,
  type Script,
  Store,
  type StoreOptions,
  UNHURRIED,
  type Value,
} from "../store.js";
import { type Connect, type Connection, translate } from "./driver.js";
import { checkInPlace, type Identities, identify, sideFiles, unlockSideFiles } from "./files.js";

const LONGEST_PAUSE_MS = 4;
const LOOK_EVERY_MS = 15;
const LOOKS_AT_ONCE = 80;

export class SQLiteStore extends Store {
  readonly isAServer = false;
  readonly #path: string;
  readonly #prepared = new Map<string, (values: Value[]) => Row[]>();
  #connection: Connection | undefined;
  /** The database's own, which is the same for all of a ledger's connections. */
  #identity: Identities = [];
  #openFiles: Identities = [];
  #seen: unknown;

  constructor(
    path: string,
    options: StoreOptions,
    private readonly driver: Connect,
    files: SqlFile[] = ["sqlite"],
  ) {
    super(path, options, files);
    this.#path = path === ":memory:" ? path : resolve(path); // Never read as a `file:` URI.
  }

  another(): Store {
    if (this.#path === ":memory:") return this;
    const options = { ...this.options, create: false };
    const other = new SQLiteStore(this.#path, options, this.driver, this.files);
    other.#identity = this.#identity;
    return other;
  }

  /** It goes straight to the connection, since an idle process does this all day. */
  async awaitNews(): Promise<News> {
    const read = await this.use(UNHURRIED, async () =>
      (this.#connection as Connection).prepare("PRAGMA data_version"),
    );
    return new Promise((resolve) => {
      let looks = 0;
      const timer = setInterval(() => {
        try {
          const seen = this.#seen;
          this.#seen = read([])[0]?.data_version;
          if (seen === this.#seen && ++looks < LOOKS_AT_ONCE) return;
          resolve(seen === this.#seen ? [] : null);
        } catch {
          resolve(null); // Without WAL, a writer's lock keeps readers out: that is news too.
        }
        clearInterval(timer);
      }, LOOK_EVERY_MS).unref();
    });
  }

  protected async getReady(patience: Patience): Promise<void> {
    await yieldToLoop(); // The driver blocks: a queue of calls would starve timers and sockets.
    checkInPlace(this.name, this.#identity);
    if (this.#connection) return;
    this.#connection = this.#connect();
    try {
      await this.#configure(patience);
      if (this.#path === ":memory:") return;
      if (this.#identity.length === 0) this.#identity = identify(this.#path);
      this.#openFiles = [...this.#identity, ...(await this.#identifySideFiles(patience))];
    } catch (error) {
      await this.disconnect();
      throw error;
    }
  }

  protected async exchange(script: Script, patience: Patience): Promise<Row[][]> {
    const results = [];
    const ours: Bindings = { spared_ms: patience.sparedMs ?? 0 };
    for (const [{ sql, names }, given] of script) {
      // Only when the wait for the lock is over.
      if (names.length > 0) ours.now ??= (this.options.clock ?? Date.now)();
      const values = names.map((name) => given[name] ?? ours[name] ?? null);
      results.push(await this.#run(sql, values, patience));
    }
    if (script.at(-1)?.[0].block === "end_write") this.#confirmWrite();
    return results;
  }

  protected async rollBack(): Promise<void> {
    try {
      this.#connection?.prepare("ROLLBACK")([]);
    } catch {} // No transaction was open.
  }

  protected async disconnect(): Promise<void> {
    this.#connection?.close();
    this.#connection = undefined;
    this.#prepared.clear();
  }

  #connect(): Connection {
    const [path, { create, readOnly }] = [this.#path, this.options];
    if (path !== ":memory:") {
      if (!create && !existsSync(path))
        throw storeFailure(this.name, "not_a_ledger", "no such file");
      if (!readOnly) unlockSideFiles(path);
    }
    try {
      // A read-only connection cannot clear away the -wal and -shm files that it makes, and a
      // writable one would fold a leftover -wal file into the database. So each has its case.
      return this.driver(path, readOnly && existsSync(`${path}-wal`));
    } catch (error) {
      throw translate(this.name, error, "unreachable");
    }
  }

  async #configure(patience: Patience): Promise<void> {
    const run = (sql: string) => this.#run(sql, [], patience);
    const { readOnly, durable, create, wal } = this.options;
    if (readOnly) await run("PRAGMA query_only = ON");
    // The journal mode belongs to the file, so a database that is already in use keeps its own.
    if ((await run("SELECT 1 FROM sqlite_master LIMIT 1")).length === 0 && create && wal) {
      await run("PRAGMA page_size = 2048"); // Rows are short; commits write whole pages.
      await run("PRAGMA journal_mode = WAL");
    }
    // Without WAL, only EXTRA flushes the step that commits. On macOS, only fullfsync flushes.
    const safest = (await this.#isWal(patience)) ? "FULL" : "EXTRA";
    await run(`PRAGMA synchronous = ${durable ? safest : "NORMAL"}`);
    await run(`PRAGMA fullfsync = ${durable}`);
  }

  async #identifySideFiles(patience: Patience): Promise<Identities> {
    await this.#run("PRAGMA schema_version", [], patience); // A read opens them, and holds them.
    return (await this.#isWal(patience)) ? identify(...sideFiles(this.#path)) : [];
  }

  async #isWal(patience: Patience): Promise<boolean> {
    return (await this.#run("PRAGMA journal_mode", [], patience))[0]?.journal_mode === "wal";
  }

  /** Only here are the side files checked too, since each look costs a system call. */
  #confirmWrite(): void {
    try {
      checkInPlace(this.name, this.#openFiles);
    } catch (error) {
      this.#identity = this.#openFiles; // So that later calls fail before they begin.
      (error as LedgerError).isInDoubt = true;
      throw error;
    }
  }

  async #run(sql: string, values: Value[], patience: Patience): Promise<Row[]> {
    // SQLite's own busy handler would block the event loop while it waits.
    let deadline: number | undefined;
    for (;;) {
      try {
        const statement = this.#prepared.get(sql) ?? (this.#connection as Connection).prepare(sql);
        this.#prepared.set(sql, statement);
        return statement(values);
      } catch (thrown) {
        const error = translate(this.name, thrown, "store_error");
        deadline ??= performance.now() + Math.min(this.options.lockTimeoutMs, patience.forALockMs);
        if (error.code !== "locked" || performance.now() >= deadline) throw error;
      }
      await sleep(Math.random() * LONGEST_PAUSE_MS);
    }
  }
}
