/** Puts events that are stored in many small rows into a few full ones (STORE-14). */

import { intoRows } from "../../model/event_pages.js";
import type { Step } from "../../stores/store.js";
import type { WriteKind } from "./write.js";

export interface RewriteWrite {
  type: "rewrite";
  runId: string;
  key?: never;
  /** That of the run's owner. With another's, it does nothing. */
  token: number | undefined;
  after: number;
  /** Events that the log has already. */
  encoded: string[];
}

export const REWRITE: WriteKind<RewriteWrite> = {
  type: "rewrite",
  *steps(writes): Generator<Step> {
    for (const { runId, token, after, encoded } of writes) {
      const [rows, last] = [[...intoRows(runId, after, encoded)], after + encoded.length];
      yield ["rewrite_events", { run_id: runId, token, rows, seen: after, last }];
    }
  },
  answer: (writes) => writes.map(() => ({})),
};
