/** Checks a run's options, and makes its plan. */

import {
  checkBoolean,
  checkCount,
  checkDuration,
  checkOptionalId,
  checkOptions,
  checkWord,
} from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { optionalJson } from "../contract/json_value.js";
import { checkTags, type Tags } from "../ledger/model/tags.js";
import { BY_NAMES, type Classify } from "./core/classify.js";
import { type IfBusy, type Plan, POLICIES } from "./core/plan.js";
import { driverOf, type Run, type WorkFunction } from "./run.js";
import { checkHook } from "./runtime/hooks.js";
import { newRunId } from "./runtime/run_id.js";

const DEFAULT_OUTPUT_LIMIT = 100_000_000;

/** A duration of `null` is no limit. */
export interface RunOptions {
  runId?: string | undefined;
  key?: string | undefined;
  timeoutMs?: number | null | undefined;
  idleTimeoutMs?: number | null | undefined;
  graceMs?: number | null | undefined;
  classify?: Classify | undefined;
  /** The caller's own signal, which counts as a stop. A text `reason` becomes its detail. */
  signal?: AbortSignal | undefined;
  /** The `run` of the work that starts this one. */
  parent?: Run | undefined;
  /** What to do about the open runs that have this `key`. */
  ifBusy?: IfBusy | undefined;
  /** Stored with the run, and given to its delivery. */
  tags?: Tags | undefined;
  /** Keep its output, and owe it one delivery however it ends. */
  deliver?: boolean | undefined;
  /** How many code points the work may emit before the run fails. */
  outputLimit?: number | undefined;
  /** How many input and output tokens the run and its children may take. */
  tokenBudget?: number | null | undefined;
  /** Any JSON, which the work finds in `run.inputs`. It passes to a run that supersedes this one. */
  input?: unknown;
  /** How long to hold the work back, so that a later message can join it. */
  delayMs?: number | null | undefined;
  /** The id of the paused run that this one answers. */
  resumes?: string | undefined;
}

const OPTIONS: (keyof RunOptions)[] = [
  "runId",
  "key",
  "timeoutMs",
  "idleTimeoutMs",
  "graceMs",
  "classify",
  "signal",
  "parent",
  "ifBusy",
  "tags",
  "deliver",
  "outputLimit",
  "tokenBudget",
  "input",
  "delayMs",
  "resumes",
];

export function makePlan(work: WorkFunction<unknown>, options: RunOptions): Plan {
  checkHook("work", work, "a function that takes the run");
  const {
    graceMs = 1000,
    classify,
    signal,
    parent,
    tokenBudget,
    delayMs,
  } = checkOptions(options, OPTIONS);
  if (classify) checkHook("classify", classify, "a function that takes an error");
  if (signal != null && typeof signal.addEventListener !== "function") {
    throw new ContractError("not_a_signal", "signal", signal, "an AbortSignal");
  }
  const plan = {
    work,
    runId: checkOptionalId("run_id", options.runId) ?? newRunId(),
    key: checkOptionalId("key", options.key),
    timeoutMs: limit("timeout", options.timeoutMs),
    idleTimeoutMs: limit("idle_timeout", options.idleTimeoutMs),
    graceMs: limit("grace", graceMs),
    classify,
    signal,
    parent: parent == null ? undefined : driverOf("parent", parent).plan,
    ifBusy: checkWord("if_busy", options.ifBusy ?? "supersede", POLICIES),
    tags: checkTags(options.tags),
    deliver: checkBoolean("deliver", options.deliver ?? false),
    outputLimit: checkCount("output_limit", options.outputLimit ?? DEFAULT_OUTPUT_LIMIT),
    tokenBudget: tokenBudget == null ? Infinity : checkCount("token_budget", tokenBudget),
    input: optionalJson("input", options.input),
    delayMs: delayMs == null || delayMs === 0 ? 0 : checkDuration("delay", delayMs),
    resumes: checkOptionalId("resumes", options.resumes),
    goesByNames: BY_NAMES in work,
  };
  if (plan.key === undefined && plan.ifBusy !== "supersede") {
    throw new ContractError("invalid_id", "key", undefined, "a key for `ifBusy` to act on");
  }
  return plan;
}

export function limit(field: string, duration: number | null | undefined): number {
  return duration == null ? Infinity : checkDuration(field, duration);
}
