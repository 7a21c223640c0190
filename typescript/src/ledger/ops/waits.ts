/** Looks at the runs that are waited for: by a caller, or by a run behind them in their line. */

import { type Ask, idsOf, type Step } from "../stores/store.js";
import { sealExpired } from "./leases.js";

const WRITES_IN_A_LOOK = 2; // The next tick goes on, so that leases are renewed in between.

export interface Sighting {
  /** Awaited runs that are sealed, or that cannot be read. */
  ended: string[];
  /** For each queued run that must go on waiting, a run ahead of it. */
  blockers: Map<string, string>;
}

/** It only reads, unless a run that is waited for has a dead owner, or must be asked to tell. */
export async function look(
  ask: Ask,
  awaited: string[],
  queued: string[],
  { mayWrite }: { mayWrite: boolean },
): Promise<Sighting> {
  const looks: Step[] = [];
  if (awaited.length > 0) looks.push(["look_at_awaited", { run_ids: awaited }]);
  if (queued.length > 0) looks.push(["look_ahead", { run_ids: queued }]);
  const attended = new Set<string>();
  for (let writesLeft = mayWrite ? WRITES_IN_A_LOOK : 0; ; writesLeft--) {
    const answers = await ask("read", looks);
    const [seen, ahead] = [answers("look_at_awaited"), answers("look_ahead")];
    const needy = idsOf([...seen, ...ahead].filter((row) => row.needs_attention));
    // Those that are still needy are locked or unreadable.
    const run_ids = needy.filter((runId) => !attended.has(runId) && attended.add(runId));
    if (writesLeft === 0 || run_ids.length === 0) {
      const ended = idsOf(seen.filter((row) => row.has_ended));
      const pairs = ahead.map((row) => [row.waiter, row.run_id] as [string, string]);
      return { ended, blockers: new Map(pairs) };
    }
    await ask("write", [
      ["mark_awaited", { run_ids }],
      sealExpired("if_listed", { run_ids }),
      sealExpired("if_ahead_of_listed", { run_ids: queued }),
    ]);
  }
}
