/** Decides a run's outcome, from its own terminal and from what the ledger turned out to have. */

import { isJsonResult } from "../../contract/json_value.js";
import { mergeRunTerminal } from "../../contract/merge.js";
import { RunOutcome, reasonAndError } from "../../contract/outcome.js";
import { isSticky, type RunTerminal } from "../../contract/terminal.js";
import { asStored } from "../../ledger/model/signals.js";
import type { Plan } from "./plan.js";
import { OUTPUT_LIMIT, TOKEN_BUDGET } from "./signals.js";
import type { State } from "./state.js";
import type { OwnEnding } from "./triggers.js";

/** How many tools have begun, and which have no result. */
export type Tally = { toolsBegun: number; unfinishedTools: string[] | undefined };

export function outcomeOf(
  run: State,
  { runId, key, tags }: Plan,
  emitted: () => string | undefined,
  exception: unknown,
  ageMs: number,
  tools?: Tally,
): RunOutcome {
  const own = run.terminal as RunTerminal;
  const [terminal, { code, result }] = [ending(run, own), codeAndResult(run)];
  const stands = terminal === own || terminal.equals(asStored(own));
  const [reason, error] = reasonAndError(terminal);
  const output = (stands || terminal.kind === "ok" ? result : undefined) ?? emitted();
  return new RunOutcome({
    reason,
    output,
    outputJson: isJsonResult(output),
    error,
    terminal,
    runId,
    code: stands ? code : undefined,
    abandoned: run.isAbandoned,
    usage: run.meter.usage,
    retryAfterMs: stands ? run.ownEnding?.retryAfterMs : undefined,
    requests: JSON.parse((stands && requestsOf(run)) || "null"),
    toolsBegun: tools?.toolsBegun,
    unfinishedTools: tools?.unfinishedTools,
    exception,
    key,
    tags,
    durationMs: Math.round(ageMs),
  });
}

/** Those that go with the run's terminal, if that stands. */
export function codeAndResult(run: State): Pick<OwnEnding, "code" | "result"> {
  if (run.terminal === OUTPUT_LIMIT) return { code: "output_limit" };
  if (run.terminal === TOKEN_BUDGET) return { code: "token_budget" };
  const own = run.ownEnding;
  if (own && run.hasLapsed) return { code: "input_lapsed", result: own.result };
  const isWaiting = run.requests !== undefined && own?.terminal.kind === "ok";
  return { code: isWaiting ? "input_required" : own?.code, result: own?.result };
}

export function requestsOf(run: State): string | undefined {
  if (!(run.ownEnding && codeAndResult(run).code === "input_required")) return undefined;
  const requests = run.ownEnding.requests ?? run.requests;
  return requests === "[]" ? undefined : requests;
}

function ending({ stored, isSealed, isPromised }: State, own: RunTerminal): RunTerminal {
  if (stored && isSealed) return isPromised && !isSticky(stored) ? own : stored;
  return mergeRunTerminal(stored, own);
}
