/** `RunTerminal`: one observer's report of how a run ended (TERMINAL rules). */

import { brand } from "./brand.js";
import { checkObject, checkOptionalText, checkWord } from "./checks.js";
import { ContractError } from "./errors.js";

export const KINDS = ["ok", "failed", "timeout", "aborted"] as const;
export const SOURCES = [
  "completion",
  "idle",
  "run_budget",
  "external",
  "provider",
  "superseded",
] as const;
export const STATUSES = Object.freeze([
  "success",
  "failure",
  "timeout",
  "cancelled",
  "invalid_output",
] as const);

export type TerminalKind = (typeof KINDS)[number];
export type TerminalSource = (typeof SOURCES)[number];
export type RunStatus = (typeof STATUSES)[number];
export type AgentRunStatus = RunStatus;

export const STRENGTH = { ok: 0, failed: 1, timeout: 2, aborted: 3 } as const;
const STICKY_SOURCES: readonly TerminalSource[] = ["run_budget", "external", "superseded"];
export const STATUS_OF_KIND = {
  ok: "success",
  failed: "failure",
  timeout: "timeout",
  aborted: "cancelled",
} as const;

export type TerminalDict = { kind: TerminalKind; source: TerminalSource; detail: string | null };
type TerminalFields = {
  kind: TerminalKind;
  source: TerminalSource;
  detail?: string | null | undefined;
};

/** How a run ended (`kind`), who says so (`source`), and any words on why (`detail`). */
export class RunTerminal {
  static {
    brand(RunTerminal, "RunTerminal");
  }

  readonly kind: TerminalKind;
  readonly source: TerminalSource;
  readonly detail: string | undefined;

  constructor(fields: TerminalFields);
  constructor(kind: TerminalKind, source: TerminalSource, detail?: string | null);
  constructor(first: TerminalFields | TerminalKind, ...rest: unknown[]) {
    const fields = rest.length > 0 ? { kind: first, source: rest[0], detail: rest[1] } : first;
    const { kind, source, detail } = checkObject("terminal", fields) as TerminalFields;
    this.kind = checkWord("kind", kind, KINDS);
    this.source = checkWord("source", source, SOURCES);
    this.detail = checkOptionalText("detail", detail);
    Object.freeze(this);
  }

  /** Read a stored terminal. Unknown keys are ignored; unknown words are refused. */
  static fromDict(data: unknown): RunTerminal {
    return new RunTerminal(data as TerminalDict);
  }

  toDict(): TerminalDict {
    return { kind: this.kind, source: this.source, detail: this.detail ?? null };
  }

  toJSON(): TerminalDict {
    return this.toDict();
  }

  equals(other: RunTerminal | null | undefined): boolean {
    return (
      this.kind === other?.kind && this.source === other.source && this.detail === other.detail
    );
  }

  static from_dict = RunTerminal.fromDict;

  to_dict(): TerminalDict {
    return this.toDict();
  }
}

/** Whether this terminal, once recorded, is final. */
export function isSticky(outcome: RunTerminal): boolean {
  return STICKY_SOURCES.includes(checkTerminal(outcome).source);
}

/** The terminal's plain status, without its attribution. */
export function collapse(outcome: RunTerminal): RunStatus {
  return STATUS_OF_KIND[checkTerminal(outcome).kind];
}

/** Goes by shape, so that it takes the terminals of any version of this package. */
export function checkTerminal(value: unknown): RunTerminal {
  const { kind, equals } = (value ?? {}) as Partial<RunTerminal>;
  if (kind === undefined || typeof equals !== "function") {
    throw new ContractError("not_a_terminal", "terminal", value);
  }
  return value as RunTerminal;
}
