/** The operations of the pure areas, each a call on the public API. */

import {
  AgentRunOutcome,
  classifyFinishReason,
  collapse,
  isSticky,
  mergeRunTerminal,
  Observation,
  RunOutcome,
  RunTerminal,
  redact,
  resolve,
  validateDecisionString,
} from "../index.js";
import type { Given, Operation } from "./serve.js";

export const AREAS = [
  "terminal",
  "merge",
  "resolve",
  "outcome",
  "redaction",
  "finish_reason",
  "agent_outcome",
  "messages",
  "surrogates",
];

export function buildException({ type, message = "", family, cause }: Given): Error {
  // Like the errors of many libraries, this one has a class of its own but the name "Error".
  const Named = Object.defineProperty(class extends Error {}, "name", { value: type });
  const error = new Named(message, { cause: cause && buildException(cause) });
  return family === "os" ? Object.assign(error, { syscall: "read" }) : error;
}

function describe(given: Given) {
  const terminal = RunTerminal.fromDict(given.terminal);
  return { status: collapse(terminal), sticky: isSticky(terminal) };
}

function ending(terminal: RunTerminal | null) {
  return { terminal, status: terminal && collapse(terminal) };
}

function readObservation(row: object) {
  return "at" in row ? Observation.fromDict(row) : RunTerminal.fromDict(row);
}

function outcome(value: RunOutcome) {
  return { ...value.toDict(), succeeded: value.succeeded };
}

function agentOutcome(value: AgentRunOutcome) {
  return {
    ...value.toDict(),
    is_success: value.isSuccess(),
    is_failure: value.isFailure(),
    is_retryable: value.isRetryable(),
  };
}

function createAgentOutcome(given: Given) {
  const details = {
    errorCategory: given.error_category,
    elapsedS: given.elapsed_s,
    agentName: given.agent_name,
    runId: given.run_id,
    context: given.context,
  };
  return agentOutcome(AgentRunOutcome[given.factory as "failure"](given.text, details));
}

export const OPERATIONS: Record<string, Operation> = {
  "terminal.read": RunTerminal.fromDict,
  "terminal.create": (given) => new RunTerminal(given),
  "terminal.describe": describe,
  "terminal.equals": ({ terminals: [left, right] }) =>
    RunTerminal.fromDict(left).equals(RunTerminal.fromDict(right)),
  merge: ({ observations }) =>
    ending(observations.map(RunTerminal.fromDict).reduce(mergeRunTerminal, null)),
  resolve: ({ observations }) => ending(resolve(observations.map(readObservation))),
  "observation.read": Observation.fromDict,
  "outcome.read": (row) => outcome(RunOutcome.fromDict(row)),
  "outcome.completed": ({ output }) => outcome(RunOutcome.completed(output)),
  "outcome.from_terminal": ({ terminal, output }) =>
    outcome(RunOutcome.fromTerminal(RunTerminal.fromDict(terminal), output)),
  "outcome.from_exception": ({ thrown, output }) =>
    outcome(RunOutcome.fromException(buildException(thrown), output)),
  "outcome.equals": ({ outcomes: [left, right] }) =>
    RunOutcome.fromDict(left).equals(RunOutcome.fromDict(right)),
  redact,
  finish_reason: ({ reason, refusal }) => classifyFinishReason(reason, refusal),
  "agent_outcome.read": (row) => agentOutcome(AgentRunOutcome.fromDict(row)),
  "agent_outcome.create": createAgentOutcome,
  decision: validateDecisionString,
};
