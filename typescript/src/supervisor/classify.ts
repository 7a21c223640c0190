/** Judges how the work itself ended: by what it returned, or by what it threw. */

import { RunOutcome, SHUTDOWN } from "../contract/outcome.js";
import { checkTerminal, RunTerminal } from "../contract/terminal.js";
import { codeOf, describe, messageOf, reasonOf } from "../contract/thrown.js";
import { stopSignal } from "../ledger/signals.js";
import { BUDGET_SPENT } from "./signals.js";

export type Classify = (thrown: unknown) => RunTerminal | RunOutcome | null | undefined;

export interface Verdict {
  terminal: RunTerminal;
  output?: string | undefined;
  code?: string | undefined;
  /** The error, where only its name made it no failure. */
  note?: RunTerminal;
}

const COMPLETED = new RunTerminal({ kind: "ok", source: "completion" });
const TERMINAL_OF_REASON = {
  completed: COMPLETED,
  hard_timeout: BUDGET_SPENT,
  cancelled: stopSignal(),
  aborted: SHUTDOWN,
};

export function judgeResult(result: unknown): Verdict {
  if (result instanceof RunOutcome) {
    return { terminal: terminalOf(result), output: result.output, code: result.code };
  }
  if (result instanceof RunTerminal) return { terminal: result };
  return { terminal: COMPLETED, output: (result as string | null) ?? undefined };
}

export function judgeError(
  thrown: unknown,
  classify: Classify | undefined,
  strict: boolean,
): Verdict {
  const code = codeOf(thrown);
  try {
    const said = classify?.(thrown);
    if (said) return obey(said, code);
  } catch (hookError) {
    const detail = `${messageOf(thrown)} (and classify failed: ${messageOf(hookError)})`;
    return { terminal: failure(detail), code };
  }
  const reason = strict ? "failed" : reasonOf(thrown);
  if (reason === "failed") return { terminal: failure(messageOf(thrown)), code };
  return { terminal: TERMINAL_OF_REASON[reason], code, note: failure(describe(thrown)) };
}

function obey(said: RunTerminal | RunOutcome, code: string): Verdict {
  if (said instanceof Promise) {
    said.catch(() => {}); // Refused, but never unhandled.
    throw new TypeError("it is async: write a plain function");
  }
  const verdict =
    "reason" in Object(said)
      ? judgeResult(new RunOutcome(said as RunOutcome))
      : { terminal: checkTerminal(said) };
  if (verdict.terminal.kind === "ok") return verdict;
  return { terminal: verdict.terminal, code: verdict.code ?? code };
}

function terminalOf({ terminal, reason, error }: RunOutcome): RunTerminal {
  return terminal ?? (reason === "failed" ? failure(error) : TERMINAL_OF_REASON[reason]);
}

function failure(detail: string | undefined): RunTerminal {
  return new RunTerminal({ kind: "failed", source: "provider", detail });
}
