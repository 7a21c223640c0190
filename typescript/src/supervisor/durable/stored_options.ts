/** The options of a named run that are no columns of its row, as its journal has them (OWNER-2). */

import type { Plan } from "../core/plan.js";

export function optionsText(plan: Plan, owner: string): string {
  const limit = (ms: number) => (ms > 0 && ms < Infinity ? Math.max(Math.round(ms), 1) : null);
  return JSON.stringify({
    timeout_ms: limit(plan.timeoutMs),
    idle_timeout_ms: limit(plan.idleTimeoutMs),
    grace_ms: limit(plan.graceMs),
    delay_ms: limit(plan.delayMs),
    output_limit: plan.outputLimit,
    token_budget: limit(plan.tokenBudget),
    owner, // The row has only its latest.
  });
}

/** As a caller would give them. */
export function readOptions(stored: Record<string, number | null>) {
  return {
    timeoutMs: stored.timeout_ms,
    idleTimeoutMs: stored.idle_timeout_ms,
    graceMs: stored.grace_ms,
    delayMs: stored.delay_ms,
    outputLimit: stored.output_limit ?? undefined,
    tokenBudget: stored.token_budget,
  };
}
