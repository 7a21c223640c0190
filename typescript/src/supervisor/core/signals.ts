/** The terminals that a supervisor itself signals. */

import { RunTerminal } from "../../contract/terminal.js";
import { stopSignal } from "../../ledger/model/signals.js";

const idle = (detail: string) => new RunTerminal({ kind: "timeout", source: "idle", detail });

export const BUDGET_SPENT = new RunTerminal({ kind: "timeout", source: "run_budget" });
export const TOKEN_BUDGET = new RunTerminal({
  ...BUDGET_SPENT,
  detail: "its tokens passed the budget",
});
export const IDLE = idle("no activity within the idle timeout");
export const LEASE_LOST = idle("lease lost");
export const UNCONFIRMED = idle("its start was not confirmed in time");
export const OUTPUT_LIMIT = new RunTerminal({
  kind: "failed",
  source: "provider",
  detail: "its output passed the limit",
});
export const PARENT_ENDED = stopSignal("parent ended");
