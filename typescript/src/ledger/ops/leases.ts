/** Renews leases, and seals the runs whose leases ran out. */

import { compareCodePoints } from "../../contract/text.js";
import type { Usage } from "../../contract/usage.js";
import { type Ask, type Bindings, byRunId, idsOf, rowsOf, type Step } from "../stores/store.js";
import { type Found, readEach, toRecord, usageColumns } from "./rows.js";

const PAGE = 500;

export interface Beat {
  mustStop: Found[];
  /** Their rows were locked or unreadable. */
  unrenewed: string[];
  /** They are another's now. */
  displaced: string[];
}

/** What a renewal stores about a run. What it lacks stays as it is. */
export interface Vitals {
  usage?: Usage;
  silentMs?: number;
  isPaused?: boolean;
}

/** `tokens` are those of the named runs among them. */
export async function beat(
  ask: Ask,
  run_ids: string[],
  renew: boolean,
  vitals: Map<string, Vitals>,
  tokens: Map<string, number>,
  ...first: Step[]
): Promise<Beat> {
  const listed = { run_ids, tokens: [...new Set(tokens.values())].map(String) };
  const owned = Array.from(tokens, ([run_id, token]) => ({ run_id, token }));
  const looks: Step[] = [["must_stop", listed]];
  if (owned.length > 0) looks.push(["displaced", { owned }]);
  const answers = await (renew
    ? ask("write", [...first, ["renew", listed], ...keep(run_ids, vitals), ...looks])
    : ask("read", looks));
  return {
    mustStop: [...readEach(toRecord, answers("must_stop").sort(byRunId)).values()],
    unrenewed: idsOf(answers("renew")),
    displaced: idsOf(answers("displaced")),
  };
}

export function sealExpired(which: string, given: Step[1] = {}): Step {
  return ["recover", { which, ...given }];
}

function* keep(runIds: string[], vitals: Map<string, Vitals>): Generator<Step> {
  const [activity, usage]: [Bindings[], Bindings[]] = [[], []];
  for (const run_id of runIds) {
    const each = vitals.get(run_id);
    if (each?.silentMs !== undefined) {
      activity.push({ run_id, silent_ms: each.silentMs, phase: each.isPaused ? "paused" : null });
    }
    const used = each && usageColumns(each).usage;
    if (used) usage.push({ run_id, usage: used });
  }
  if (activity.length > 0) yield ["keep_activity", { activity }];
  if (usage.length > 0) yield ["keep_usage", { usage }];
}

export async function expiredPages(ask: Ask): Promise<string[][]> {
  const runIds = idsOf(await rowsOf(ask, "read", "all_expired")).sort(compareCodePoints);
  return Array.from({ length: Math.ceil(runIds.length / PAGE) }, (_, page) =>
    runIds.slice(page * PAGE, (page + 1) * PAGE),
  );
}

/** The runs that this call sealed, and an error for each that cannot be read. */
export async function recover(ask: Ask, run_ids: string[]): Promise<Found[]> {
  const answers = await ask("write", [
    sealExpired("if_listed", { run_ids }),
    ["records", { run_ids }],
  ]);
  const sealed = new Set(idsOf(answers("recover")));
  return [...readEach(toRecord, answers("records").sort(byRunId))]
    .filter(([runId, found]) => sealed.has(runId) || found instanceof Error)
    .map(([, found]) => found);
}
