/** All that the durable side may know of a run, and do to it. */

import type { Plan } from "../core/plan.js";
import type { State } from "../core/state.js";
import type { Trigger } from "../core/triggers.js";

export interface EventLog {
  readonly length: number;
  /** It is false once the run has ended without doing so. */
  growsPast(length: number): Promise<boolean>;
  /** How many events it takes to reach that much JSON, and about how much they have. */
  span(after: number, mostText: number): [count: number, length: number];
  /** Each event as a JSON object, without its number. */
  encoded(after: number, count: number): string[];
}

export interface Pulse {
  /** Nothing until the work has begun. */
  readonly touchedAt: number | undefined;
  readonly isPaused: boolean;
}

export interface OwnedRun {
  readonly activity: Pulse;
  readonly transcript: EventLog;
  readonly plan: Plan;
  readonly state: Readonly<State>;
  /** Among this supervisor's open runs. */
  readonly isFirstOfKey: boolean;
  /** Those that the ledger has passed to it, as JSON. */
  inherit(inputs: string[]): void;
  send(trigger: Trigger): boolean;
}
