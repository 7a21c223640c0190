import { collapse, mergeRunTerminal, type RunStatus, RunTerminal } from "run-terminal";
import { Agent, type TerminalReason } from "run-terminal/agent";
import { openLedger } from "run-terminal/ledger";

const stop = new RunTerminal({ kind: "aborted", source: "external" });
const status: RunStatus = collapse(mergeRunTerminal(null, stop));

// @ts-expect-error: the vocabulary is closed.
export const misspelt = () => new RunTerminal({ kind: "Aborted", source: "external" });

new Agent({ handler: (prompt) => prompt }).run("Hi", { returnOutcome: true }).then((outcome) => {
  const reason: TerminalReason = outcome.reason;
  console.log(status, reason, typeof openLedger);
});
