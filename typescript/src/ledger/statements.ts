/** Loads the SQL that both SDKs share, which the build copies from schema/ledger. */

import { SQL_FILES } from "./sql.generated.js";

export interface Statement {
  sql: string;
  /** The parameters' names, in the order in which the driver takes their values. */
  names: string[];
  block: string;
}

export type SqlFile = keyof typeof SQL_FILES;

const SHARED: SqlFile[] = [
  "common",
  "tables",
  "signals",
  "starts",
  "leases",
  "deliveries",
  "queries",
  "transfer",
];

/** Gives each named block as a list of statements. common.sql explains the notation. */
export class Statements {
  readonly #blocks = new Map<string, string>();
  readonly #parsed = new Map<string, Statement[]>();

  /** `files` are the store's own, and then any that replace some blocks. */
  constructor(readonly files: SqlFile[]) {
    for (const file of [...SHARED, ...files]) {
      for (const block of SQL_FILES[file].split("\n-- name: ").slice(1)) {
        const [name = "", ...body] = block.replace(/--.*/g, "").split("\n");
        this.#blocks.set(name, body.join("\n").trim());
      }
    }
  }

  of(block: string): Statement[] {
    let statements = this.#parsed.get(block);
    if (!statements) {
      const texts = this.#expand(`{${block}}`).split(/; *\n/);
      statements = texts.filter((text) => text.trim()).map((text) => this.#parse(text, block));
      this.#parsed.set(block, statements);
    }
    return statements;
  }

  #expand(sql: string): string {
    return sql.replace(/\{(\w+)(?:\((\w+)\))?\}/g, (_, name, word = "") =>
      this.#expand((this.#blocks.get(name) as string).replaceAll("@", word)),
    );
  }

  #parse(text: string, block: string): Statement {
    const [names, isSqlite]: [string[], boolean] = [[], this.files[0] === "sqlite"];
    const sql = text.replace(/:(\w+)/g, (_, name) => {
      if (isSqlite || !names.includes(name)) names.push(name);
      return isSqlite ? "?" : `$${names.indexOf(name) + 1}`;
    });
    return { sql, names, block };
  }
}
