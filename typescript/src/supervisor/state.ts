/** What the state machine knows of a run. Times are on the supervisor's clock. */

import type { RunTerminal } from "../contract/terminal.js";

export type Phase =
  | "new"
  | "claiming" // The ledger has been asked to start the run.
  | "queued" // Earlier runs hold the key.
  | "working"
  | "recording" // A signal has won, and the ledger has a tick to store it.
  | "grace" // The work has been interrupted, and has not ended yet.
  | "joining" // The work is over, but children are still open.
  | "sealing" // The ledger has been asked to finish the run.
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
  budgetAt: number;
}

/** `step` changes only its own copy, so a state that it has returned never changes. */
export type State = ReturnType<typeof newState>;

export function newState({ idleTimeout, grace, ledger, supersedes, mustWait, budgetAt }: Given) {
  return {
    // What the run was given.
    idleTimeout,
    grace,
    ledger,
    supersedes,
    mustWait,

    // Deadlines. One that does not apply is infinity.
    budgetAt,
    idleAt: Infinity,
    leaseAt: Infinity,
    phaseEndsAt: Infinity,
    timerAt: Infinity,

    phase: "new" as Phase,
    budgetLeft: Infinity, // While a pause holds it.
    isLeaseInDoubt: false,
    retryUntil: Infinity,
    children: 0,

    // The ending as this process sees it.
    terminal: undefined as RunTerminal | undefined,
    note: undefined as RunTerminal | undefined,
    isOwnEnding: false,
    isPromised: false,
    isAbandoned: false,

    // The ending as the ledger was last known to have it.
    stored: undefined as RunTerminal | undefined,
    isSealed: false,
  };
}

/** After this, a connection is replaced, while there is still time to try another. */
export function longestSilence({ lease, timeout }: LedgerTiming): number {
  return Math.max(Math.min(lease / 4, timeout / 2), 500);
}
