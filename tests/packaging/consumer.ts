import {
  AGENT_RUN_STATUSES,
  collapse,
  mergeRunTerminal,
  PROVIDER_BLOCK_REASONS,
  type RunStatus,
  RunTerminal,
  TerminationReason,
} from "run-terminal";
import { Agent, type TerminalReason } from "run-terminal/agent";
import { openLedger } from "run-terminal/ledger";

const stop = new RunTerminal({ kind: "aborted", source: "external" });
const status: RunStatus = collapse(mergeRunTerminal(null, stop));
const listed: (typeof AGENT_RUN_STATUSES)[number] = status;
const first: "success" = AGENT_RUN_STATUSES[0];
const goal: TerminationReason.GOAL_MET = TerminationReason.GOAL_MET;

if (!new RunTerminal("aborted", "external").equals(stop)) throw new Error("they differ");
if (new RunTerminal("failed", "provider", "boom").detail !== "boom") throw new Error("no detail");

// @ts-expect-error: the vocabulary is closed.
export const misspelt = () => new RunTerminal({ kind: "Aborted", source: "external" });
// @ts-expect-error: the list cannot be changed.
export const grown = () => PROVIDER_BLOCK_REASONS.push("failed");

new Agent({ handler: (prompt) => prompt }).run("Hi", { returnOutcome: true }).then((outcome) => {
  const reason: TerminalReason = outcome.reason;
  console.log(status, reason, typeof openLedger);
  console.log(AGENT_RUN_STATUSES.indexOf(listed), first, goal);
  console.log(PROVIDER_BLOCK_REASONS.includes(outcome.code ?? ""), ...PROVIDER_BLOCK_REASONS);
});
