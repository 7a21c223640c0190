/**
 * The five rules that decide between a recorded terminal and a new one (MERGE rules).
 *
 * A sticky terminal is final, so two sticky signals give different results in different orders.
 * Where the order of arrival means nothing, use `resolve`.
 */

import { checkTerminal, isSticky, type RunTerminal, STRENGTH } from "./terminal.js";

/** Return whichever of the two arguments is now the run's terminal. */
export function mergeRunTerminal(
  current: RunTerminal | null | undefined,
  observed: RunTerminal,
): RunTerminal {
  checkTerminal(observed);
  if (current == null) return observed; // MERGE-1
  if (isSticky(current)) return current; // MERGE-2
  if (STRENGTH[observed.kind] > STRENGTH[current.kind]) return observed; // MERGE-3
  if (isSticky(observed) && observed.kind === current.kind) return observed; // MERGE-4
  return current; // MERGE-5
}
