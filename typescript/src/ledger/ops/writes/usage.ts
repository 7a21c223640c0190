/** Stores what a run has used so far, if the writer still owns it. */

import type { Usage } from "../../../contract/usage.js";
import { usageColumns } from "../rows.js";
import type { WriteKind } from "./write.js";

export interface UsageWrite {
  type: "usage";
  runId: string;
  key?: never;
  token: number;
  usage: Usage;
  ownUsage: Usage;
}

export const USAGE: WriteKind<UsageWrite> = {
  type: "usage",
  steps(writes) {
    const latest = new Map(writes.map((each) => [`${each.token} ${each.runId}`, each]));
    return [["report_usage", { reports: Array.from(latest.values(), member) }]];
  },
  answer: (writes) => writes.map(() => ({})),
};

function member({ runId, token, usage, ownUsage }: UsageWrite) {
  return { run_id: runId, token, ...usageColumns({ usage }), own_usage: JSON.stringify(ownUsage) };
}
