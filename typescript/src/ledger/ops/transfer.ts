/** Exports and imports whole runs, a page at a time (LEDGER-14, LEDGER-16). */

import { MAX_OUTPUT, quote } from "../../contract/text.js";
import { LedgerError } from "../errors.js";
import { encode, intoRows } from "../model/event_pages.js";
import type { LedgerRow } from "../model/record.js";
import { WholeRun } from "../model/whole_run.js";
import { type Ask, idsOf, type Row, rowsOf, type Store } from "../stores/store.js";
import { entryColumns, orError, runColumns, tagRows, toWholeRun, valueColumns } from "./rows.js";

const PAGE = 500;
const VALUES_AT_ONCE = 20; // Each may be megabytes long.

export interface ImportCounts {
  added: number;
  updated: number;
  unchanged: number;
}

export async function* exportRows(
  ask: Ask,
  onError?: (error: LedgerError) => void,
): AsyncGenerator<LedgerRow> {
  for (let after = ""; ; ) {
    const page = await rowsOf(ask, "read", "whole_runs", { which: "page_of_ids", after });
    if (page.length === 0) return;
    after = page.at(-1)?.run_id as string;
    for await (const parts of withTheRest(ask, page)) {
      const run = orError(() => toWholeRun(...parts));
      if (run instanceof WholeRun) yield run.toDict();
      else if (onError) onError(run);
      else throw run;
    }
  }
}

export function importRows(
  store: Store,
  rows: Iterable<unknown> | AsyncIterable<unknown>,
): Promise<ImportCounts> {
  return store.transaction(async (ask) => {
    await ask("write", [["lock_keys", { keys: [""] }]]); // One import at a time.
    const counts = { added: 0, updated: 0, unchanged: 0 };
    const page: WholeRun[] = [];
    let size = 0;
    for await (const row of rows) {
      const run = WholeRun.fromDict(row);
      size +=
        (run.output?.length ?? 0) +
        JSON.stringify([run.input, run.requests, run.progress, run.journal]).length;
      for (const each of run.events) size += encode(each).length;
      if (page.push(run) === PAGE || size > MAX_OUTPUT) {
        await importPage(store.name, ask, page.splice(0), counts);
        size = 0;
      }
    }
    await importPage(store.name, ask, page, counts);
    return counts;
  });
}

/** Each run's rows, its large values, its stored log and its journal. */
async function* withTheRest(
  ask: Ask,
  page: Row[],
): AsyncGenerator<[Row[], Row | undefined, Row[], Row[]]> {
  const runs: [Row, ...Row[]][] = [];
  for (const row of page) {
    const last = runs.at(-1);
    if (last && last[0].run_id === row.run_id) last.push(row);
    else runs.push([row]);
  }
  for (let first = 0; first < runs.length; first += VALUES_AT_ONCE) {
    const some = runs.slice(first, first + VALUES_AT_ONCE);
    const run_ids = idsOf(some.map(([row]) => row).filter((row) => row.has_values));
    const kept = run_ids.length > 0 ? await rowsOf(ask, "read", "large_values", { run_ids }) : [];
    const values = new Map(kept.map((row) => [row.run_id, row]));
    for (const rows of some) {
      const [{ run_id, keep_events_ms, has_a_journal }] = rows;
      const log = keep_events_ms === null ? [] : await rowsOf(ask, "read", "whole_log", { run_id });
      const journal = has_a_journal
        ? await rowsOf(ask, "read", "journals", { run_ids: [run_id] })
        : [];
      yield [rows, values.get(run_id), log, journal];
    }
  }
}

async function importPage(place: string, ask: Ask, page: WholeRun[], counts: ImportCounts) {
  const listed = { which: "listed_ids", run_ids: page.map((run) => run.record.runId) };
  await ask("read", [["lock_listed", listed]]);
  const whole = await rowsOf(ask, "read", "whole_runs", listed);
  const stored = new Map<string, WholeRun>();
  for await (const [rows, ...rest] of withTheRest(ask, whole)) {
    stored.set(rows[0]?.run_id as string, toWholeRun(rows, ...rest));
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
      throw new LedgerError("import_conflict", `${place}: ${problem}`);
    }
    changed.set(runId, run);
  }
  const runs = [...changed.values()];
  const sets = {
    runs: runs.map(runColumns),
    entries: runs.flatMap(entryColumns),
    values: runs.map(valueColumns),
    journal: runs.flatMap(({ record, journal }) =>
      journal.map((each) => ({ ...each, run_id: record.runId, value: JSON.stringify(each.value) })),
    ),
    events: runs.flatMap((run) => [...intoRows(run.record.runId, 0, run.events.map(encode))]),
  };
  const replaced = [...changed.keys()].filter((id) => stored.has(id));
  await ask("write", [
    ["bring_back_keys", { run_ids: replaced }],
    ["delete_listed", { run_ids: replaced }],
    ["insert_whole", sets],
    ["index_tags", { tags: runs.flatMap(({ record }) => tagRows(record.runId, record.tags)) }],
  ]);
}
