/** The caller's own `signal` counts as a stop. */

import { stopSignal } from "../ledger/signals.js";
import type { Driver } from "./driver.js";
import type { Signal } from "./events.js";

export function signalFrom({ reason }: AbortSignal): Signal {
  return { type: "Signal", terminal: stopSignal(typeof reason === "string" ? reason : null) };
}

export function listenToCaller(driver: Driver, signal: AbortSignal): void {
  const stopListening = onAbort(signal, () => {
    // A stopped parent's `run.signal` aborts too, but the child has the parent's own signal.
    if (!driver.plan.parent?.state.terminal) driver.send(signalFrom(signal));
  });
  void driver.ended.then(stopListening);
}

/** Gives the function that stops listening. */
export function onAbort(signal: AbortSignal, listener: (reason: unknown) => void): () => void {
  const tell = () => listener(signal.reason);
  signal.addEventListener("abort", tell);
  return () => signal.removeEventListener("abort", tell);
}
