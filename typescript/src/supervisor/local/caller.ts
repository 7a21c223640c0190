/** The caller's own `signal` counts as a stop, unless it is a time limit. */

import { RunTerminal } from "../../contract/terminal.js";
import { stopSignal } from "../../ledger/model/signals.js";
import type { Signal } from "../core/triggers.js";
import { onAbort } from "../runtime/hooks.js";
import type { Driver } from "./driver.js";

const TIMED_OUT = new RunTerminal({
  kind: "timeout",
  source: "run_budget",
  detail: "its caller's signal timed out",
});

export function signalFrom({ reason }: AbortSignal): Signal {
  if (reason?.name === "TimeoutError") return { type: "Signal", terminal: TIMED_OUT };
  return { type: "Signal", terminal: stopSignal(typeof reason === "string" ? reason : null) };
}

export function listenToCaller(driver: Driver, signal: AbortSignal): void {
  const stopListening = onAbort(signal, () => {
    // A stopped parent's `run.signal` aborts too, but the child has the parent's own signal.
    if (!driver.parent?.state.terminal) driver.send(signalFrom(signal));
  });
  void driver.ended.then(stopListening);
}
