/** Loads the SQL that both SDKs share, which the build copies from schema/ledger. */

import { SQL_FILES } from "./sql.generated.js";

export interface Statement {
  sql: string;
  /** The parameters' names, in the order in which the driver takes their values. */
  names: string[];
}

/** Each named block as a list of statements. */
export function loadStatements(store: "sqlite" | "postgres"): Map<string, Statement[]> {
  const blocks = new Map<string, string>();
  for (const file of [SQL_FILES.common, SQL_FILES[store]]) {
    for (const block of file.split("\n-- name: ").slice(1)) {
      const [name = "", ...body] = block.replace(/--.*/g, "").split("\n");
      blocks.set(name, body.join("\n").trim());
    }
  }
  const expand = (sql: string): string =>
    sql.replace(/\{(\w+)\}/g, (_, name) => expand(blocks.get(name) as string));
  const parse = (text: string): Statement => {
    const names: string[] = [];
    const sql = text.replace(/:(\w+)/g, (_, name) => {
      if (store === "sqlite" || !names.includes(name)) names.push(name);
      return store === "sqlite" ? "?" : `$${names.indexOf(name) + 1}`;
    });
    return { sql, names };
  };
  return new Map(
    [...blocks].map(([name, body]) => [name, expand(body).split(";").filter(Boolean).map(parse)]),
  );
}
