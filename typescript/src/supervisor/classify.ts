/** Turns what the work threw into a terminal, where no signal has fired (SUPERVISOR-2). */

import { RunOutcome, SHUTDOWN } from "../contract/outcome.js";
import { checkTerminal, RunTerminal } from "../contract/terminal.js";
import { messageOf } from "../contract/thrown.js";
import { stopSignal } from "../ledger/signals.js";
import { BUDGET_SPENT } from "./watchdog.js";

export type Classify = (thrown: unknown) => RunTerminal | RunOutcome | null | undefined;

export const COMPLETED = new RunTerminal({ kind: "ok", source: "completion" });
const TERMINAL_OF_REASON = {
  completed: COMPLETED,
  hard_timeout: BUDGET_SPENT,
  cancelled: stopSignal(),
  aborted: SHUTDOWN,
};

export function terminalOfError(thrown: unknown, classify: Classify | undefined): RunTerminal {
  try {
    const verdict = classify?.(thrown) ?? RunOutcome.fromException(thrown);
    if (!("reason" in verdict)) return checkTerminal(verdict);
    if (verdict.terminal) return verdict.terminal;
    return verdict.reason === "failed"
      ? failure(verdict.error)
      : TERMINAL_OF_REASON[verdict.reason];
  } catch (hookError) {
    return failure(`${messageOf(thrown)} (and classify failed: ${messageOf(hookError)})`);
  }
}

function failure(detail: string | undefined): RunTerminal {
  return new RunTerminal({ kind: "failed", source: "provider", detail });
}
