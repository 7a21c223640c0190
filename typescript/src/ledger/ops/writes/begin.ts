/** Ends a run's wait, so that it is no longer collected, and gives what has passed to it. */

import { inputsByHeir } from "../rows.js";
import type { WriteKind } from "./write.js";

export const PASSED = "passed_to(about_to_work)";

export interface BeginWrite {
  type: "begin";
  runId: string;
  key?: never;
}

export const BEGIN: WriteKind<BeginWrite> = {
  type: "begin",
  isReadBack: true,
  steps(writes) {
    const listed = { run_ids: writes.map(({ runId }) => runId) };
    return ["mark_begun", PASSED].map((block) => [block, listed]);
  },
  answer(writes, answers, records) {
    const inputs = inputsByHeir(answers(PASSED));
    return writes.map(({ runId }) => {
      const record = records.get(runId);
      if (record instanceof Error) return record;
      return { records: record ? [record] : [], inputs: inputs.get(runId) };
    });
  },
};
