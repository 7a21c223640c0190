/** A run's options, each with its type, its default and its check. A `Plan` holds them checked. */

import {
  checkBoolean,
  checkCount,
  checkDuration,
  checkOptionalId,
  checkOptions,
  checkWord,
} from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { MAX_INPUT, optionalJson } from "../contract/json_value.js";
import { checkTags, type Tags } from "../ledger/model/tags.js";
import type { Classify } from "./core/classify.js";
import { type IfBusy, type Plan, POLICIES } from "./core/plan.js";
import { driverOf, type Run, type WorkFunction } from "./run.js";
import { checkHook } from "./runtime/hooks.js";
import { newRunId } from "./runtime/run_id.js";

type Limit = number | null;

/** Each option's check takes what a caller may give, and gives what the plan holds. */
const CHECKS = {
  runId: (runId?: string) => checkOptionalId("run_id", runId) ?? newRunId(),
  key: (key?: string) => checkOptionalId("key", key),
  timeoutMs: (ms?: Limit) => timeLimit("timeout", ms),
  idleTimeoutMs: (ms?: Limit) => timeLimit("idle_timeout", ms),
  graceMs: (ms: Limit = 1000) => timeLimit("grace", ms),
  classify: (classify?: Classify) =>
    classify && checkHook("classify", classify, "a function that takes an error"),
  /** The caller's own signal, which counts as a stop. A text `reason` becomes its detail. */
  signal: checkSignal,
  /** The `run` of the work that starts this one. */
  parent: (run?: Run) => (run == null ? undefined : driverOf("parent", run).plan),
  /** What to do about the open runs that have this `key`. */
  ifBusy: (policy?: IfBusy) => checkWord("if_busy", policy ?? "supersede", POLICIES),
  /** Stored with the run, and given to its delivery. */
  tags: (tags?: Tags) => checkTags(tags),
  /** Keep its output, and owe it one delivery however it ends. */
  deliver: (deliver?: boolean) => checkBoolean("deliver", deliver ?? false),
  /** How many code points the work may emit before the run fails. */
  outputLimit: (most?: number) => checkCount("output_limit", most ?? 100_000_000),
  /** How many input and output tokens the run and its children may take. */
  tokenBudget: (most?: Limit) => (most == null ? Infinity : checkCount("token_budget", most)),
  /** Any JSON, which the work finds in `run.inputs`. It passes to a run that supersedes this one. */
  input: (input?: unknown) => optionalJson("input", input, MAX_INPUT),
  /** How long to hold the work back, so that a later message can join it. */
  delayMs: (ms?: number | null) => (ms == null || ms === 0 ? 0 : checkDuration("delay", ms)),
  /** The id of the paused run that this one answers. */
  resumes: (runId?: string) => checkOptionalId("resumes", runId),
  /** The id of a run to take out of the key's history, with those after it: an edit or a regenerate. */
  replaces: (runId?: string) => checkOptionalId("replaces", runId),
};

type Checks = typeof CHECKS;
type Given = { [Name in keyof Checks]?: Parameters<Checks[Name]>[0] };
type Checked = { [Name in keyof Checks]: ReturnType<Checks[Name]> };

/** A duration of `null` is no limit. */
export interface RunOptions extends Given {}

const NAMES = Object.keys(CHECKS) as (keyof Checks)[];

export function makePlan(work: WorkFunction<unknown>, options: RunOptions): Plan {
  if (typeof work === "string") {
    const expected = "a function that takes the run (only `submit` takes a name)";
    throw new ContractError("not_a_function", "work", work, expected);
  }
  checkHook("work", work, "a function that takes the run");
  checkOptions(options, NAMES);
  const checked: Record<string, unknown> = {};
  for (const name of NAMES) checked[name] = CHECKS[name](options[name] as never);
  const plan: Plan = Object.assign(checked as Checked, { work });
  if (plan.key === undefined && plan.ifBusy !== "supersede") {
    throw new ContractError("invalid_id", "key", undefined, "a key for `ifBusy` to act on");
  }
  if (plan.replaces && (plan.resumes || plan.key === undefined)) {
    const expected = plan.resumes ? "nothing beside `resumes`" : "a run of this run's `key`";
    throw new ContractError("not_replaceable", "replaces", plan.replaces, expected);
  }
  // The runs in its way are those that it supersedes.
  if (plan.replaces && plan.ifBusy === "reject") plan.ifBusy = "queue";
  return plan;
}

export function timeLimit(field: string, ms: Limit | undefined): number {
  return ms == null ? Infinity : checkDuration(field, ms);
}

function checkSignal(signal?: AbortSignal): AbortSignal | undefined {
  if (signal == null || typeof signal.addEventListener === "function") return signal;
  throw new ContractError("not_a_signal", "signal", signal, "an AbortSignal");
}
