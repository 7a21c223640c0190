/** What every kind of write provides, and what it gets back. */

import type { RunRecord } from "../../model/record.js";
import type { Answers, Bindings, Step } from "../../stores/store.js";
import type { Standing } from "../rows.js";

export interface Written {
  run?: Standing | undefined;
  /** The runs that a stop was for. */
  stopped?: RunRecord[];
  /** A stop that became some run's terminal, or events that are stored. */
  tookEffect?: boolean;
  /** The JSON that has passed to a run whose work may now begin. Null stands for that of `known`. */
  inputs?: (string | null)[] | undefined;
  /** A start that is behind a run that it `waitsFor`. */
  isHeldUp?: boolean;
  /** The runs that its transaction's starts collected or replaced. */
  collected?: string[];
}

export type Answer = Written | Error;
export type Standings = Map<string, Standing | Error>;
/** Of a set that a statement takes as JSON. */
export type Member = Bindings & { run_id: string };

/**
 * A write is plain data, since it may come from another copy of this package. Its `runId` and its
 * `key` are locked before any write's steps.
 */
export interface WriteKind<W extends { type: string }> {
  type: W["type"];
  /** Then `answer` gets a write's run, as the commit leaves it. */
  isReadBack?: boolean;
  /** Other runs that must be locked. */
  alsoLocks?(write: W): (string | undefined)[];
  /** Which other open runs of its key it may signal, by default all. They are locked too. */
  reach?(write: W): "all" | "rivals" | "none";
  /** For all the writes of this kind in one transaction. */
  steps(writes: W[]): Iterable<Step>;
  /** One for each write, in their order. */
  answer(writes: W[], answers: Answers, runs: Standings): Answer[];
}

/** For a write whose answer is only its run. */
export function readBack(writes: { runId: string }[], _: Answers, runs: Standings): Answer[] {
  return writes
    .map(({ runId }) => runs.get(runId))
    .map((run) => (run instanceof Error ? run : { run }));
}
