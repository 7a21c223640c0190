/** Adds events to an open run's stored log, unless that would leave a gap. */

import { intoRows } from "../../model/event_pages.js";
import type { Step } from "../../stores/store.js";
import type { WriteKind } from "./write.js";

export interface EventsWrite {
  type: "events";
  runId: string;
  key?: never;
  /** That of a named run's owner. With another's, it does nothing. */
  token?: number | undefined;
  after: number;
  /** Each event as JSON, without its number. */
  encoded: string[];
}

export const EVENTS: WriteKind<EventsWrite> = {
  type: "events",
  *steps(writes): Generator<Step> {
    const follows = new Map<string, number>(); // A run's later writes follow its first.
    const rows = writes.flatMap(({ runId, after, encoded, token }) => {
      follows.set(runId, follows.get(runId) ?? after);
      return Array.from(intoRows(runId, after, encoded), (row) => ({
        ...row,
        token,
        follows: follows.get(runId),
      }));
    });
    const run_ids = [...follows.keys()];
    const runs = writes.map(({ runId, token }) => ({ run_id: runId, token }));
    yield ["append_events", { rows, runs }];
    yield ["tell_readers", { run_ids }];
  },
  answer(writes, answers) {
    const stored = new Map(answers("append_events").map((row) => [row.run_id, Number(row.stored)]));
    return writes.map(({ runId, after, encoded }) => ({
      tookEffect: (stored.get(runId) ?? -1) >= after + encoded.length,
    }));
  },
};
