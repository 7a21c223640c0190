/** What a run was asked to do: its options, checked. */

import type { Report } from "../../contract/usage.js";
import type { Tags } from "../../ledger/model/tags.js";
import type { Classify } from "./classify.js";

export const POLICIES = ["supersede", "take_over", "queue", "collect", "reject"] as const;

export const TOOL_GRACE_MS = 30_000;

export type IfBusy = (typeof POLICIES)[number];

export interface Plan {
  work: (run: never) => unknown;
  runId: string;
  key: string | undefined;
  timeoutMs: number;
  idleTimeoutMs: number;
  graceMs: number;
  classify: Classify | undefined;
  signal: AbortSignal | undefined;
  parent: Plan | undefined;
  ifBusy: IfBusy;
  tags: Tags;
  deliver: boolean;
  outputLimit: number;
  tokenBudget: number;
  /** As JSON. */
  input: string | undefined;
  /** 0 for none. */
  delayMs: number;
  resumes: string | undefined;
  replaces: string | undefined;
  /** That under which its work is registered, if it was submitted by it. */
  name?: string | undefined;
  attempt?: number;
  isSubmitted?: boolean;
  /** Another owner has started it. */
  isAdopted?: boolean;
  /** It hears what the run's own calls use. */
  onReport?: (report: Report) => void;
}

export function hasALimit({ timeoutMs, idleTimeoutMs }: Plan): boolean {
  return Math.min(timeoutMs, idleTimeoutMs) < Infinity;
}

export function queues({ ifBusy }: Plan): boolean {
  return ifBusy === "take_over" || ifBusy === "queue" || ifBusy === "collect";
}
