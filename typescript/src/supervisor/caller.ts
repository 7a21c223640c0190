/** The caller's own `signal` counts as a stop. */

import { stopSignal } from "../ledger/signals.js";
import type { Driver } from "./driver.js";
import type { Signal } from "./events.js";

export function signalFrom({ reason }: AbortSignal): Signal {
  return { type: "Signal", terminal: stopSignal(typeof reason === "string" ? reason : null) };
}

export function listenToCaller(driver: Driver, signal: AbortSignal): void {
  const onAbort = () => {
    // A stopped parent's `run.signal` aborts too, but the child has the parent's own signal.
    if (!driver.plan.parent?.state.terminal) driver.send(signalFrom(signal));
  };
  signal.addEventListener("abort", onAbort);
  void driver.ended.then(() => signal.removeEventListener("abort", onAbort));
}
