/** `run-terminal`: the contract and the supervisor. Imports nothing from Node. */

export { type AgentRunDetails, AgentRunOutcome } from "./contract/agent_outcome.js";
export {
  validateDecisionString,
  validateDecisionString as validate_decision_string,
} from "./contract/decision.js";
export { ContractError } from "./contract/errors.js";
export {
  classifyFinishReason,
  classifyFinishReason as classify_finish_reason,
  type FinishProblem,
} from "./contract/finish_reason.js";
export { mergeRunTerminal, mergeRunTerminal as merge_run_terminal } from "./contract/merge.js";
export { type OutcomeDict, RunOutcome, type TerminalReason } from "./contract/outcome.js";
export { redact } from "./contract/redact.js";
export { Observation, type ObservationDict, resolve } from "./contract/resolve.js";
export {
  type AgentRunStatus,
  collapse,
  isSticky,
  isSticky as is_sticky,
  type RunStatus,
  RunTerminal,
  type TerminalDict,
  type TerminalKind,
  type TerminalSource,
} from "./contract/terminal.js";
export type { Clock } from "./supervisor/clock.js";
export { RunInterruptedError, UnrecordedOutcomeError } from "./supervisor/errors.js";
export { Run } from "./supervisor/run.js";
export { type RunOptions, Supervisor, type SupervisorOptions } from "./supervisor/supervisor.js";
export type { WorkFunction } from "./supervisor/work.js";
