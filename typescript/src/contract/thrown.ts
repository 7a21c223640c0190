/**
 * What a thrown value says about a run (OUTCOME-5 to OUTCOME-9, and the ENDING rules).
 * Anything can be thrown.
 */

import { brand } from "./brand.js";
import { checkDuration, checkId, checkOptions } from "./checks.js";
import { attempt, complaintIn, LONGEST_WAIT_MS } from "./complaint.js";
import { MAX_ID, storable } from "./text.js";

export type ThrownReason = "hard_timeout" | "cancelled" | "aborted" | "failed";

// An abort in JavaScript is a cancel, which is why those two names come before the `abort` rule.
const NAME_RULES: readonly [ThrownReason, RegExp][] = [
  ["hard_timeout", /hardtimeout|runtimeout|budgettimeout/i],
  ["cancelled", /supersed|interrupt|cancelled|^AbortError$|^APIUserAbortError$/i],
  ["aborted", /abort|drain|shutdown/i],
];
// Where Node, database drivers and HTTP and gRPC clients keep the status that they were sent.
const STATES = ["syscall", "sqlState", "sqlstate"];
const NUMBERS = ["status", "statusCode", "code", "response.status", "$metadata.httpStatusCode"];
const SQL_STATE = /^(?=.*\d)[0-9A-Z]{5}$/;
// A minifier renames classes, so the errors of providers' clients are known by their fields.
// Each field must be present, and match its pattern.
const ANY = /(?:)/;
const PROVIDERS_MARKS: Record<string, RegExp>[] = [
  { status: ANY, headers: ANY, requestID: ANY, error: ANY }, // OpenAI and Anthropic
  { url: ANY, requestBodyValues: ANY, isRetryable: ANY }, // The AI SDK's AI_APICallError
  { name: /^AI_StreamProviderError$/ },
  { name: /^ResponseError$/, error: ANY, status_code: ANY }, // Ollama
  { name: /^ApiError$/, status: ANY, message: /^(got status: \w+\. )?\[?\{"error":\{/ }, // Google
];
const BEDROCKS_SHAPE = "com.amazonaws.bedrockruntime#";
const MAX_CAUSES = 10;
const MAX_MEMBERS = 100;

export interface FailureOptions {
  code?: string | undefined;
  retryAfterMs?: number | undefined;
  cause?: unknown;
}

/** Throw it in the work to fail the run with a `code` of your own, such as "quota". */
export class RunFailedError extends Error {
  static {
    brand(RunFailedError, "RunFailedError");
  }

  override readonly name: string = "RunFailedError";
  readonly code: string | undefined;

  /** How long to wait before the request is made again. */
  readonly retryAfterMs: number | undefined;

  constructor(message = "", options: FailureOptions = {}) {
    super(message, checkOptions(options, ["code", "cause", "retryAfterMs"]));
    this.retryAfterMs = checkRetryAfter(options.retryAfterMs);
    this.code = options.code == null ? undefined : checkId("code", options.code);
  }
}

export function reasonOf(thrown: unknown): ThrownReason {
  // A dependency's failure must not pass for a stop: hosts drop those in silence.
  if (isDeclaredFailure(thrown) || hasStatus(thrown)) return "failed";
  const names = namesOf(thrown);
  if (names.some((name) => /abort/i.test(name)) && wasCausedByATimeout(thrown)) return "failed";
  const rule = NAME_RULES.find(([, pattern]) => names.some((name) => pattern.test(name)));
  return rule?.[0] ?? "failed";
}

export function messageOf(thrown: unknown): string {
  return membersOf(thrown).map(ownMessage).join("; ");
}

/** A group has the code on which its members agree, or else its own. */
export function codeOf(thrown: unknown): string {
  const [code, ...others] = new Set(membersOf(thrown).map(ownCode));
  return code !== undefined && others.length === 0 ? code : ownCode(thrown);
}

/** The type and the message. It is not yet redacted. */
export function describe(thrown: unknown): string {
  const [name, message] = [typeName(thrown), messageOf(thrown)];
  return message === name ? name : `${name}: ${message}`;
}

/** A group has the longest wait of its members. */
export function retryAfterOf(thrown: unknown): number | undefined {
  const waits = membersOf(thrown).flatMap((member) => ownRetryAfter(member) ?? []);
  return waits.length > 0 ? Math.max(...waits) : undefined;
}

/** Whole milliseconds, as a ledger keeps them. */
export function checkRetryAfter(value: unknown, field = "retry_after"): number | undefined {
  if (value == null) return undefined;
  return value === 0 ? 0 : Math.round(Math.min(checkDuration(field, value), LONGEST_WAIT_MS));
}

/** Outside a model's call a status proves nothing, since a tool's 429 has one too (ERROR-4). */
export function isFromAProvider(thrown: unknown): boolean {
  const error = textAt(thrown, "name") === "AI_RetryError" ? read(thrown, "lastError") : thrown;
  const matches = ([field, pattern]: [string, RegExp]) =>
    field in Object(error) && pattern.test(textAt(error, field) ?? "");
  return Boolean(
    attempt(() => PROVIDERS_MARKS.some((marks) => Object.entries(marks).every(matches))) ||
      textAt(error, "constructor.shapeId")?.includes(BEDROCKS_SHAPE),
  );
}

function membersOf(thrown: unknown): unknown[] {
  const [members, waiting, groups]: [unknown[], unknown[], Set<unknown>] = [
    [],
    [thrown],
    new Set(),
  ];
  while (waiting.length > 0 && members.length < MAX_MEMBERS) {
    const member = waiting.pop();
    const errors = attempt(() => member instanceof AggregateError && [...member.errors]);
    // A group can be made to contain itself.
    if (!errors || errors.length === 0 || groups.has(member)) members.push(member);
    else waiting.push(...errors.slice(0, MAX_MEMBERS).reverse());
    groups.add(member);
  }
  return members;
}

function ownMessage(thrown: unknown): string {
  if (Object(thrown) !== thrown) return String(thrown) || "Error";
  return textAt(thrown, "message") || typeName(thrown);
}

function ownCode(thrown: unknown): string {
  const isAFault = isFromAProvider(thrown) && !isAClientsAbort(thrown);
  if (isAFault) return complaintIn(thrown).code ?? "provider_error";
  const declared = isDeclaredFailure(thrown) && textAt(thrown, "code");
  return storable(declared || typeName(thrown), MAX_ID);
}

function ownRetryAfter(thrown: unknown): number | undefined {
  // A subclass may have its own use for the name.
  if (isDeclaredFailure(thrown))
    return attempt(() => checkRetryAfter(read(thrown, "retryAfterMs")));
  return isFromAProvider(thrown) ? complaintIn(thrown).retryAfterMs : undefined;
}

function isDeclaredFailure(thrown: unknown): boolean {
  return attempt(() => thrown instanceof RunFailedError) ?? false;
}

function isAClientsAbort(thrown: unknown): boolean {
  return isFromAProvider(thrown) && textAt(thrown, "message") === "Request was aborted.";
}

function wasCausedByATimeout(thrown: unknown): boolean {
  let cause = thrown;
  for (let depth = 0; depth < MAX_CAUSES; depth++) {
    cause = read(cause, "cause");
    if (namesOf(cause).some((name) => name.endsWith("TimeoutError"))) return true;
  }
  return false;
}

function hasStatus(thrown: unknown): boolean {
  return (
    STATES.some((name) => textAt(thrown, name)) ||
    NUMBERS.some((path) => isStatusNumber(read(thrown, path))) ||
    SQL_STATE.test(textAt(thrown, "code") ?? "") // That is where `pg` keeps it.
  );
}

/** The numbers of gRPC, and those of HTTP. */
function isStatusNumber(value: unknown): boolean {
  if (typeof value !== "number") return false;
  return (value >= 1 && value <= 16) || (value >= 100 && value <= 599);
}

export function typeName(thrown: unknown): string {
  const isObject = Object(thrown) === thrown;
  return (isObject && namesOf(thrown).find((name) => name !== "Error")) || "Error";
}

/** Some libraries leave `name` as "Error", and a DOMException's class says nothing: read both. */
export function namesOf(thrown: unknown): string[] {
  if (isAClientsAbort(thrown)) return ["APIUserAbortError"];
  const names = [textAt(thrown, "name"), textAt(thrown, "constructor.name")];
  return names.filter((name): name is string => Boolean(name));
}

function textAt(thrown: unknown, path: string): string | undefined {
  const value = read(thrown, path);
  return typeof value === "string" ? value : undefined;
}

function read(thrown: unknown, path: string): unknown {
  return attempt(() => path.split(".").reduce((owner, key) => Object(owner)[key], thrown));
}
