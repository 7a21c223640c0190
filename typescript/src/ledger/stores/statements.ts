/** Loads the SQL that both SDKs share, which the build copies from schema/ledger. */

import { SQL_FILES } from "./sql.generated.js";

export interface Statement {
  sql: string;
  /** The parameters' names, in the order in which the driver takes their values. */
  names: string[];
  block: string;
}

interface Block {
  statements: Statement[];
  required: string[];
  allowed: string[];
}

export type SqlFile = keyof typeof SQL_FILES;

const DATABASES: SqlFile[] = ["sqlite", "postgres"];
const SHARED = [
  ...["common", "tables", "signals", "starts", "inputs", "approvals", "leases"],
  ...["deliveries", "events", "queries", "transfer", "erasure"],
];
const FROM_THE_STORE = ["now", "spared_ms", "lock_timeout", "read_only", "durable"];
const PARAMETER = /:(\w+)(\??)/g;

/** `files` are the database's own, and then any that add some blocks. */
export const loadBlock = cached((block: string, ...files: SqlFile[]): Block => {
  const { blocks, sent } = readFiles(...files);
  if (!sent.includes(block)) throw new TypeError(`the SQL does not list ${block} as sent`);
  const parse = (text: string): Statement => {
    const [names, isSqlite]: [string[], boolean] = [[], files[0] === "sqlite"];
    const sql = text.replace(PARAMETER, (_, name) => {
      if (isSqlite || !names.includes(name)) names.push(name);
      return isSqlite ? "?" : `$${names.indexOf(name) + 1}`;
    });
    return { sql, names, block };
  };
  // Those of both databases, so that a mistake shows on either.
  const both = DATABASES.map((own) =>
    expand(`{${block}}`, readFiles(own, ...files.slice(1)).blocks),
  );
  const found = [...both.join(" ").matchAll(PARAMETER)];
  const namesOf = (matches: string[][]) =>
    [...new Set(matches.map(([, name = ""]) => name))].filter((n) => !FROM_THE_STORE.includes(n));
  const texts = expand(`{${block}}`, blocks).split(/; *\n/);
  return {
    statements: texts.filter((text) => text.trim()).map(parse),
    required: namesOf(found.filter(([, , isOptional]) => !isOptional)),
    allowed: namesOf(found),
  };
});

/** Every block's text, and the blocks that may be sent. */
const readFiles = cached((...files: SqlFile[]) => {
  const [blocks, sent]: [Map<string, string>, string[]] = [new Map(), []];
  for (const text of [...SHARED, ...files].map((file) => SQL_FILES[file as SqlFile])) {
    for (const [, names = ""] of text.matchAll(/\n-- sent: (.*)/g)) sent.push(...names.split(" "));
    for (const block of text.split("\n-- name: ").slice(1)) {
      const [name = "", ...body] = block.replace(/--.*/g, "").split("\n");
      blocks.set(name, body.join("\n").trim());
    }
  }
  return { blocks, sent };
});

function expand(sql: string, blocks: Map<string, string>): string {
  return sql.replace(/\{(\w+)(?:\(([\w()]+)\))?\}/g, (_, name, word = "") =>
    expand((blocks.get(name) as string).replaceAll("@", word), blocks),
  );
}

function cached<Words extends string[], T>(make: (...words: Words) => T): (...words: Words) => T {
  const made = new Map<string, T>();
  return (...words) => {
    const key = words.join();
    return made.get(key) ?? (made.set(key, make(...words)).get(key) as T);
  };
}
