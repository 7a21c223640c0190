/** What comes out of the state machine: things that the driver must now do. */

import type { RunTerminal } from "../../contract/terminal.js";
import type { Signal } from "./triggers.js";

/** The note is observed first. The code and the result are kept if the terminal stands. */
export interface StoreSeal {
  type: "StoreSeal";
  terminal: RunTerminal;
  note?: RunTerminal | undefined;
  code?: string | undefined;
  result?: string | undefined;
}

export type Reply =
  /** Give the caller the outcome. `unrecorded` says why the ledger did not confirm it. */
  | { type: "Answer"; unrecorded?: Error }
  /** Give the caller this error: the run never started. */
  | { type: "Refuse"; error: Error }
  /** In place of an answer: the run goes on, or has ended, with another owner. */
  | { type: "Leave" };

export type Effect =
  | { type: "StoreStart" }
  | { type: "StoreBegin" }
  | { type: "StoreHandover" }
  | { type: "StoreSignal"; terminal: RunTerminal }
  | StoreSeal
  | Reply
  /** Tell whoever has submitted the run that the ledger has not answered. */
  | { type: "Overdue" }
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
