/** What the state machine knows of a run. Times are on the supervisor's clock. */

import type { RunTerminal } from "../../contract/terminal.js";
import { UNUSED } from "../../contract/usage.js";
import type { OwnEnding } from "./triggers.js";

export type Phase =
  | "new"
  | "starting" // The ledger has been asked to start the run.
  | "queued" // Earlier runs hold the key, or its delay has not passed.
  | "beginning" // The ledger has been told that its wait is over.
  | "working"
  | "recording" // A signal has won, and the ledger has a tick to store it.
  | "finishing" // A newer run has superseded it, and its tools that have begun may finish.
  | "grace" // The work has been interrupted, and has not ended yet.
  | "joining" // The work is over, but children are still open.
  | "sealing" // The ledger has been asked to seal the run, or to leave it to its next owner.
  | "done";

export interface LedgerTiming {
  readonly lease: number;
  readonly tick: number;
  readonly timeout: number;
}

interface Given {
  idleTimeout: number;
  grace: number;
  ledger: LedgerTiming | undefined;
  supersedes: boolean;
  mustWait: boolean;
  isSubmitted?: boolean;
  canMove?: boolean;
  toolGrace?: number;
  budgetLeft: number;
  beginAt: number;
  tokenBudget: number;
}

/** `step` changes only its own copy, so a state that it has returned never changes. */
export type State = ReturnType<typeof newState>;

export function newState(given: Given) {
  const { idleTimeout, grace, ledger, supersedes, mustWait, budgetLeft, tokenBudget } = given;
  return {
    // What the run was given.
    idleTimeout,
    grace,
    ledger,
    supersedes, // Until it turns out to have ended before its start was sent.
    mustWait, // Until the runs that are ahead of it have ended.
    isSubmitted: given.isSubmitted ?? false, // Then it goes on if its start turns out to have landed.
    canMove: given.canMove ?? false, // Another owner could carry it on.
    toolGrace: given.toolGrace ?? 0, // For its tools, once it is superseded. Any other signal makes it 0.

    // Deadlines. One that does not apply is infinity.
    budgetAt: Infinity,
    beginAt: given.beginAt, // The end of its delay. Without one, it is minus infinity.
    idleAt: Infinity,
    leaseAt: Infinity,
    phaseEndsAt: Infinity,
    timerAt: Infinity,

    phase: "new" as Phase,
    budgetHolds: 0,
    budgetLeft, // Until the work begins, and while the budget is held.
    wasLate: false, // The timer was, so the ledger has been given more time.
    isOverdue: false, // Its submitter has been told that the start got no answer.
    retryUntil: Infinity,

    tools: 0, // How many are running, also in its children.
    isDraining: false,
    awaitsItsTools: false, // It is handed over when they have ended.
    leaves: undefined as "handed over" | "displaced" | undefined, // Then its ending is not ours.

    meter: UNUSED,
    tokenBudget,

    // The ending as this process sees it.
    terminal: undefined as RunTerminal | undefined,
    isPromised: false,
    isAbandoned: false,
    ownEnding: undefined as OwnEnding | undefined, // Then `terminal` is not from a signal.
    note: undefined as RunTerminal | undefined, // An error of its work's that is only put on record.
    requests: undefined as string | undefined, // As JSON, once the work has asked for input.

    // The ending as the ledger was last known to have it.
    stored: undefined as RunTerminal | undefined,
    isSealed: false,
    hasLapsed: false, // A newer run had started when it asked for input.
  };
}

/** After this, a connection is replaced, while there is still time to try another. */
export function longestSilence({ lease, timeout }: LedgerTiming): number {
  return Math.max(Math.min(lease / 4, timeout / 2), 500);
}
