/** `RunOutcome`: what a host needs to know to act on a finished run (OUTCOME rules). */

import { brand } from "./brand.js";
import {
  checkBoolean,
  checkCount,
  checkObject,
  checkOptionalId,
  checkOptionalText,
  checkWord,
  isId,
} from "./checks.js";
import { attempt, LONGEST_WAIT_MS } from "./complaint.js";
import { ContractError } from "./errors.js";
import { readJson, sameJson } from "./json_value.js";
import { checkRequests, type InputRequest, storedRequests } from "./request.js";
import { checkTerminal, RunTerminal, type TerminalDict } from "./terminal.js";
import { redactError } from "./text.js";
import { checkRetryAfter, codeOf, messageOf, reasonOf, retryAfterOf } from "./thrown.js";
import { NO_USAGE, Usage, type UsageDict, usageToDict } from "./usage.js";

const RETRYABLE_CODES = ["provider_error", "rate_limited", "empty_reply"];
export const REASONS = ["completed", "hard_timeout", "cancelled", "aborted", "failed"] as const;
export const SHUTDOWN = new RunTerminal({
  kind: "aborted",
  source: "external",
  detail: "shutdown",
});

export type TerminalReason = (typeof REASONS)[number];

export type OutcomeDict = {
  reason: TerminalReason;
  output: string | null;
  error: string | null;
  terminal: TerminalDict | null;
  run_id?: string;
  code?: string;
  abandoned?: true;
  output_cut?: true;
  output_json?: true;
  output_missing?: true;
  usage?: UsageDict;
  retry_after_ms?: number;
  requests?: InputRequest[];
  tools_begun?: number;
  unfinished_tools?: string[];
};

/** The codes that this package gives. Any other text is the user's own, or an error's name. */
export type OutcomeCode =
  | "provider_error"
  | "rate_limited"
  | "empty_reply"
  | "bad_request"
  | "length_truncated"
  | "content_filtered"
  | "refused"
  | "step_limit"
  | "guardrail"
  | "output_limit"
  | "token_budget"
  | "quota_exhausted"
  | "provider_rejected"
  | "input_required"
  | "input_lapsed"
  | (string & {});

/** Work that returns nothing has what it emitted as its output, which may be nothing too. */
type OutputOf<Result> = Result extends string ? string | undefined : Result;

/** Checking its `reason` narrows it: only a completed run has what its work returned. */
export type RunOutcome<Result = string> =
  | (Outcome<OutputOf<Result>> & { readonly reason: "completed"; readonly succeeded: true })
  | (Outcome & {
      readonly reason: Exclude<TerminalReason, "completed">;
      readonly succeeded: false;
    });

interface Fields<Output> {
  reason: TerminalReason;
  output?: Output | null | undefined;
  error?: string | null | undefined;
  terminal?: RunTerminal | null | undefined;
  runId?: string | null | undefined;
  code?: string | null | undefined;
  abandoned?: boolean | null | undefined;
  outputCut?: boolean | null | undefined;
  outputJson?: boolean | null | undefined;
  outputMissing?: boolean | null | undefined;
  usage?: Usage | null | undefined;
  retryAfterMs?: number | null | undefined;
  requests?: readonly InputRequest[] | null | undefined;
  toolsBegun?: number | null | undefined;
  unfinishedTools?: readonly string[] | null | undefined;
  exception?: unknown;
  key?: string | null | undefined;
  tags?: Readonly<Record<string, string>> | undefined;
  durationMs?: number | null | undefined;
}

/** Why a run ended, its full or partial output, and its error with secrets masked. */
class Outcome<Output = string | undefined> {
  static {
    brand(Outcome, "RunOutcome");
    Object.defineProperty(Outcome, "name", { value: "RunOutcome" });
  }

  readonly reason: TerminalReason;
  readonly output: Output;
  readonly error: string | undefined;
  readonly terminal: RunTerminal | undefined;
  readonly runId: string | undefined;
  /** A short word for how the work itself ended, if that ending stands. */
  readonly code: OutcomeCode | undefined;
  /** Whether the work was still going when its grace ran out. */
  readonly abandoned: boolean;
  /** Whether a ledger kept only the beginning of the output. */
  readonly outputCut: boolean;
  /** Whether the output is a JSON value that the work returned, and not text. */
  readonly outputJson: boolean;
  /** Whether the run's output was not kept, or was erased. Its absence is then no empty answer. */
  readonly outputMissing: boolean;
  /** The tokens that the run and its children had taken when it ended. */
  readonly usage: Usage;
  /** How long the provider asked to be left alone. */
  readonly retryAfterMs: number | undefined;
  /** What it waits for, if its code is `input_required`. */
  readonly requests: readonly InputRequest[];
  /** How many calls of tools the run and its children have begun. */
  readonly toolsBegun: number;
  /** The calls that began and have no result, if the run wrote its tools down. */
  readonly unfinishedTools: readonly string[] | undefined;
  // Private, so that logging the outcome does not print an error that may hold a secret.
  readonly #exception: unknown;
  // These are for the host, so a copy that goes to a client does not have them either.
  readonly #key: string | undefined;
  readonly #tags: Readonly<Record<string, string>>;
  readonly #durationMs: number | undefined;

  constructor(fields: Fields<unknown>) {
    this.reason = checkWord("reason", fields.reason, REASONS);
    this.output = (fields.output ?? undefined) as Output;
    const error = checkOptionalText("error", fields.error);
    this.error = error && redactError(error);
    this.terminal =
      fields.terminal == null ? undefined : maskFailure(checkTerminal(fields.terminal));
    this.runId = checkOptionalId("run_id", fields.runId);
    this.code = checkOptionalId("code", fields.code);
    this.abandoned = checkBoolean("abandoned", fields.abandoned ?? false);
    this.outputCut = checkBoolean("output_cut", fields.outputCut ?? false);
    this.outputJson = checkBoolean("output_json", fields.outputJson ?? false);
    this.outputMissing = checkBoolean("output_missing", fields.outputMissing ?? false);
    this.usage = fields.usage ?? NO_USAGE;
    this.retryAfterMs = checkRetryAfter(fields.retryAfterMs);
    this.requests = fields.requests == null ? [] : checkRequests(fields.requests);
    this.toolsBegun = checkCount("tools_begun", fields.toolsBegun ?? 0, 0);
    this.unfinishedTools = checkUnfinishedTools(fields.unfinishedTools);
    this.#exception = fields.exception;
    this.#key = fields.key ?? undefined;
    this.#tags = fields.tags ?? {};
    this.#durationMs = fields.durationMs ?? undefined;
    Object.freeze(this);
  }

  get succeeded(): boolean {
    return this.reason === "completed";
  }

  /** Whether the same request may well succeed if it is made again, and repeats no tool. */
  get retryable(): boolean {
    const wasIdle = this.terminal?.kind === "timeout" && this.terminal.source === "idle";
    const mayPass = wasIdle || RETRYABLE_CODES.includes(this.code ?? "");
    return this.reason === "failed" && mayPass && this.toolsBegun === 0;
  }

  /** What the work threw, even after a signal. It is not redacted. */
  get exception(): unknown {
    return this.#exception;
  }

  get key(): string | undefined {
    return this.#key;
  }

  get tags(): Readonly<Record<string, string>> {
    return this.#tags;
  }

  get durationMs(): number | undefined {
    return this.#durationMs;
  }

  static completed(output?: string | null): RunOutcome {
    return new RunOutcome({ reason: "completed", output });
  }

  /** Judge a thrown value by its own type's name, unless it is plainly another's failure. */
  static fromException(thrown: unknown, output?: string | null): RunOutcome {
    const reason = reasonOf(thrown);
    return new RunOutcome({
      reason,
      output,
      error: reason === "failed" ? messageOf(thrown) : null,
      code: codeOf(thrown),
      retryAfterMs: retryAfterOf(thrown),
      exception: thrown,
    });
  }

  static fromTerminal(terminal: RunTerminal, output?: string | null): RunOutcome {
    const [reason, error] = reasonAndError(checkTerminal(terminal));
    return new RunOutcome({ reason, output, error, terminal });
  }

  static fromDict(data: unknown): RunOutcome {
    const row = checkObject("outcome", data);
    const reason = checkWord("reason", row.reason, REASONS);
    const [text, outputJson] = [checkOptionalText("output", row.output), row.output_json === true];
    return new RunOutcome({
      reason,
      output: outputJson ? (readJson("output", text) as string) : text,
      outputJson,
      error: checkOptionalText("error", row.error),
      terminal: row.terminal == null ? null : RunTerminal.fromDict(row.terminal),
      // Users' rows may have keys of these names with meanings of their own (ENDING-2).
      runId: isId(row.run_id) ? row.run_id : null,
      code: isId(row.code) ? row.code : null,
      abandoned: row.abandoned === true,
      outputCut: row.output_cut === true,
      outputMissing: row.output_missing === true,
      requests: row.requests == null ? null : attempt(() => storedRequests(row.requests)),
      usage: row.usage == null ? null : attempt(() => Usage.fromDict(row.usage)),
      toolsBegun:
        row.tools_begun == null ? null : attempt(() => checkCount("tools_begun", row.tools_begun)),
      unfinishedTools: attempt(() => checkUnfinishedTools(row.unfinished_tools)),
      retryAfterMs: attempt(() => readRetryAfter(row.retry_after_ms)),
    });
  }

  toDict(): OutcomeDict {
    const output = this.outputJson ? JSON.stringify(this.output) : this.output;
    return {
      reason: this.reason,
      // Checked only here: work that returns some other value has still completed.
      output: checkOptionalText("output", output) ?? null,
      error: this.error ?? null,
      terminal: this.terminal?.toDict() ?? null,
      ...(this.runId && { run_id: this.runId }),
      ...(this.code && { code: this.code }),
      ...(this.abandoned && { abandoned: true }),
      ...(this.outputCut && { output_cut: true }),
      ...(this.outputJson && { output_json: true }),
      ...(this.outputMissing && { output_missing: true }),
      ...(this.requests.length > 0 && { requests: [...this.requests] }),
      ...(this.toolsBegun > 0 && { tools_begun: this.toolsBegun }),
      ...(this.unfinishedTools && { unfinished_tools: [...this.unfinishedTools] }),
      ...usageAndWait(this),
    };
  }

  toJSON(): OutcomeDict {
    return this.toDict();
  }

  /** Compares the reason, the output and the error. */
  equals(other: RunOutcome<unknown>): boolean {
    const areJson = this.outputJson && other.outputJson;
    const isSame = areJson ? sameJson(this.output, other.output) : this.output === other.output;
    return this.reason === other.reason && isSame && this.error === other.error;
  }

  static from_exception = Outcome.fromException;
  static from_terminal = Outcome.fromTerminal;
  static from_dict = Outcome.fromDict;

  to_dict(): OutcomeDict {
    return this.toDict();
  }
}

export const RunOutcome = Outcome as Omit<typeof Outcome, "prototype"> & {
  // biome-ignore lint/suspicious/noExplicitAny: a base class is no union, and this fits both arms.
  new (fields: Fields<string>): Outcome & { readonly succeeded: any };
};

/** As an outcome and a ledger's row both write them. */
export function usageAndWait(given: { usage?: Usage; retryAfterMs?: number | null | undefined }) {
  const usage = given.usage && usageToDict(given.usage);
  const { retryAfterMs: retry_after_ms } = given;
  return { ...(usage && { usage }), ...(retry_after_ms != null && { retry_after_ms }) };
}

export function readRetryAfter(milliseconds: unknown): number | null {
  return milliseconds == null
    ? null
    : checkCount("retry_after_ms", milliseconds, 0, LONGEST_WAIT_MS);
}

export function checkUnfinishedTools(calls: unknown): string[] | undefined {
  if (calls == null) return undefined;
  if (Array.isArray(calls) && calls.every((each) => typeof each === "string")) return [...calls];
  throw new ContractError("not_a_list", "unfinished_tools", calls, "a list of texts");
}

/** Redact a detail that may quote an error. Any other detail is the user's own words. */
export function maskFailure(terminal: RunTerminal): RunTerminal {
  const { kind, source, detail } = terminal;
  if (detail && (kind === "failed" || source === "provider")) {
    return new RunTerminal({ kind, source, detail: redactError(detail) });
  }
  return terminal;
}

export function reasonAndError(terminal: RunTerminal): [TerminalReason, string?] {
  const { kind, source, detail } = terminal;
  if (kind === "ok") return ["completed"];
  if (kind === "aborted") return [SHUTDOWN.equals(terminal) ? "aborted" : "cancelled"];
  if (kind === "timeout" && source === "run_budget") return ["hard_timeout"];
  return ["failed", detail || `${kind}/${source}`];
}
