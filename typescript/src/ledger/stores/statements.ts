/** Loads the SQL that both SDKs share, which the build copies from schema/ledger. */

import { SQL_FILES } from "./sql.generated.js";

export interface Statement {
  sql: string;
  /** The parameters' names, in the order in which the driver takes their values. */
  names: string[];
  block: string;
}

export type Database = "sqlite" | "postgres";

const DATABASES: Database[] = ["sqlite", "postgres"];
const DIALECTS: Record<Database, [string, string][]> = JSON.parse(SQL_FILES["dialects.json"]);
const HEADING = /^-- (name|fragment|signal|listed signal): (\w+)$/m;
const BRACES = /\{(\w+)\}/g;
const END_OF_STATEMENT = /;\s*\n(?=\S)(?!END\b|BEGIN\n)/; // Not within a trigger.

/** The places for which its sender chooses the fragments. */
export const slotsOf = cached((database: Database, block: string): string[] => {
  const texts = readFiles(database);
  const names = Array.from(texts.get(block)?.matchAll(BRACES) ?? [], ([, name = ""]) => name);
  return [...new Set(names)].filter((name) => !texts.has(name)).sort();
});

/** Each choice is for one of its slots, and names some fragments, with spaces between them. */
export const statementsOf = cached((database: Database, block: string, ...choices: string[]) => {
  const texts = new Map(readFiles(database));
  if (!DATABASES.some((each) => readFiles(each).has(block))) {
    throw new TypeError(`the SQL has no block ${block}`);
  }
  for (const [at, slot] of slotsOf(database, block).entries()) {
    const names = choices[at]?.match(/\w+/g) ?? [];
    texts.set(slot, names.map((name) => texts.get(name)).join(" AND ") || "TRUE");
  }
  let sql = texts.get(block) ?? "";
  while (sql.match(BRACES)) sql = sql.replace(BRACES, (_, name) => texts.get(name) as string);
  for (const [pattern, replacement] of DIALECTS[database]) {
    sql = sql.replace(new RegExp(pattern, "g"), replacement);
  }
  return sql ? sql.split(END_OF_STATEMENT).map((each) => toStatement(database, each, block)) : [];
});

/** The text of every block and fragment. */
const readFiles = cached((database: Database) => {
  const [kinds, texts] = [new Map<string, string>(), new Map<string, string>()];
  const others = DATABASES.filter((each) => each !== database).map((each) => `${each}.sql`);
  for (const [file, content] of Object.entries(SQL_FILES)) {
    const [, ...parts] = others.includes(file) ? [] : content.split(HEADING);
    while (parts.length > 0) {
      const [kind, name, text] = parts.splice(0, 3) as [string, string, string];
      kinds.set(name, kind);
      texts.set(name, text.replace(/--.*/g, "").trim());
    }
  }
  const merge = texts.get("merge_signals") as string;
  const listing = texts.has("list_signals") ? `${texts.get("list_signals")};\n` : "";
  for (const [name, kind] of kinds) {
    if (kind !== "signal" && kind !== "listed signal") continue;
    const around = kind === "listed signal" ? listing + merge : merge;
    texts.set(name, around.split("{signals}").join(texts.get(name)));
  }
  return texts;
});

function toStatement(database: Database, text: string, block: string): Statement {
  const names: string[] = [];
  const sql = text.replace(/:(\w+)/g, (_, name) => {
    if (database === "sqlite" || !names.includes(name)) names.push(name);
    return database === "sqlite" ? "?" : `$${names.indexOf(name) + 1}`;
  });
  return { sql, names, block };
}

function cached<Words extends string[], T>(make: (...words: Words) => T): (...words: Words) => T {
  const made = new Map<string, T>();
  return (...words) => {
    const key = words.join();
    return made.get(key) ?? (made.set(key, make(...words)).get(key) as T);
  };
}
