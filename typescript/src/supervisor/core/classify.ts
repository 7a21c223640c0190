/** Judges how the work itself ended: by what it returned, or by what it threw. */

import type { ContractError } from "../../contract/errors.js";
import { RunOutcome, SHUTDOWN } from "../../contract/outcome.js";
import { requestsText } from "../../contract/request.js";
import { checkTerminal, RunTerminal } from "../../contract/terminal.js";
import {
  codeOf,
  describe,
  messageOf,
  RunFailedError,
  reasonOf,
  retryAfterOf,
} from "../../contract/thrown.js";
import { stopSignal } from "../../ledger/model/signals.js";
import { BUDGET_SPENT } from "./signals.js";
import type { OwnEnding } from "./triggers.js";

export type Classify = (thrown: unknown) => RunTerminal | RunOutcome | null | undefined;

/** It marks an `Agent`'s work, for which the contract lets an error's name decide the reason. */
export const AGENT_WORK = Symbol.for("run-terminal.agent-work");

const COMPLETED = new RunTerminal({ kind: "ok", source: "completion" });
const TERMINAL_OF_REASON = {
  completed: COMPLETED,
  hard_timeout: BUDGET_SPENT,
  cancelled: stopSignal(),
  aborted: SHUTDOWN,
};

export function judgeResult(result: unknown): OwnEnding {
  if (result instanceof RunOutcome) {
    const [{ output, code, retryAfterMs }, requests] = [result, requestsText(result.requests)];
    return { terminal: terminalOf(result), result: output, code, retryAfterMs, requests };
  }
  if (result instanceof RunTerminal) return { terminal: result };
  return { terminal: COMPLETED, result: (result as string | null) ?? undefined };
}

export function judgeError(
  thrown: unknown,
  classify: Classify | undefined,
  strict: boolean,
): OwnEnding {
  const code = codeOf(thrown);
  try {
    const said = classify?.(thrown);
    if (said) return obey(said, code);
  } catch (hookError) {
    const detail = `${messageOf(thrown)} (and classify failed: ${messageOf(hookError)})`;
    return { terminal: failure(detail), code, isUnexpected: true };
  }
  const reason = strict ? "failed" : reasonOf(thrown);
  if (reason === "failed") {
    const [retryAfterMs, isUnexpected] = [
      retryAfterOf(thrown),
      !(thrown instanceof RunFailedError),
    ];
    return { terminal: failure(messageOf(thrown)), code, retryAfterMs, isUnexpected };
  }
  return { terminal: TERMINAL_OF_REASON[reason], code, note: failure(describe(thrown)) };
}

/** An error as it is recorded after a signal. The interruption itself is no failure. */
export function maskedFailure(thrown: unknown): RunTerminal | undefined {
  const isAFailure = withItsCauses(thrown).every((each) => reasonOf(each) === "failed");
  return isAFailure ? failure(messageOf(thrown)) : undefined;
}

function withItsCauses(thrown: unknown): unknown[] {
  try {
    const errors = thrown instanceof AggregateError ? thrown.errors : [thrown];
    return [...errors, ...errors.flatMap((each) => each?.cause ?? [])];
  } catch {
    return [thrown]; // Anything can be thrown, and so can its getters.
  }
}

export function judgeRefusedResult({ message, code }: ContractError): OwnEnding {
  const terminal = failure(`what its work returned cannot be stored: ${message}`);
  return { terminal, code, isUnexpected: true };
}

function obey(said: RunTerminal | RunOutcome, code: string): OwnEnding {
  if (said instanceof Promise) {
    said.catch(() => {}); // Refused, but never unhandled.
    throw new TypeError("it is async: write a plain function");
  }
  const ending: OwnEnding =
    "reason" in Object(said)
      ? judgeResult(new RunOutcome(said as RunOutcome))
      : { terminal: checkTerminal(said) };
  if (ending.terminal.kind === "ok") return ending;
  return {
    terminal: ending.terminal,
    code: ending.code ?? code,
    retryAfterMs: ending.retryAfterMs,
  };
}

function terminalOf({ terminal, reason, error }: RunOutcome): RunTerminal {
  return terminal ?? (reason === "failed" ? failure(error) : TERMINAL_OF_REASON[reason]);
}

function failure(detail: string | undefined): RunTerminal {
  return new RunTerminal({ kind: "failed", source: "provider", detail });
}
