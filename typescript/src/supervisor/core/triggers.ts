/** What goes into the state machine: things that have happened to a run. */

import type { RunTerminal } from "../../contract/terminal.js";
import type { Report } from "../../contract/usage.js";

/** A terminal from outside the work. `isPromised` if someone may be told that it stands. */
export type Signal = { type: "Signal"; terminal: RunTerminal; isPromised?: boolean };

/** The work's own ending, all of which counts only if no signal came before it. */
export interface OwnEnding {
  terminal: RunTerminal;
  result?: string | undefined;
  code?: string | undefined;
  /** Its error, where only the name made that no failure. */
  note?: RunTerminal | undefined;
  retryAfterMs?: number | undefined;
  /** Those of an outcome that it returned, as JSON. */
  requests?: string | undefined;
  /** A failure that the work neither declared nor had classified. */
  isUnexpected?: boolean;
  /** What is put on record if a signal did come before it. */
  masked?: RunTerminal | undefined;
}

export type Trigger =
  | Signal
  /** The run was asked for. One that is turned away comes with its `signal`. */
  | { type: "Start"; signal?: Signal | undefined }
  /** In place of `Start`: the ledger has given this supervisor a run that had no owner. */
  | { type: "Adopted"; until: number }
  /** The supervisor is shutting down. It `isFinal` once the time to finish is over. */
  | { type: "Drain"; isFinal: boolean }
  /** The ledger has another owner for the run, or none. */
  | { type: "Displaced" }
  /**
   * It counts as running if it may begin. Nothing that is remembered tells of an untold one.
   * A nested one is a part of a tool that is running.
   */
  | { type: "ToolWanted"; isTold: boolean; isNested: boolean }
  | { type: "ToolEnded" }
  /** A promised signal whose own write is already on its way to the ledger. */
  | { type: "Stop"; terminal: RunTerminal }
  /** The ledger had another ending, and whoever sent the stop is told so. */
  | { type: "StopRefused" }
  /** The ledger has this terminal for the run. */
  | { type: "Learned"; terminal: RunTerminal; isSealed: boolean; hasLapsed?: boolean }
  /** Its start is being sent to the ledger, and will say what the state then says. */
  | { type: "StartSent" }
  /** The ledger started the run, or renewed its lease. */
  | { type: "Leased"; until: number }
  /** The write of a signal has landed, or has failed. */
  | { type: "Recorded" }
  /** The ledger sealed the run. */
  | { type: "Sealed" }
  /** The start or the seal failed. `mayPass` if a later try may succeed. */
  | { type: "WriteFailed"; error: Error; mayPass: boolean }
  /** Its start has found a run ahead of it that cannot be superseded. */
  | { type: "HeldUp" }
  /** The runs that were ahead of this one have ended. */
  | { type: "KeyFreed" }
  /** The ledger knows that the run's wait is over, and had no signal for it. */
  | { type: "Cleared" }
  | ({ type: "WorkEnded" } & OwnEnding)
  /** The work says that a person must answer. It brings all requests so far, as JSON. */
  | { type: "InputRequested"; requests: string }
  /** By the work, or by a run below it. */
  | { type: "TokensUsed"; report: Report }
  /** The interruption has reached the work, which a busy event loop may have delayed. */
  | { type: "Interrupted" }
  /** A pause that holds the budget has begun. */
  | { type: "BudgetHeld" }
  /** Such a pause has ended. */
  | { type: "BudgetReleased" }
  | { type: "ChildEnded"; wasAbandoned?: boolean }
  /** It brings two readings that change too often to be triggers of their own. */
  | { type: "TimerFired"; workActiveAt: number; ledgerAnsweredAt: number };
