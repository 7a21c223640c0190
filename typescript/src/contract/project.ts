/** An outcome as a client expects it, in the client's own protocol (PROJECT rules). */

import { checkBoolean, checkOptionalText, checkOptions, checkWord } from "./checks.js";
import { ContractError } from "./errors.js";
import { RunOutcome } from "./outcome.js";

const PROTOCOLS = ["a2a", "ag-ui", "ai-sdk", "http"] as const;

export type ClientProtocol = (typeof PROTOCOLS)[number];

type A2AState = "COMPLETED" | "INPUT_REQUIRED" | "CANCELED" | "REJECTED" | "FAILED";
type FinishReason = "stop" | "tool-calls" | "length" | "content-filter";
type AgUiOutcome =
  | { type: "success" }
  | { type: "cancelled" }
  | { type: "interrupt"; interrupts: { id: string; reason: string }[] };

interface Projections {
  a2a: `TASK_STATE_${A2AState}`;
  "ag-ui":
    | { type: "RUN_FINISHED"; threadId: string; runId: string; outcome: AgUiOutcome }
    | { type: "RUN_ERROR"; message: string; code: string };
  "ai-sdk":
    | { type: "finish"; finishReason: FinishReason }
    | { type: "abort"; reason: string }
    | { type: "error"; errorText: string };
  http: number;
}

export const LAPSED =
  "A newer message came first, so the request has lapsed and its tool did not run.";
export const DID_NOT_RUN = "The tool did not run.";
export const MAY_HAVE_RUN = "The tool was interrupted, and may have taken effect.";
const SENTENCES = new Map([
  ["aborted", "The server shut down before the reply was complete."],
  ["content_filtered", "The reply was blocked by a content filter."],
  ["guardrail", "The reply was blocked by a safety check."],
  ["hard_timeout", "The reply took too long."],
  ["idle_timeout", "The reply stalled."],
  ["input_lapsed", LAPSED],
  ["length_truncated", "The reply was cut off because it was too long."],
  ["rate_limited", "The model is busy. Try again in a moment."],
  ["refused", "The model declined to answer."],
  ["token_budget", "The reply used up its budget."],
]);
// A code is a host's own word or else an exception's class, such as `TypeError` or `gaierror`.
const CLASS_NAME = /[^a-z0-9_.-]|(?<!_)error$/;
const DECLINED = ["content_filtered", "refused", "guardrail"];
const A2A_STATES: [A2AState, string[]][] = [
  ["COMPLETED", ["completed"]],
  ["INPUT_REQUIRED", ["input_required"]],
  ["CANCELED", ["stopped", "superseded", "input_lapsed"]],
  ["REJECTED", DECLINED],
];
const AI_SDK_FINISH_REASONS: [FinishReason, string[]][] = [
  ["stop", ["completed"]],
  ["tool-calls", ["input_required"]],
  ["length", ["length_truncated"]],
  ["content-filter", ["content_filtered"]],
];
const HTTP_STATUSES: [number, string[]][] = [
  [200, ["completed", "input_required"]],
  [409, ["superseded", "input_lapsed"]],
  [422, DECLINED],
  [429, ["rate_limited"]],
  [499, ["stopped"]],
  [502, ["provider_error", "bad_request", "empty_reply", "length_truncated"]],
  [502, ["quota_exhausted", "provider_rejected"]],
  [503, ["aborted"]],
  [504, ["hard_timeout", "idle_timeout"]],
];
export const PAUSES = ["input_required", "input_lapsed"];
const FINISHES = ["completed", "input_required", "stopped", "superseded"];
// A failure's own code must not pass for one of these.
const NOT_FAILURES = [...FINISHES, "input_lapsed"];

/**
 * A2A's task state, AG-UI's last event, the AI SDK's last chunk, or an HTTP status.
 * AG-UI's events repeat the ids that its client sent. Both default to the outcome's run id.
 * Only with `errors` does the result have the error's own text, or an exception's class.
 */
export function project<Protocol extends ClientProtocol>(
  outcome: RunOutcome<unknown>,
  protocol: Protocol,
  options: {
    threadId?: string | undefined;
    runId?: string | undefined;
    errors?: boolean | undefined;
  } = {},
): Projections[Protocol] {
  if (!(outcome instanceof RunOutcome)) {
    throw new ContractError("not_an_outcome", "outcome", outcome, "a RunOutcome");
  }
  checkOptions(options, ["threadId", "runId", "errors"]);
  const errors = checkBoolean("errors", options.errors ?? false);
  const ending = nameEnding(outcome);
  const message = explain(outcome, errors);
  const projections: { [Name in ClientProtocol]: () => Projections[Name] } = {
    a2a: () => `TASK_STATE_${lookUp(A2A_STATES, ending) ?? "FAILED"}`,
    http: () => lookUp(HTTP_STATUSES, ending) ?? 500,
    "ai-sdk": () => aiSdkChunk(ending, message),
    "ag-ui": () => {
      const runId = checkOptionalText("run_id", options.runId) || outcome.runId || "";
      const threadId = checkOptionalText("thread_id", options.threadId) || runId;
      const code = toldEnding(outcome, errors);
      if (!FINISHES.includes(ending)) return { type: "RUN_ERROR", message, code };
      return { type: "RUN_FINISHED", threadId, runId, outcome: agUiOutcome(ending, runId) };
    },
  };
  checkWord("protocol", protocol, PROTOCOLS);
  return projections[protocol]();
}

/** The most telling single word for an outcome (PROJECT-1). */
export function nameEnding({
  reason,
  code,
  terminal,
}: Pick<RunOutcome, "reason" | "code" | "terminal">): string {
  if (reason === "completed" && code && PAUSES.includes(code)) return code;
  if (reason === "cancelled") return terminal?.source === "superseded" ? "superseded" : "stopped";
  if (reason !== "failed") return reason;
  if (code && !NOT_FAILURES.includes(code)) return code;
  return terminal?.kind === "timeout" && terminal.source === "idle" ? "idle_timeout" : reason;
}

export function toldCode({ code }: RunOutcome<unknown>, errors: boolean): string | undefined {
  return !errors && CLASS_NAME.test(code ?? "") ? undefined : code;
}

/** The ending as a user's screen gets it (PROJECT-6). */
export function toldEnding(outcome: RunOutcome<unknown>, errors: boolean): string {
  const [{ reason, terminal }, code] = [outcome, toldCode(outcome, errors)];
  // To call it a timeout would mislead a user.
  if (reason === "hard_timeout" && code === "token_budget") return code;
  return nameEnding({ reason, terminal, code });
}

export function explain(outcome: RunOutcome<unknown>, errors: boolean): string {
  if (errors && outcome.error) return outcome.error;
  const ending = toldEnding(outcome, errors);
  // Asking again could repeat a tool.
  if (ending === "rate_limited" && outcome.toolsBegun > 0) return "The model is busy.";
  return SENTENCES.get(ending) ?? "The reply could not be completed.";
}

function aiSdkChunk(ending: string, message: string): Projections["ai-sdk"] {
  const finishReason = lookUp(AI_SDK_FINISH_REASONS, ending);
  if (finishReason) return { type: "finish", finishReason };
  if (ending === "stopped" || ending === "superseded") return { type: "abort", reason: ending };
  return { type: "error", errorText: message };
}

function agUiOutcome(ending: string, runId: string): AgUiOutcome {
  if (ending === "input_required") {
    return { type: "interrupt", interrupts: [{ id: runId, reason: ending }] };
  }
  return ending === "completed" ? { type: "success" } : { type: "cancelled" };
}

function lookUp<T>(table: [T, string[]][], ending: string): T | undefined {
  return table.find(([, endings]) => endings.includes(ending))?.[0];
}
