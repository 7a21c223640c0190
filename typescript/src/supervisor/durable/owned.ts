/** All that the durable side may know of a run, and do to it. */

import type { Meter } from "../../contract/usage.js";
import type { Tally } from "../core/outcome.js";
import type { Plan } from "../core/plan.js";
import type { State } from "../core/state.js";
import type { Trigger } from "../core/triggers.js";

export interface EventLog {
  readonly length: number;
  /** In this process. */
  readonly isRead: boolean;
  showOnlyStored(onReader: () => void): void;
  noteStored(count: number): void;
  /** Call back once. */
  whenLonger(length: number, call: () => void): void;
  /** How many events it takes to reach that much JSON, and about how much they have. */
  span(after: number, mostText: number): [count: number, length: number];
  /** Each event as a JSON object, without its number. */
  encoded(after: number, count: number): string[];
}

export interface LastActivity {
  /** Nothing until the work has begun. */
  readonly touchedAt: number | undefined;
  readonly isPaused: boolean;
}

export interface OwnedRun {
  token: number;
  hasSealedIt: boolean;
  readonly ownMeter: Meter;
  readonly journal: { readonly tally: Tally; failure: Error | undefined };
  readonly activity: LastActivity;
  readonly transcript: EventLog;
  readonly plan: Plan;
  readonly state: Readonly<State>;
  /** Among this supervisor's open runs. */
  readonly isFirstOfKey: boolean;
  readonly isStored: boolean;
  /** `known` is an earlier run whose inputs this one has at hand. */
  readonly inputs: { readonly known: string | undefined };
  /** The ledger has the run, and has passed it these, as JSON. */
  inherit(inputs: (string | null)[]): void;
  /** The ledger will not hear of the run's ending from this process. */
  giveUpItsSeal(cause: Error): void;
  send(trigger: Trigger): boolean;
}

/** For its writes. Only a named run can have another owner. */
export function tokenOf(run: OwnedRun): number | undefined {
  return run.plan.name ? run.token : undefined;
}
