/** Leaves a run to its next owner. One that has had a signal meanwhile is sealed instead. */

import { sealExpired } from "../leases.js";
import { readBack, type WriteKind } from "./write.js";

export interface HandOverWrite {
  type: "hand_over";
  runId: string;
  key?: never;
  token: number;
}

export const HAND_OVER: WriteKind<HandOverWrite> = {
  type: "hand_over",
  isReadBack: true,
  steps: (writes) => [
    ["hand_over", { owned: writes.map(({ runId, token }) => ({ run_id: runId, token })) }],
    sealExpired("if_listed", { run_ids: writes.map(({ runId }) => runId) }),
  ],
  answer: readBack,
};
