/** The SQLite store. */

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep, setImmediate as yieldToLoop } from "node:timers/promises";
import { LedgerError, storeFailure } from "../../errors.js";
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
import {
  checkInPlace,
  type Identities,
  identify,
  sideFiles,
  sizeOf,
  unlockSideFiles,
} from "./files.js";

const LONGEST_PAUSE_MS = 4;
const LOOK_EVERY_MS = 15;
const LOOKS_AT_ONCE = 80;
const WAL_LIMIT_BYTES = 4 << 20;
const [WAL_HEADER_BYTES, FRAME_HEADER_BYTES] = [32, 24];
const STILL_READ = "a reader still uses the WAL";
const NOT_SCRUBBED =
  "what was deleted is still in the files, until this call is repeated with success";
const TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0";
const KEY_OF_TABLE = "SELECT 1 FROM pragma_table_info(?) WHERE pk";
const AT_ONCE: Patience = { ...UNHURRIED, forALockMs: 0 };

export class SQLiteStore extends Store {
  readonly database = "sqlite";
  readonly isAServer = false;
  readonly #path: string;
  readonly #prepared = new Map<string, (values: Value[]) => Row[]>();
  #connection: Connection | undefined;
  /** The database's own, which is the same for all of a ledger's connections. */
  #identity: Identities = [];
  #openFiles: Identities = [];
  #walFile = "";
  #hasOnlyShortCalls = false;
  #seen: unknown;

  constructor(
    path: string,
    options: StoreOptions,
    private readonly driver: Connect,
  ) {
    super(path, options);
    this.#path = path === ":memory:" ? path : resolve(path); // Never read as a `file:` URI.
  }

  another(): Store {
    if (this.#path === ":memory:") return this;
    const options = { ...this.options, create: false };
    const other = new SQLiteStore(this.#path, options, this.driver);
    other.#identity = this.#identity;
    other.#hasOnlyShortCalls = true;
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

  /** `secure_delete` would miss the copies that page splits and other writers have left. */
  override async scrub(): Promise<void> {
    if (this.#path === ":memory:") return;
    await this.use(UNHURRIED, async () => {
      await this.#vacuum();
      const deadline = performance.now() + this.options.lockTimeoutMs;
      while (!(await this.#emptyWal())) {
        if (performance.now() >= deadline) throw storeFailure(this.name, "locked", STILL_READ);
        await sleep(Math.random() * LONGEST_PAUSE_MS);
      }
    }).catch((error) => {
      if (!(error instanceof LedgerError)) throw error;
      throw new LedgerError(error.code, `${error.message}; ${NOT_SCRUBBED}`);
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
      [this.#walFile] = sideFiles(this.#path);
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
    if (script.at(-1)?.[0].block === "end_write") {
      this.#confirmWrite();
      try {
        if (sizeOf(this.#walFile) > WAL_LIMIT_BYTES) await this.#checkpoint(AT_ONCE);
      } catch {} // The next commit tries again.
    }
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
    await run("PRAGMA wal_autocheckpoint = 0"); // See `#checkpoint`.
    await run(`PRAGMA journal_size_limit = ${WAL_LIMIT_BYTES}`); // So a larger file is a full one.
    // Or a statement on a set of runs journals itself in a file.
    if (this.#hasOnlyShortCalls) await run("PRAGMA temp_store = MEMORY");
  }

  /** It would renumber the rows of a table with no key or index, so each is lent an index. */
  async #vacuum(): Promise<void> {
    const indexes: string[] = [];
    try {
      for (const row of await this.#runOnce(TABLES)) {
        const name = String(row.name);
        const isTheApps = !/^(sqlite|run_terminal)_/.test(name);
        if (!isTheApps || (await this.#run(KEY_OF_TABLE, [name], UNHURRIED)).length > 0) continue;
        const index = `run_terminal_${randomUUID().replaceAll("-", "")}`;
        const table = name.replaceAll('"', '""');
        await this.#runOnce(`CREATE INDEX ${index} ON "${table}" (0) WHERE 0`);
        indexes.push(index);
      }
      await this.#runOnce("VACUUM");
    } finally {
      for (const index of indexes) await this.#runOnce(`DROP INDEX IF EXISTS ${index}`);
    }
  }

  /** The first commit after a whole checkpoint begins the WAL anew, and cuts off the rest. */
  async #emptyWal(): Promise<boolean> {
    if (sizeOf(this.#walFile) === 0) return true;
    if (!(await this.#checkpoint(UNHURRIED))) return false;
    try {
      await this.#runOnce("PRAGMA journal_size_limit = 0");
      await this.#runOnce("BEGIN IMMEDIATE");
      const [header] = await this.#runOnce("SELECT * FROM pragma_user_version, pragma_page_size");
      await this.#runOnce(`PRAGMA user_version = ${header?.user_version}`); // Writes one page.
      await this.#runOnce("COMMIT");
      const onePage = WAL_HEADER_BYTES + FRAME_HEADER_BYTES + Number(header?.page_size);
      return sizeOf(this.#walFile) <= onePage;
    } finally {
      await this.#runOnce(`PRAGMA journal_size_limit = ${WAL_LIMIT_BYTES}`);
    }
  }

  /**
   * Copy the WAL into the database as far as readers allow, and say whether that was all.
   *
   * Before SQLite 3.51.3, commits are lost if a writer begins the WAL anew just as a checkpoint
   * starts. So a second connection holds the write lock. The modes that take that lock
   * themselves will not do, since they go on without it when it is busy.
   */
  async #checkpoint(patience: Patience): Promise<boolean> {
    const guard = this.#connect();
    try {
      await this.#persist(patience, () => guard.prepare("BEGIN IMMEDIATE")([]));
      const [result] = await this.#run("PRAGMA wal_checkpoint(PASSIVE)", [], AT_ONCE);
      return !result?.busy && result?.checkpointed === result?.log;
    } finally {
      guard.close();
    }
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

  #run(sql: string, values: Value[], patience: Patience): Promise<Row[]> {
    return this.#persist(patience, () => {
      const statement = this.#prepared.get(sql) ?? (this.#connection as Connection).prepare(sql);
      this.#prepared.set(sql, statement);
      return statement(values);
    });
  }

  /** The statement is not kept, since some pragmas act when they are prepared. */
  #runOnce(sql: string): Promise<Row[]> {
    return this.#persist(UNHURRIED, () => (this.#connection as Connection).prepare(sql)([]));
  }

  async #persist(patience: Patience, attempt: () => Row[]): Promise<Row[]> {
    // SQLite's own busy handler would block the event loop while it waits.
    let deadline: number | undefined;
    for (;;) {
      try {
        return attempt();
      } catch (thrown) {
        const error = translate(this.name, thrown, "store_error");
        deadline ??= performance.now() + Math.min(this.options.lockTimeoutMs, patience.forALockMs);
        if (error.code !== "locked" || performance.now() >= deadline) throw error;
      }
      await sleep(Math.random() * LONGEST_PAUSE_MS);
    }
  }
}
