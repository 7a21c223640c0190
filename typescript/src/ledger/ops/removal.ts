/** Prunes old runs and erases a user's texts, a page at a time (LEDGER-17, ERASE rules). */

import { idsOf, type Row, rowsOf, type Step, type Store } from "../stores/store.js";
import { type FilterParameters, wayIn } from "./filters.js";

const PAGE = 500;

export async function prune(store: Store, before: number, unstarted: boolean): Promise<number> {
  const prunable = { before, unstarted: Number(unstarted) };
  for (let pruned = 0, after = ""; ; ) {
    const page = idsOf(await rowsOf(store.ask, "read", "page_of_prunable", { ...prunable, after }));
    if (page.length === 0) return pruned;
    after = page.at(-1) as string;
    pruned += await store.transaction(async (ask) => {
      const read = (block: string, run_ids: string[]) =>
        rowsOf(ask, "read", block, { ...prunable, run_ids });
      const locked = idsOf(await read("lock_prunable", page));
      const needed = stillNeeded(await read("what_follows", locked));
      const run_ids = locked.filter((runId) => !needed.has(runId));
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
  const [way, given] = wayIn(filters);
  const runIds = idsOf(await rowsOf(store.ask, "read", `to_erase(${way})`, { ...given }));
  const found = new Set(runIds);
  let erased = 0;
  for (let first = 0; first < runIds.length; ) {
    const run_ids = runIds.slice(first, first + PAGE);
    const blocks = ["lock_listed", "signal(open_to_erase)", "bring_back_keys", "erase", "children"];
    const answers = await store.ask(
      "write",
      blocks.map((block): Step => [block, { run_ids }]),
    );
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

/** The runs that stay, and all that lead up to one of them. */
function stillNeeded(rows: Row[]): Set<string> {
  const leadingTo = new Map<unknown, string[]>();
  for (const { run_id, next_run } of rows as { run_id: string; next_run: string | null }[]) {
    if (!leadingTo.get(next_run)?.push(run_id)) leadingTo.set(next_run, [run_id]);
  }
  const needed = new Set(idsOf(rows.filter((row) => row.stays)));
  // The set grows meanwhile.
  for (const runId of needed) for (const earlier of leadingTo.get(runId) ?? []) needed.add(earlier);
  return needed;
}
