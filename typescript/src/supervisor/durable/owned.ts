/** All that the durable side may know of a run, and do to it. */

import type { Plan } from "../core/plan.js";
import type { State } from "../core/state.js";
import type { Trigger } from "../core/triggers.js";

export interface OwnedRun {
  readonly plan: Plan;
  readonly state: Readonly<State>;
  /** Among this supervisor's open runs. */
  readonly isFirstOfKey: boolean;
  send(trigger: Trigger): boolean;
}
