/** Renews leases, seals the runs whose leases ran out, and looks at runs that are waited for. */

import { compareCodePoints } from "../contract/text.js";
import { type Found, toRecords } from "./columns.js";
import { type Ask, idsOf, rowsOf, type Step } from "./store.js";

const PAGE = 500;
const WRITES_IN_A_LOOK = 2; // The next tick goes on, so that leases are renewed in between.
const SEAL_EXPIRED = "signal_and_list(expired_of_listed)";

export interface Beat {
  mustStop: Found[];
  /** Their rows were locked or unreadable. */
  unrenewed: string[];
}

export interface Sighting {
  /** Awaited runs that are sealed, or that cannot be read. */
  ended: string[];
  /** For each queued run that must go on waiting, a run ahead of it. */
  blockers: Map<string, string>;
}

export async function beat(
  ask: Ask,
  run_ids: string[],
  renew: boolean,
  ...first: Step[]
): Promise<Beat> {
  const mustStop: Step = ["must_stop", { run_ids }];
  const answers = await (renew
    ? ask("write", [...first, ["renew", { run_ids }], mustStop])
    : ask("read", [mustStop]));
  return {
    mustStop: [...toRecords(answers("must_stop")).values()],
    unrenewed: idsOf(answers("renew")),
  };
}

export async function expiredPages(ask: Ask): Promise<string[][]> {
  const runIds = idsOf(await rowsOf(ask, "read", ["all_expired"]));
  return Array.from({ length: Math.ceil(runIds.length / PAGE) }, (_, page) =>
    runIds.slice(page * PAGE, (page + 1) * PAGE),
  );
}

/** The runs that this call sealed, and an error for each that cannot be read. */
export async function recover(ask: Ask, run_ids: string[]): Promise<Found[]> {
  const answers = await ask("write", [
    [SEAL_EXPIRED, { run_ids }],
    ["written", { run_ids }],
  ]);
  const sealed = new Set(idsOf(answers(SEAL_EXPIRED)));
  return [...toRecords(answers("written"))]
    .filter(([runId, found]) => sealed.has(runId) || found instanceof Error)
    .sort(([a], [b]) => compareCodePoints(a, b))
    .map(([, found]) => found);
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
    const needy = idsOf([...seen, ...ahead].filter(([, needsAttention]) => needsAttention));
    // Those that are still needy are locked or unreadable.
    const run_ids = needy.filter((runId) => !attended.has(runId) && attended.add(runId));
    if (writesLeft === 0 || run_ids.length === 0) {
      const ended = idsOf(seen.filter(([, , hasEnded]) => hasEnded));
      const pairs = ahead.map(([blocker, , waiter]) => [waiter, blocker] as [string, string]);
      return { ended, blockers: new Map(pairs) };
    }
    await ask("write", [
      ["mark_awaited", { run_ids }],
      [SEAL_EXPIRED, { run_ids }],
      ["signal(expired_ahead)", { run_ids: queued }],
    ]);
  }
}
