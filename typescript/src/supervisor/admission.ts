/** Decides whether a run may start: by its id, its key and its parent, and by any drain. */

import { ContractError } from "../contract/errors.js";
import { SHUTDOWN } from "../contract/outcome.js";
import { KeyBusyError } from "../ledger/errors.js";
import { signalForChildren } from "./core/machine.js";
import { type Plan, queues } from "./core/plan.js";
import type { Signal } from "./core/triggers.js";
import { needALedger } from "./durable/session.js";
import { listenToCaller, signalFrom } from "./local/caller.js";
import { Driver, type Host } from "./local/driver.js";

export class Admission {
  admits: "all" | "children" | "none" = "all";

  constructor(private readonly host: Host) {}

  /** A run that is refused throws. One that is turned away starts with a signal. */
  admit(plan: Plan, parent: Driver | undefined): Driver {
    const [{ registry, session }, { signal }] = [this.host, plan];
    if (registry.runs.has(plan.runId)) {
      throw new ContractError("already_started", "run_id", plan.runId);
    }
    if (plan.deliver) needALedger(session, "deliver");
    if (plan.resumes) needALedger(session, "resumes");
    if (plan.replaces) needALedger(session, "replaces");
    const turnedAway = this.#turnAway(parent);
    if (turnedAway) {
      // It must leave the key's runs alone. Only a delivery still has a use for the key,
      // and an answer has none, since it would overtake the request that it could not act on.
      [plan.deliver, plan.resumes] = [plan.deliver && !plan.resumes, undefined];
      [plan.key, plan.ifBusy] = [plan.deliver ? plan.key : undefined, "supersede"];
      plan.replaces = undefined;
    }
    this.#checkKey(plan, parent);
    const driver = new Driver(plan, parent, this.host);
    registry.add(driver);
    if (signal) listenToCaller(driver, signal);
    const first = turnedAway ?? (signal?.aborted ? signalFrom(signal) : undefined);
    driver.send({ type: "Start", signal: first });
    return driver;
  }

  /** The open run with its id, or one of its key that resumes the same run. */
  duplicateOf({ runId, key, resumes }: Plan): Driver | undefined {
    const { registry } = this.host;
    const rivals = resumes ? [...registry.ofKey(key)] : [];
    return registry.runs.get(runId) ?? rivals.find(({ plan }) => plan.resumes === resumes);
  }

  isClosedTo(parent: Driver | undefined): boolean {
    return !(this.admits === "all" || (this.admits === "children" && parent));
  }

  #turnAway(parent: Driver | undefined): Signal | undefined {
    const inherited = parent && signalForChildren(parent.state);
    return (
      inherited ?? (this.isClosedTo(parent) ? { type: "Signal", terminal: SHUTDOWN } : undefined)
    );
  }

  #checkKey(plan: Plan, parent: Driver | undefined): void {
    const [{ registry, session }, { key }] = [this.host, plan];
    const [ahead, queuesInTheLedger] = [registry.ofKey(key), queues(plan) && session];
    if (key === undefined || !(ahead.size > 0 || queuesInTheLedger)) return;
    for (const ancestor of parent?.lineage() ?? []) {
      const isAhead = ahead.has(ancestor) || (queuesInTheLedger && ancestor.state.ledger);
      if (ancestor.plan.key === key && isAhead) {
        throw new ContractError("key_of_ancestor", "key", key);
      }
    }
    if (plan.ifBusy === "reject") {
      const runIds = Array.from(ahead, (driver) => driver.plan.runId);
      throw new KeyBusyError(key, runIds);
    }
  }
}
