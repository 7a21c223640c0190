/** Ends a run's wait, so that it is no longer collected, and gives what has passed to it. */

import type { Step } from "../../stores/store.js";
import { inputsBySuccessor } from "../rows.js";
import type { WriteKind } from "./write.js";

export interface BeginWrite {
  type: "begin";
  runId: string;
  key?: never;
  /** That of a named run's owner. With another's, it does nothing. */
  token?: number | undefined;
  /** An earlier run whose inputs the caller has, and need not be sent. */
  known?: string | undefined;
}

export function passedInputs(writes: Pick<BeginWrite, "runId" | "known">[]): Step {
  const runs = writes.map(({ runId, known }) => ({ run_id: runId, known }));
  return ["passed_inputs", { successors: "runs_about_to_work", runs }];
}

export const BEGIN: WriteKind<BeginWrite> = {
  type: "begin",
  isReadBack: true,
  steps: (writes) => [
    ["begin", { runs: writes.map(({ runId, token }) => ({ run_id: runId, token })) }],
    passedInputs(writes),
  ],
  answer(writes, answers, runs) {
    const inputs = inputsBySuccessor(answers("passed_inputs"));
    return writes.map(({ runId }) => {
      const run = runs.get(runId);
      return run instanceof Error ? run : { run, inputs: inputs.get(runId) };
    });
  },
};
