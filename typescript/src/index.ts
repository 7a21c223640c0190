/** `run-terminal`: the contract and the supervisor. Imports nothing from Node. */

export { type AgentRunDetails, AgentRunOutcome } from "./contract/agent_outcome.js";
export {
  validateDecisionString,
  validateDecisionString as validate_decision_string,
} from "./contract/decision.js";
export { ContractError } from "./contract/errors.js";
export { type EventDict, type EventType, RunEvent } from "./contract/event.js";
export {
  classifyFinishReason,
  classifyFinishReason as classify_finish_reason,
  type FinishProblem,
  PROVIDER_BLOCK_REASONS,
} from "./contract/finish_reason.js";
export type { Json } from "./contract/json_value.js";
export { mergeRunTerminal, mergeRunTerminal as merge_run_terminal } from "./contract/merge.js";
export {
  type OutcomeCode,
  type OutcomeDict,
  RunOutcome,
  type TerminalReason,
} from "./contract/outcome.js";
export { type ClientProtocol, project } from "./contract/project.js";
export { redact } from "./contract/redact.js";
export type { InputRequest } from "./contract/request.js";
export { Observation, type ObservationDict, resolve } from "./contract/resolve.js";
export {
  type AgentRunStatus,
  collapse,
  isSticky,
  isSticky as is_sticky,
  type RunStatus,
  RunTerminal,
  STATUSES as AGENT_RUN_STATUSES,
  type TerminalDict,
  type TerminalKind,
  type TerminalSource,
} from "./contract/terminal.js";
export { TerminationReason } from "./contract/termination.js";
export { RunFailedError } from "./contract/thrown.js";
export { type TokenCounts, Tokens, Usage, type UsageDict } from "./contract/usage.js";
export { KeyBusyError } from "./ledger/errors.js";
export { Turn } from "./ledger/model/turn.js";
export type { Delivery } from "./ledger/ops/deliveries.js";
export { ProviderError } from "./reply/errors.js";
export type { ChatProtocol } from "./screen/client.js";
export { type MessagesOptions, toMessages, toMessages as to_messages } from "./screen/messages.js";
export { type SseOptions, toResponse, toSse, toSse as to_sse } from "./sse/stream.js";
export { SSE_HEADERS, type SseProtocol } from "./sse/wire.js";
export type { IfBusy } from "./supervisor/core/plan.js";
export type { DeliverOptions } from "./supervisor/durable/session.js";
export {
  DrainingError,
  RetryLaterError,
  RunInterruptedError,
  UnrecordedOutcomeError,
} from "./supervisor/errors.js";
export { RunHandle } from "./supervisor/handle.js";
export { Message } from "./supervisor/message.js";
export type { RunOptions } from "./supervisor/options.js";
export { Run, type WorkFunction } from "./supervisor/run.js";
export type { Clock } from "./supervisor/runtime/clock.js";
export type { Logger } from "./supervisor/runtime/log.js";
export {
  Supervisor,
  type SupervisorOptions,
} from "./supervisor/supervisor.js";
