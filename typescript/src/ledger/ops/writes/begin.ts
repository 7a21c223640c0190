/** Ends a run's wait, so that it is no longer collected, and gives what has passed to it. */

import { inputsByHeir } from "../rows.js";
import type { WriteKind } from "./write.js";

export const PASSED = "passed_to(about_to_work)";

export interface BeginWrite {
  type: "begin";
  runId: string;
  key?: never;
  /** An earlier run whose inputs the caller has, and need not be sent. */
  known?: string | undefined;
}

export function heirs(writes: Pick<BeginWrite, "runId" | "known">[]) {
  return { heirs: writes.map(({ runId, known = "" }) => ({ run_id: runId, known })) };
}

export const BEGIN: WriteKind<BeginWrite> = {
  type: "begin",
  isReadBack: true,
  steps: (writes) => [
    ["mark_begun", { run_ids: writes.map(({ runId }) => runId) }],
    [PASSED, heirs(writes)],
  ],
  answer(writes, answers, records) {
    const inputs = inputsByHeir(answers(PASSED));
    return writes.map(({ runId }) => {
      const record = records.get(runId);
      if (record instanceof Error) return record;
      return { records: record ? [record] : [], inputs: inputs.get(runId) };
    });
  },
};
