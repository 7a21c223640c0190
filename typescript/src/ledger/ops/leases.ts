/** Renews leases, and seals the runs whose leases ran out. */

import { compareCodePoints } from "../../contract/text.js";
import { NO_USAGE, type Usage } from "../../contract/usage.js";
import { type Ask, idsOf, rowsOf, type Step } from "../stores/store.js";
import { type Found, readEach, toRecord, usageColumns } from "./rows.js";

const PAGE = 500;
export const SEAL_EXPIRED = "signal_and_list(expired_of_listed)";

export interface Beat {
  mustStop: Found[];
  /** Their rows were locked or unreadable. */
  unrenewed: string[];
}

/** `usage` is stored with the renewal, for those runs that it has. */
export async function beat(
  ask: Ask,
  run_ids: string[],
  renew: boolean,
  usage: Map<string, Usage>,
  ...first: Step[]
): Promise<Beat> {
  const mustStop: Step = ["must_stop", { run_ids }];
  const answers = await (renew
    ? ask("write", [...first, ["renew", { run_ids }], mustStop, ...keepUsage(run_ids, usage)])
    : ask("read", [mustStop]));
  return {
    mustStop: [...readEach(toRecord, answers("must_stop")).values()],
    unrenewed: idsOf(answers("renew")),
  };
}

function keepUsage(runIds: string[], usage: Map<string, Usage>): Step[] {
  const usages = runIds.flatMap((id) => {
    const columns = usageColumns({ usage: usage.get(id) ?? NO_USAGE });
    return columns.usage ? { id, usage: columns.usage } : [];
  });
  return usages.length > 0 ? [["keep_usage", { run_ids: usages.map(({ id }) => id), usages }]] : [];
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
