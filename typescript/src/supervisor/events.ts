/** The words of the state machine: the events that go in, and the effects that come out. */

import type { RunTerminal } from "../contract/terminal.js";

/** A terminal from outside the work. `isPromised` if someone may be told that it stands. */
export type Signal = { type: "Signal"; terminal: RunTerminal; isPromised?: boolean };

export type Event =
  | Signal
  /** The run was asked for. One that is turned away comes with its `signal`. */
  | { type: "Start"; signal?: Signal | undefined }
  /** A promised signal whose own write is already on its way to the ledger. */
  | { type: "Stop"; terminal: RunTerminal }
  /** The ledger had another ending, and whoever sent the stop is told so. */
  | { type: "StopRefused" }
  /** The ledger has this terminal for the run. */
  | { type: "Learned"; terminal: RunTerminal; isSealed: boolean }
  /** The ledger started the run, or renewed its lease. */
  | { type: "Leased"; until: number }
  /** The write of a signal has landed, or has failed. */
  | { type: "Recorded" }
  /** The ledger sealed the run. */
  | { type: "Finished" }
  /** The start or the finish failed. `mayPass` if a later try may succeed. */
  | { type: "WriteFailed"; error: Error; mayPass: boolean }
  /** The runs that were ahead of this one have ended. */
  | { type: "KeyFreed" }
  /** `note` goes into the history if this terminal becomes the run's. */
  | { type: "WorkEnded"; terminal: RunTerminal; note?: RunTerminal | undefined }
  /** The interruption has reached the work, which a busy event loop may have delayed. */
  | { type: "Interrupted" }
  /** The first pause that holds the budget has begun. */
  | { type: "BudgetHeld" }
  /** The last such pause has ended. */
  | { type: "BudgetReleased" }
  | { type: "ChildStarted" }
  | { type: "ChildEnded"; wasAbandoned?: boolean }
  /** It brings two readings that change too often to be events of their own. */
  | { type: "TimerFired"; workActiveAt: number; ledgerAnsweredAt: number };

export type Write =
  /** Start the run in the ledger. */
  | { type: "Claim" }
  /** Observe a signal in the ledger. */
  | { type: "Record"; terminal: RunTerminal }
  /** Observe the note, if there is one, and then finish the run in the ledger. */
  | { type: "Finish"; terminal: RunTerminal; note: RunTerminal | undefined };

export type Reply =
  /** Give the caller the outcome. `unrecorded` says why the ledger did not confirm it. */
  | { type: "Answer"; unrecorded?: Error }
  /** Give the caller this error: the run never started. */
  | { type: "Refuse"; error: Error };

export type Effect =
  | Write
  | Reply
  /** Signal the runs that are ahead of this one. */
  | { type: "Supersede" }
  /** Call the work. */
  | { type: "Begin" }
  /** Take no more output. */
  | { type: "Mute" }
  | { type: "Interrupt"; terminal: RunTerminal }
  | { type: "SignalChildren"; signal: Signal }
  /** Move the run's one timer to the state's `timerAt`. Infinity clears it. */
  | { type: "SetTimer" }
  | { type: "Warn"; text: string };
