/** The caller's own `signal` counts as a stop. */

import { stopSignal } from "../../ledger/model/signals.js";
import type { Signal } from "../core/triggers.js";
import { onAbort } from "../runtime/hooks.js";
import type { Driver } from "./driver.js";

export function signalFrom({ reason }: AbortSignal): Signal {
  return { type: "Signal", terminal: stopSignal(typeof reason === "string" ? reason : null) };
}

export function listenToCaller(driver: Driver, signal: AbortSignal): void {
  const stopListening = onAbort(signal, () => {
    // A stopped parent's `run.signal` aborts too, but the child has the parent's own signal.
    if (!driver.parent?.state.terminal) driver.send(signalFrom(signal));
  });
  void driver.ended.then(stopListening);
}
