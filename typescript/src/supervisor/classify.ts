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

/** The terminal, and the output that the hook gave in place of a return value. */
export function judgeError(
  thrown: unknown,
  classify: Classify | undefined,
): [RunTerminal, (string | undefined)?] {
  try {
    const verdict = classify?.(thrown) || RunOutcome.fromException(thrown);
    if (verdict instanceof Promise) verdict.catch(() => {}); // Refused below, but never unhandled.
    if (!("reason" in Object(verdict))) return [checkTerminal(verdict as RunTerminal)];
    const { reason, output, error, terminal } = new RunOutcome(verdict as RunOutcome);
    return [
      terminal ?? (reason === "failed" ? failure(error) : TERMINAL_OF_REASON[reason]),
      output,
    ];
  } catch (hookError) {
    return [failure(`${messageOf(thrown)} (and classify failed: ${messageOf(hookError)})`)];
  }
}

function failure(detail: string | undefined): RunTerminal {
  return new RunTerminal({ kind: "failed", source: "provider", detail });
}
