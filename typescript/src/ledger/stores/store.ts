/** What the ledger needs from a database: one connection, which runs scripts of named blocks. */

import { compareCodePoints } from "../../contract/text.js";
import { LedgerError } from "../errors.js";
import { type Database, type Statement, slotsOf, statementsOf } from "./statements.js";

export type Value = string | number | null;
export type Row = Record<string, Value>;
export type Bindings = Record<string, Value | undefined>;
/** A block's name, with the fragments for its slots and its parameters. Lists are sent as JSON. */
export type Step = [block: string, given?: Record<string, Value | undefined | unknown[]>];
/** The rows that a block gave. */
export type Answers = (block: string) => Row[];
export type Script = [Statement, Bindings][];
/** A scan may read whole tables. */
export type Mode = "read" | "scan" | "write";
/** The ids of runs that have changed, or null if any may have. */
export type News = string[] | null;
export type Ask = (mode: Mode, steps: Step[]) => Promise<Answers>;

/** How long a call waits at most, if the store's options do not say less. */
export interface Patience {
  forALockMs: number;
  forAnAnswerMs: number;
  /** How long a lease must have been out for the call to recover its run. */
  sparedMs?: number;
}

export interface StoreOptions {
  create: boolean;
  readOnly: boolean;
  durable: boolean;
  wal: boolean;
  lockTimeoutMs: number;
  clock: (() => number) | undefined;
}

export const UNHURRIED: Patience = { forALockMs: Infinity, forAnAnswerMs: Infinity };

/** Run one block, and give its rows. */
export async function rowsOf(ask: Ask, mode: Mode, ...step: Step): Promise<Row[]> {
  return (await ask(mode, [step]))(step[0]);
}

export function byRunId(a: Bindings, b: Bindings): number {
  return compareCodePoints(a.run_id as string, b.run_id as string);
}

export function idsOf(rows: Row[]): string[] {
  return rows.map((row) => row.run_id as string);
}

/** It connects at its first call, and again when it has lost its connection. */
export abstract class Store {
  abstract readonly database: Database;
  /** A server locks rows. A file is locked whole. */
  abstract readonly isAServer: boolean;
  protected isClosing = false;
  /** How often the writer has changed. */
  #writers = 0;
  #lastWriter: unknown;
  #lastJob: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(
    readonly name: string,
    public options: StoreOptions,
  ) {}

  /** Whether `awaitNews` tells which runs have changed. */
  get namesItsNews(): boolean {
    return false;
  }

  /** Run the steps as one transaction, in one round trip. `by` is for `version`. */
  readonly ask = (mode: Mode, steps: Step[], patience = UNHURRIED, by?: object): Promise<Answers> =>
    this.use(patience, () => {
      if (mode === "write") this.#noteWrite(by);
      return this.#send([[`begin_${mode}`], ...steps, [`end_${mode}`]], patience);
    });

  /** For the rare writes that depend on what they read. The calls within share one commit. */
  transaction<T>(body: (ask: Ask) => Promise<T>, patience = UNHURRIED): Promise<T> {
    return this.use(patience, async () => {
      this.#noteWrite(undefined);
      await this.#send([["begin_write"]], patience);
      const result = await body((_, steps) => this.#send(steps, patience));
      await this.#send([["end_write"]], patience);
      return result;
    });
  }

  /** Clear what has been deleted out of the store's files, where a client can. */
  async scrub(): Promise<void> {}

  /** Two versions are equal only if nobody but `by` has written in between. */
  async version(patience: Patience, by: object): Promise<unknown> {
    if (statementsOf(this.database, "version").length === 0) return Symbol();
    this.#noteWrite(by);
    const writers = this.#writers;
    const [row] = (await this.ask("read", [["version"]], patience))("version");
    return `${writers} ${row?.data_version}`;
  }

  /** The calls that were made before it still run. */
  close(): Promise<void> {
    this.isClosing = true;
    return this.#enqueue(() => {
      this.#isClosed = true;
      return this.disconnect();
    });
  }

  /** A store with its own connection to this database, or itself if there can be only one. */
  abstract another(): Store;
  /** Wait a moment for others' writes. Gives `undefined` where none are ever told. */
  abstract awaitNews(): Promise<News | undefined>;
  protected abstract getReady(patience: Patience): Promise<void>;
  /** Each statement's rows. It supplies the store's parameters, and throws `LedgerError`. */
  protected abstract exchange(script: Script, patience: Patience): Promise<Row[][]>;
  /** Never throws. */
  protected abstract rollBack(): Promise<void>;
  protected abstract disconnect(): Promise<void>;

  protected use<T>(patience: Patience, job: () => Promise<T>): Promise<T> {
    return this.#enqueue(async () => {
      if (this.#isClosed) throw new LedgerError("closed", `${this.name}: the ledger is closed`);
      try {
        await this.getReady(patience);
        return await job();
      } catch (error) {
        // Closing must not wait for each call in turn to find the server gone.
        this.#isClosed = this.isClosing && Object(error).code === "unreachable";
        await this.rollBack();
        throw error;
      }
    });
  }

  #noteWrite(by: object | undefined): void {
    if (by !== this.#lastWriter) this.#writers++;
    this.#lastWriter = by;
  }

  async #send(steps: Step[], patience: Patience): Promise<Answers> {
    const script: Script = [];
    for (const [block, given = {}] of steps) {
      const choices = slotsOf(this.database, block).map((slot) => given[slot] as string);
      const statements = statementsOf(this.database, block, ...choices);
      const values: Bindings = { even_if_unreadable: 0 };
      for (const [name, value] of statements.length > 0 ? Object.entries(given) : []) {
        values[name] = Array.isArray(value) ? JSON.stringify(value) : value;
      }
      for (const statement of statements) script.push([statement, values]);
    }
    const results = await this.exchange(script, patience);
    return (block) => results.flatMap((rows, at) => (script[at]?.[0].block === block ? rows : []));
  }

  #enqueue<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#lastJob.then(job);
    this.#lastJob = result.catch(() => {});
    return result;
  }
}
