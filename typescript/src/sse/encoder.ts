/** What the encoders of all protocols share: their options, and what a user is told. */

import type { RunEvent } from "../contract/event.js";
import type { RunOutcome } from "../contract/outcome.js";
import { nameEnding } from "../contract/project.js";

export type Chunk = Record<string, unknown>;

export const STREAM_FAILED = "stream_failed";
export const UNREADABLE = "The rest of the reply could not be read.";
const SENTENCES = new Map([
  ["aborted", "The server shut down before the reply was complete."],
  ["content_filtered", "The reply was blocked by a content filter."],
  ["guardrail", "The reply was blocked by a safety check."],
  ["hard_timeout", "The reply took too long."],
  ["idle_timeout", "The reply stalled."],
  ["length_truncated", "The reply was cut off because it was too long."],
  ["rate_limited", "The model is busy. Try again in a moment."],
  ["refused", "The model declined to answer."],
  ["token_budget", "The reply used up its budget."],
]);

export interface Options {
  reasoning: boolean;
  tools: boolean;
  errors: boolean;
  continues: boolean;
  threadId?: string | undefined;
  runId?: string | undefined;
}

/** An earlier run of the same reply, and the answers to its requests by their ids. */
export interface PausedRun {
  runId: string;
  events: readonly RunEvent[];
  answers: ReadonlyMap<string, unknown>;
}

/** To `project` a spent budget is a timeout, which would mislead a user. */
export function endingOf(outcome: RunOutcome): string {
  const isSpent = outcome.reason === "hard_timeout" && outcome.code === "token_budget";
  return isSpent ? "token_budget" : nameEnding(outcome);
}

export abstract class Encoder {
  constructor(
    protected readonly runId: string,
    protected readonly options: Options,
  ) {}

  abstract start(earlier: readonly PausedRun[]): Chunk[];
  abstract add(event: RunEvent): Chunk[];
  /** In place of the `end`, when the events cannot be read. */
  abstract fail(): Chunk[];

  protected explain(outcome: RunOutcome): string {
    if (this.options.errors && outcome.error) return outcome.error;
    return SENTENCES.get(endingOf(outcome)) ?? "The reply could not be completed.";
  }

  protected explainTool(error: string): string {
    return this.options.errors ? error : "The tool failed.";
  }
}
