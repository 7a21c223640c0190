/** What one call has used, from the counts that it has been told so far (GUARD-7, GUARD-13). */

import { checkOptions } from "../contract/checks.js";
import { addUsage, TOKEN_KINDS, type TokenCounts, Tokens, Usage } from "../contract/usage.js";
import { asId } from "./tools.js";

/** `uncachedInputTokens` is for a provider that leaves the cache out of its input. */
export type GivenCounts = TokenCounts & {
  uncachedInputTokens?: number | null | undefined;
  totalTokens?: number | null | undefined;
};
type Valid = { [Name in keyof GivenCounts]?: number };

export class Counts {
  readonly totals: Valid = {};
  iterations: [string | undefined, Valid][] = [];
  /** Otherwise the iterations stand in for the totals. */
  areBesideTotals = false;

  /** The output is counted last, and frameworks give zeros for what they were not told. */
  get hasOutput(): boolean {
    const told = [this.totals, ...this.iterations.map(([, counts]) => counts)];
    return told.some((each) => "outputTokens" in each && Object.values(each).some(Boolean));
  }

  /** It names no model that has no tokens. */
  usage(model: string | undefined): Usage {
    const parts = this.iterations.map(([name, each]) => ({ name, tokens: asTokens(each) }));
    const [totals, last] = [asTokens(this.totals), parts.at(-1)?.tokens];
    if (this.areBesideTotals || !last) parts.push({ name: model, tokens: totals });
    else {
      // Iterations do not tell their reasoning, and the totals are those of the last.
      const reasoning = Math.max(totals.reasoningTokens, last.reasoningTokens);
      last.reasoningTokens = Math.min(reasoning, last.outputTokens);
    }
    return parts
      .filter(({ tokens }) => Object.values(tokens).some(Boolean))
      .map(({ name, tokens }) => usageOf(name || model, new Tokens(tokens)))
      .reduce(addUsage, new Usage());
  }
}

export function usageOf(model: string | undefined, tokens: Tokens): Usage {
  return new Usage({ byModel: { [asId(model)]: tokens } });
}

export function validCounts(given: GivenCounts): Valid {
  checkOptions(given, [...TOKEN_KINDS, "uncachedInputTokens", "totalTokens"]);
  const isValid = ([, n]: [string, number]) => Number.isInteger(n) && n >= 0 && n < 2 ** 31;
  return Object.fromEntries((Object.entries(given) as [string, number][]).filter(isValid));
}

function asTokens(counts: Valid) {
  const { cacheReadTokens = 0, cacheWriteTokens = 0, uncachedInputTokens: uncached } = counts;
  let { inputTokens = 0, outputTokens = 0, reasoningTokens = 0 } = counts;
  const cached = cacheReadTokens + cacheWriteTokens;
  if (uncached !== undefined) inputTokens = uncached + cached;
  if ("outputTokens" in counts && (inputTokens || "inputTokens" in counts)) {
    // Some servers count the cache, or the reasoning, only in the total.
    const rest = Math.max((counts.totalTokens ?? 0) - inputTokens - outputTokens, 0);
    if (rest === cached && cached !== reasoningTokens) inputTokens += rest;
    else [outputTokens, reasoningTokens] = [outputTokens + rest, reasoningTokens || rest];
  }
  return { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, reasoningTokens };
}
