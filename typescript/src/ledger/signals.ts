/** The terminals that the ledger itself observes. */

import { RunTerminal } from "../contract/terminal.js";

export const SUPERSEDED = new RunTerminal({ kind: "aborted", source: "superseded" });
export const OWNER_LOST = new RunTerminal({
  kind: "timeout",
  source: "idle",
  detail: "owner lost",
});

export function stopSignal(detail?: string | null): RunTerminal {
  return new RunTerminal({ kind: "aborted", source: "external", detail });
}
