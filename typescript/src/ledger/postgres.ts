/** The PostgreSQL store, on `pg`. */

import type { Client } from "pg";
import { messageOf } from "../contract/thrown.js";
import { LedgerError, type StoreFailureCode, storeFailure } from "./errors.js";
import { loadStatements } from "./statements.js";
import { type Mode, type Result, Store, type StoreOptions, type Value } from "./store.js";

const ERROR_CODES: Record<string, StoreFailureCode> = {
  "25006": "read_only",
  "53100": "disk_full",
  "55P03": "locked",
  "40P01": "locked",
};
// So that a dead network is an error and not a hang.
const NETWORK_DEFAULTS = {
  connectionTimeoutMillis: 10_000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
};
// Node cannot bound TCP's retransmissions, so a statement's answer has a deadline instead.
const ANSWER_TIMEOUT_MS = 60_000;
const LONGEST_MS = 2 ** 31 - 1;
const NUMBER_TYPES = [20, 23]; // int8, which `pg` would give as text, and int4
const TYPES = { getTypeParser: (oid: number) => (NUMBER_TYPES.includes(oid) ? Number : String) };

/** `ref` and `unref` came with pg 8.7, and its type declarations lack them. */
type Connection = Client & { ref(): void; unref(): void };

export class PostgresStore extends Store {
  readonly #url: string;
  readonly #preparedNames = new Map<string, string>();
  #client: Connection | undefined;
  #isConfigured = false;

  constructor(
    url: string,
    private readonly options: StoreOptions,
  ) {
    super(url.replace(/(?<=:\/\/).*@|\?.*/g, ""), loadStatements("postgres"));
    this.#url = url;
  }

  async configure(): Promise<void> {
    const { lockTimeoutMs, readOnly, durable } = this.options;
    const lockTimeout = String(Math.min(Math.ceil(lockTimeoutMs), LONGEST_MS));
    await this.execute("configure", { lock_timeout: lockTimeout, read_only: readOnly, durable });
    this.#isConfigured = true;
  }

  protected async begin(mode: Mode): Promise<boolean> {
    this.#client ??= await this.#connect();
    if (!this.#isConfigured) await this.configure();
    if (mode === "transaction") await this.run("BEGIN", []);
    return mode === "transaction";
  }

  protected now(): number | null {
    return this.options.clock?.() ?? null;
  }

  protected async run(text: string, values: Value[]): Promise<Result> {
    const client = this.#client;
    // Never reconnect within a session: the rest of it would run outside its transaction.
    if (!client) throw storeFailure(this.name, "unreachable", "the connection was lost");
    const name = this.#preparedNames.get(text) ?? `run_terminal_${this.#preparedNames.size}`;
    this.#preparedNames.set(text, name);
    client.ref();
    try {
      const { rows, rowCount } = await client.query({ name, text, values, rowMode: "array" });
      return { rows, changed: rowCount ?? 0 };
    } catch (thrown) {
      const { code = "", severity, message } = thrown as Error & Record<string, string | undefined>;
      const isLost = severity === undefined || /^(08|57P)/.test(code);
      if (isLost) this.#drop(client);
      throw storeFailure(
        this.name,
        ERROR_CODES[code] ?? (isLost ? "unreachable" : "store_error"),
        message,
      );
    } finally {
      client.unref(); // An idle ledger does not keep the process alive.
    }
  }

  protected async disconnect(): Promise<void> {
    this.#client?.ref();
    await this.#client?.end();
  }

  async #connect(): Promise<Connection> {
    const client = await this.#createClient();
    client.on("error", () => this.#drop(client));
    try {
      await client.connect();
    } catch (thrown) {
      this.#drop(client);
      const { message, code = "no reason given" } = thrown as NodeJS.ErrnoException;
      throw storeFailure(this.name, "unreachable", message || code);
    }
    this.#isConfigured = false;
    return client;
  }

  async #createClient(): Promise<Connection> {
    const driver = await loadDriver();
    const { Client } = driver.default ?? driver;
    try {
      const settings = {
        ...NETWORK_DEFAULTS,
        query_timeout: Math.min(this.options.lockTimeoutMs + ANSWER_TIMEOUT_MS, LONGEST_MS),
        connectionString: this.#url,
        types: TYPES,
      };
      return new Client(settings as object) as Connection;
    } catch {
      // The driver's error may hold the whole URL, with its password.
      const message = `${this.name}: not a valid PostgreSQL URL; check its escapes and options`;
      throw new LedgerError("invalid_target", message);
    }
  }

  #drop(client: Connection): void {
    if (this.#client === client) this.#client = undefined;
    client.end().catch(() => {});
  }
}

async function loadDriver() {
  try {
    return await import("pg"); // Within `try`, bundlers take it as optional.
  } catch (cause) {
    const [why] = messageOf(cause).split("\n");
    const advice = "PostgreSQL needs a driver: npm install pg";
    throw new LedgerError("missing_driver", `${advice}. Loading it gave: ${why}`);
  }
}
