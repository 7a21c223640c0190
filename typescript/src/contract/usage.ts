/** `Usage`: the tokens that a run's calls of models took (USAGE rules). */

import { brand } from "./brand.js";
import { checkCount, checkId, checkObject } from "./checks.js";
import { ContractError } from "./errors.js";
import { compareCodePoints } from "./text.js";

const ROW_NAMES = {
  inputTokens: "input_tokens",
  outputTokens: "output_tokens",
  cacheReadTokens: "cache_read_tokens",
  cacheWriteTokens: "cache_write_tokens",
  reasoningTokens: "reasoning_tokens",
  failedCalls: "failed_calls",
} as const;
const MOST = Number.MAX_SAFE_INTEGER;

type Kind = keyof typeof ROW_NAMES;
type TokenKind = Exclude<Kind, "failedCalls">;
type TokensDict = Record<(typeof ROW_NAMES)[TokenKind], number> & { failed_calls?: number };

const KINDS = Object.keys(ROW_NAMES) as Kind[];
export const TOKEN_KINDS = KINDS.filter((kind): kind is TokenKind => kind !== "failedCalls");
export const COUNT_COLUMNS = Object.values(ROW_NAMES);

/** A count that is missing or null is 0, as clients give it. */
export type TokenCounts = { [Name in TokenKind]?: number | null | undefined };
type Counts = TokenCounts & { failedCalls?: number | null | undefined };
export type UsageDict = TokensDict & { unmeasured: number; by_model: Record<string, TokensDict> };

/** The cached tokens are part of the input, and the reasoning is part of the output. */
export class Tokens {
  static {
    brand(Tokens, "Tokens");
  }

  declare readonly inputTokens: number;
  declare readonly outputTokens: number;
  declare readonly cacheReadTokens: number;
  declare readonly cacheWriteTokens: number;
  declare readonly reasoningTokens: number;
  declare readonly failedCalls: number;

  constructor(counts: Counts = {}) {
    Object.assign(
      this,
      eachKind((kind) => checkCount(ROW_NAMES[kind], counts[kind] ?? 0, 0, MOST)),
    );
    if (new.target === Tokens) Object.freeze(this);
  }

  toDict(): TokensDict {
    const kinds = this.failedCalls ? KINDS : TOKEN_KINDS;
    return Object.fromEntries(kinds.map((kind) => [ROW_NAMES[kind], this[kind]])) as TokensDict;
  }

  toJSON(): TokensDict {
    return this.toDict();
  }

  to_dict(): TokensDict {
    return this.toDict();
  }
}

/** The sums over `byModel`. `unmeasured` counts the calls whose usage never came. */
export class Usage extends Tokens {
  static {
    brand(Usage, "Usage");
  }

  readonly unmeasured: number;
  readonly byModel: Readonly<Record<string, Tokens>>;

  constructor({
    byModel = {},
    unmeasured = 0,
  }: { byModel?: Record<string, Tokens>; unmeasured?: number } = {}) {
    super(sum(Object.values(byModel)));
    const models = Object.entries(byModel).sort(([a], [b]) => compareCodePoints(a, b));
    this.unmeasured = unmeasured;
    this.byModel = Object.freeze(Object.fromEntries(models));
    Object.freeze(this);
  }

  static fromDict(data: unknown): Usage {
    const row = checkObject("usage", data);
    const models = Object.entries(checkObject("by_model", row.by_model)).map(([name, given]) => {
      const [model, counts] = [checkId("model", name), checkObject("tokens", given)];
      return [model, new Tokens(eachKind((kind) => counts[ROW_NAMES[kind]] as number))];
    });
    const unmeasured = checkCount("unmeasured", row.unmeasured ?? 0, 0);
    return new Usage({ byModel: Object.fromEntries(models), unmeasured });
  }

  override toDict(): UsageDict {
    const models = Object.entries(this.byModel).map(([name, each]) => [name, each.toDict()]);
    return { ...super.toDict(), unmeasured: this.unmeasured, by_model: Object.fromEntries(models) };
  }

  static from_dict = Usage.fromDict;

  override to_dict(): UsageDict {
    return this.toDict();
  }
}

export const NO_USAGE = new Usage();

export function addUsage(one: Usage, other: Usage): Usage {
  const models = new Map(Object.entries(one.byModel));
  for (const [model, tokens] of Object.entries(other.byModel)) {
    models.set(model, new Tokens(sum([tokens, models.get(model) ?? NO_USAGE])));
  }
  const unmeasured = one.unmeasured + other.unmeasured;
  return new Usage({ byModel: Object.fromEntries(models), unmeasured });
}

/** What one call has used. Until its final report, each `replaces` the one before it. */
export type Report = {
  usage: Usage;
  replaces?: Usage;
  isFinal: boolean;
  askedModel?: string | undefined;
  provider?: string | undefined;
};

/** Adds up reports. It keeps those of the calls under way apart, since they will be replaced. */
export class Meter {
  constructor(
    readonly settled = NO_USAGE,
    readonly underWay: readonly Usage[] = [],
  ) {}

  get usage(): Usage {
    return this.underWay.reduce(addUsage, this.settled);
  }

  after({ usage, replaces, isFinal }: Report): Meter {
    const others = this.underWay.filter((each) => each !== replaces);
    if (isFinal) return new Meter(addUsage(this.settled, usage), others);
    return new Meter(this.settled, [...others, usage]);
  }
}

export const UNUSED = new Meter();

/** It gives nothing for a run that called no model. */
export function usageToDict(usage: Usage): UsageDict | undefined {
  return isUnused(usage) ? undefined : usage.toDict();
}

export function isSameUsage(one: Usage, other: Usage): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}

export function isUnused(usage: Usage): boolean {
  return !usage.unmeasured && Object.keys(usage.byModel).length === 0;
}

/** It says that it may lack some calls. */
export function asShort({ byModel, unmeasured }: Usage): Usage {
  return new Usage({ byModel, unmeasured: Math.max(unmeasured, 1) });
}

/** Orders the usages that one run has had: it is above 0 if the first is the larger. */
export function compareSizes(one: Usage, other: Usage): number {
  const tokens = one.inputTokens - other.inputTokens + (one.outputTokens - other.outputTokens);
  return tokens || one.failedCalls - other.failedCalls;
}

export function checkUsage(value: unknown): Usage {
  if (!(value instanceof Usage)) throw new ContractError("not_a_usage", "usage", value, "a Usage");
  return Usage.fromDict(value.toDict());
}

function sum(parts: Tokens[]): Counts {
  return eachKind((kind) => parts.reduce((total, part) => Math.min(total + part[kind], MOST), 0));
}

function eachKind(count: (kind: Kind) => number): Counts {
  return Object.fromEntries(KINDS.map((kind) => [kind, count(kind)]));
}
