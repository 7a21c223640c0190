/** Exports and imports whole runs, a page at a time (LEDGER-14, LEDGER-16). */

import { quote } from "../contract/text.js";
import { entryColumns, listed, runColumns, toWholeRun } from "./columns.js";
import { LedgerError } from "./errors.js";
import type { LedgerRow } from "./record.js";
import type { Row, Store } from "./store.js";
import { WholeRun } from "./whole_run.js";

const PAGE = 500;

export interface ImportCounts {
  added: number;
  updated: number;
  unchanged: number;
}

export async function* exportRows(
  store: Store,
  onError?: (error: LedgerError) => void,
): AsyncGenerator<LedgerRow> {
  let after = "";
  for (;;) {
    const page = await store.session("read", () => store.query("page_of_whole", { after }));
    if (page.length === 0) return;
    const byRun = new Map<string, Row[]>();
    for (const row of page) {
      after = row[0] as string;
      if (!byRun.has(after)) byRun.set(after, []);
      byRun.get(after)?.push(row);
    }
    for (const rows of byRun.values()) {
      try {
        yield toWholeRun(rows).toDict();
      } catch (error) {
        if (!(onError && error instanceof LedgerError)) throw error;
        onError(error);
      }
    }
  }
}

export function importRows(
  store: Store,
  rows: Iterable<unknown> | AsyncIterable<unknown>,
): Promise<ImportCounts> {
  return store.session("transaction", async () => {
    await store.execute("lock_key", { key: "" }); // One import at a time.
    const counts = { added: 0, updated: 0, unchanged: 0 };
    const page: WholeRun[] = [];
    for await (const row of rows) {
      if (page.push(WholeRun.fromDict(row)) === PAGE)
        await importPage(store, page.splice(0), counts);
    }
    await importPage(store, page, counts);
    return counts;
  });
}

async function importPage(store: Store, page: WholeRun[], counts: ImportCounts): Promise<void> {
  const stored = new Map<string, WholeRun>();
  for (const id of await store.ids("lock_listed", listed(page.map((run) => run.record.runId)))) {
    stored.set(id, toWholeRun(await store.query("get_whole", { run_id: id })));
  }
  const changed = new Map<string, WholeRun>();
  for (const run of page) {
    const { runId, terminal } = run.record;
    const current = changed.get(runId) ?? stored.get(runId);
    if (current === undefined) {
      counts.added++;
    } else if (current.continues(run)) {
      counts.unchanged++;
      continue;
    } else if (run.continues(current) && (current.record.terminal?.equals(terminal) ?? true)) {
      counts.updated++;
    } else {
      const problem = `run ${quote(runId)} is already stored with another ending or history`;
      throw new LedgerError("import_conflict", `${store.name}: ${problem}`);
    }
    changed.set(runId, run);
  }
  await store.execute("delete_listed", listed([...changed.keys()].filter((id) => stored.has(id))));
  await store.executeMany("insert_run", [...changed.values()].map(runColumns));
  await store.executeMany("insert_entry", [...changed.values()].flatMap(entryColumns));
}
