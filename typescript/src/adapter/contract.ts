/** The operations of the pure areas, each a call on the public API. */

import { inspect } from "node:util";
import * as sdk from "../index.js";
import {
  AgentRunOutcome,
  classifyFinishReason,
  collapse,
  isSticky,
  mergeRunTerminal,
  Observation,
  RunEvent,
  RunOutcome,
  RunTerminal,
  redact,
  resolve,
  validateDecisionString,
} from "../index.js";
import { guard, readReply } from "./replies.js";
import { type Given, type Operation, pick } from "./serve.js";
import { encode, planPost, showHistory } from "./sse.js";
import { buildException } from "./thrown.js";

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
  "sdk",
  "replies",
  "secrets",
  "protocols",
  "guards",
  "sse",
];

const PLAIN_KEYS = ["reason", "output", "error", "terminal"];
export const NO_ENDING = Object.fromEntries(
  [...PLAIN_KEYS, "run_id", "code", "retryable", "abandoned", "exception"].map((key) => [
    key,
    null,
  ]),
);

export function describeEnding(outcome: RunOutcome) {
  const thrown: Given = outcome.exception;
  const type = thrown?.name === "AbortError" ? "cancellation" : thrown?.constructor.name;
  return {
    ...outcome.toDict(),
    run_id: outcome.runId ?? null,
    code: outcome.code ?? null,
    retryable: outcome.retryable,
    abandoned: outcome.abandoned,
    exception: type ?? null,
  };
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
  return { ...pick(value.toDict(), PLAIN_KEYS), succeeded: value.succeeded };
}

function wholeOutcome(value: RunOutcome) {
  return { ...value.toDict(), retryable: value.retryable };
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

const ODDITIES: Record<string, (error: Error) => unknown> = {
  bare: (error) => error.message,
  nameless: (error) => Object.assign(error, { name: "" }),
  numbered: (error) => Object.assign(error, { name: 404 }),
  unreadable: (error) =>
    Object.defineProperty(error, "message", {
      get() {
        throw new TypeError("unreadable");
      },
    }),
};

/** Build an expression of the `sdk` operation. Any other value reaches the SDK as it is. */
function evaluate(given: Given): Given {
  if (Array.isArray(given)) return given.map(evaluate);
  if (typeof given !== "object" || given === null) return given;
  if ("new" in given) {
    const { new: name, ...fields } = given;
    return new (sdk as Given)[name](evaluate(fields));
  }
  if ("call" in given) return call(given.call, evaluate(given.with));
  if ("set" in given) {
    const owner = evaluate(given.of);
    Reflect.set(owner, given.set, given.to);
    return owner;
  }
  if ("is_extensible" in given) return Object.isExtensible(evaluate(given.is_extensible));
  if ("members_of" in given) return (sdk as Given)[given.members_of];
  if ("number" in given) return Number(given.number);
  // A Date has no form without an offset, so an invalid one stands in.
  if ("time" in given) return new Date(/(Z|[+-]\d\d:\d\d)$/.test(given.time) ? given.time : NaN);
  if ("thrown" in given) {
    const error = buildException(given.thrown);
    return ODDITIES[given.oddity]?.(error) ?? error;
  }
  if ("refusal_of" in given) return refusal(given.refusal_of, given.look_for);
  return Object.fromEntries(Object.entries(given).map(([key, value]) => [key, evaluate(value)]));
}

function call(name: string, values: Given[]): unknown {
  if (name === "equals") return values[0].equals(values[1]);
  const [exported = "", method] = name.split(".");
  const owner = (sdk as Given)[exported];
  if (method === undefined) return owner(...values);
  return method in owner ? owner[method](...values) : values[0][method](...values.slice(1));
}

function refusal(expression: Given, texts: string[]): unknown {
  try {
    return evaluate(expression);
  } catch (error) {
    if (!(error instanceof sdk.ContractError)) throw error;
    const { name, code, field, value, expected } = error;
    const logged = texts.filter((text) => inspect(error).includes(text));
    return { name, code, field, value, expected, logged };
  }
}

export const OPERATIONS: Record<string, Operation> = {
  "terminal.read": RunTerminal.fromDict,
  "event.read": (row) => RunEvent.fromDict(row).toDict(),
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
  "ending.read": (row) => wholeOutcome(RunOutcome.fromDict(row)),
  "ending.from_exception": ({ thrown }) =>
    wholeOutcome(RunOutcome.fromException(buildException(thrown))),
  reply: readReply,
  guard,
  project: ({ outcome, protocol, thread_id: threadId, run_id: runId, errors }) =>
    sdk.project(RunOutcome.fromDict(outcome), protocol, { threadId, runId, errors }),
  sse: encode,
  "screen.messages": showHistory,
  "screen.post": planPost,
  redact,
  finish_reason: ({ reason, refusal }) => classifyFinishReason(reason, refusal),
  "agent_outcome.read": (row) => agentOutcome(AgentRunOutcome.fromDict(row)),
  "agent_outcome.create": createAgentOutcome,
  decision: validateDecisionString,
  sdk: evaluate,
};
