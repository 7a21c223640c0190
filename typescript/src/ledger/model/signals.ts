/** The terminals that the ledger and the supervisor share. */

import { maskFailure } from "../../contract/outcome.js";
import { RunTerminal } from "../../contract/terminal.js";
import { storable } from "../../contract/text.js";

export const SUPERSEDED = new RunTerminal({ kind: "aborted", source: "superseded" });

export function stopSignal(detail?: string | null): RunTerminal {
  return new RunTerminal({ kind: "aborted", source: "external", detail });
}

/** The terminal as the ledger gives it back (LEDGER-10). */
export function asStored(terminal: RunTerminal): RunTerminal {
  const { kind, source, detail } = maskFailure(terminal);
  return new RunTerminal({ kind, source, detail: detail && storable(detail) });
}
