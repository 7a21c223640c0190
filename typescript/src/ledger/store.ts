/** What the ledger needs from a database: named statements, run one session at a time. */

import { LedgerError } from "./errors.js";
import type { Statement } from "./statements.js";

export type Value = string | number | boolean | null;
export type Row = Value[];
export type Bindings = Record<string, Value | undefined>;
/** "block" is a write that is a single named block, which a store may run with no transaction. */
export type Mode = "read" | "block" | "transaction";

export interface Result {
  rows: Row[];
  changed: number;
}

export interface StoreOptions {
  create: boolean;
  readOnly: boolean;
  durable: boolean;
  wal: boolean;
  lockTimeoutMs: number;
  clock: (() => number) | undefined;
}

export abstract class Store {
  #turn: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(
    readonly name: string,
    private readonly statements: Map<string, Statement[]>,
  ) {}

  /** Sole use of the connection. `body` gets the `now` parameter for its statements. */
  session<T>(mode: Mode, body: (now: number | null) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      if (this.#closed) throw new LedgerError("closed", `${this.name}: the ledger is closed`);
      const inTransaction = await this.begin(mode);
      try {
        const result = await body(this.now());
        if (inTransaction) await this.run("COMMIT", []);
        return result;
      } catch (error) {
        if (inTransaction) await this.run("ROLLBACK", []).catch(() => {});
        throw error;
      }
    });
  }

  /** Run a block, and give the rows of its last statement. */
  async query(name: string, parameters: Bindings): Promise<Row[]> {
    return (await this.#runBlock(name, parameters)).rows;
  }

  /** Run a block, and give the first column of its rows. */
  async ids(name: string, parameters: Bindings): Promise<string[]> {
    return (await this.query(name, parameters)).map(([id]) => id as string);
  }

  /** Run a block, and give the number of rows that its last statement changed. */
  async execute(name: string, parameters: Bindings): Promise<number> {
    return (await this.#runBlock(name, parameters)).changed;
  }

  async executeMany(name: string, batch: Bindings[]): Promise<void> {
    for (const parameters of batch) await this.#runBlock(name, parameters);
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#closed) return;
      this.#closed = true;
      await this.disconnect();
    });
  }

  /** Apply the options to the connection, within the first session. */
  abstract configure(): Promise<void>;
  /** Get ready for a session, and tell whether that opened a transaction. */
  protected abstract begin(mode: Mode): Promise<boolean>;
  protected abstract now(): number | null;
  /** Rejects only with a LedgerError. */
  protected abstract run(sql: string, values: Value[]): Promise<Result>;
  protected abstract disconnect(): Promise<void>;

  async #runBlock(name: string, parameters: Bindings): Promise<Result> {
    let result: Result = { rows: [], changed: 0 };
    for (const { sql, names } of this.statements.get(name) as Statement[]) {
      const values = names.map((parameter) => parameters[parameter] ?? null);
      result = await this.run(sql, values);
    }
    return result;
  }

  #inTurn<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(job);
    this.#turn = result.catch(() => {});
    return result;
  }
}
