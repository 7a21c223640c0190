/** Prunes old runs and erases a user's texts, a page at a time (LEDGER-17, ERASE rules). */

import { idsOf, type Row, rowsOf, type Step, type Store } from "../stores/store.js";
import { type FilterParameters, selection } from "./filters.js";

const PAGE = 500;

export async function prune(store: Store, before: number, unstarted: boolean): Promise<number> {
  const prunable = { before, unstarted: Number(unstarted) };
  // Kept for later pages, so that a burst is walked only once.
  const isNeeded = new Map<string, boolean>();
  for (let pruned = 0, after = ""; ; ) {
    const page = idsOf(await rowsOf(store.ask, "read", "page_of_prunable", { ...prunable, after }));
    if (page.length === 0) return pruned;
    after = page.at(-1) as string;
    pruned += await store.transaction(async (ask) => {
      const read = (block: string, run_ids: string[]) =>
        rowsOf(ask, "read", block, { ...prunable, run_ids });
      const locked = idsOf(await read("lock_prunable", page));
      const unjudged = locked.filter((runId) => !isNeeded.has(runId));
      for (const verdict of judge(await read("what_follows", unjudged))) isNeeded.set(...verdict);
      const run_ids = locked.filter((runId) => !isNeeded.get(runId));
      for (const runId of locked) isNeeded.delete(runId);
      await ask("write", [
        ["close_requests", { run_ids }],
        ["delete_listed", { run_ids }],
      ]);
      return run_ids.length;
    });
  }
}

/** The open runs come first. Their descendants are erased too, since they did the same work. */
export async function erase(store: Store, filters: FilterParameters): Promise<number> {
  const runIds = idsOf(await rowsOf(store.ask, "scan", "to_erase", selection(filters)));
  const found = new Set(runIds);
  let erased = 0;
  for (let first = 0; first < runIds.length; ) {
    const run_ids = runIds.slice(first, first + PAGE);
    const undelivered = { successors: "undelivered_runs", run_ids };
    const passed = await rowsOf(store.ask, "read", "passed_inputs", undelivered);
    const shared = passed.filter((row) => !found.has(row.run_id as string));
    const successors = new Set(shared.map((row) => row.successor));
    const unshared = run_ids.filter((runId) => !successors.has(runId));
    const firstSteps = ["lock_listed", "stop_to_erase", "bring_back_keys", "children"];
    const steps = firstSteps.map((block): Step => [block, { run_ids }]);
    const answers = await store.ask("write", [...steps, ["erase", { run_ids, unshared }]]);
    for (const child of idsOf(answers("children"))) {
      if (!found.has(child)) runIds.push(child);
      found.add(child);
    }
    erased += answers("erase").length;
    first += run_ids.length;
  }
  await store.scrub();
  return erased;
}

/** A run is needed if it stays, or if a run that is needed comes after it or is its child. */
function judge(rows: Row[]): [runId: string, isNeeded: boolean][] {
  const needs = new Map<unknown, unknown[]>(rows.map((row) => [row.run_id, [row.parent]]));
  for (const row of rows) needs.get(row.next_run)?.push(row.run_id);
  const needed = new Set<unknown>(idsOf(rows.filter((row) => row.stays)));
  // The set grows meanwhile.
  for (const runId of needed) for (const other of needs.get(runId) ?? []) needed.add(other);
  return idsOf(rows).map((runId) => [runId, needed.has(runId)]);
}
