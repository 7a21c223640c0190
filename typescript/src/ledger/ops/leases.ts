/** Renews leases, and seals the runs whose leases ran out. */

import { compareCodePoints } from "../../contract/text.js";
import type { Usage } from "../../contract/usage.js";
import { type Ask, idsOf, rowsOf, type Step } from "../stores/store.js";
import { type Found, readEach, toRecord, usageColumns } from "./rows.js";

const PAGE = 500;
export const SEAL_EXPIRED = "signal_and_list(expired_of_listed)";

export interface Beat {
  mustStop: Found[];
  /** Their rows were locked or unreadable. */
  unrenewed: string[];
}

/** What a renewal stores about a run. What it lacks stays as it is. */
export interface Vitals {
  usage: Usage;
  silentMs?: number;
  isPaused?: boolean;
}

export async function beat(
  ask: Ask,
  run_ids: string[],
  renew: boolean,
  vitals: Map<string, Vitals>,
  ...first: Step[]
): Promise<Beat> {
  const mustStop: Step = ["must_stop", { run_ids }];
  const answers = await (renew
    ? ask("write", [...first, ["renew", { run_ids }], mustStop, ...keepVitals(run_ids, vitals)])
    : ask("read", [mustStop]));
  return {
    mustStop: [...readEach(toRecord, answers("must_stop")).values()],
    unrenewed: idsOf(answers("renew")),
  };
}

function keepVitals(runIds: string[], vitals: Map<string, Vitals>): Step[] {
  const run_ids = runIds.filter((id) => vitals.has(id));
  const members = run_ids.map((id) => {
    const { usage, silentMs, isPaused } = vitals.get(id) as Vitals;
    return {
      id,
      silent_ms: silentMs,
      phase: isPaused ? "paused" : null,
      ...usageColumns({ usage }),
    };
  });
  return run_ids.length > 0 ? [["keep_vitals", { run_ids, vitals: members }]] : [];
}

export async function expiredPages(ask: Ask): Promise<string[][]> {
  const runIds = idsOf(await rowsOf(ask, "read", "all_expired"));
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
  return [...readEach(toRecord, answers("written"))]
    .filter(([runId, found]) => sealed.has(runId) || found instanceof Error)
    .sort(([a], [b]) => compareCodePoints(a, b))
    .map(([, found]) => found);
}
